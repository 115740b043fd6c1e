"""Fill the visibility buffer for ten copies of a huge model on a GPU, beside the CPU back end."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import models
from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.figure import Figure, speedup
from bench.suites import copies

SOFTWARE = re.compile("llvmpipe|softpipe|swrast|swiftshader|software", re.IGNORECASE)
COVERAGE_TOLERANCE = 0.005


def egl_renderer(context: Context) -> str:
    options = ("--size", "16", "--backend", "egl", "-v", "--report", "-")
    probe = context.edgewise("render", context.data.single_part, *options, output="part.png")
    report = json.loads(run(replace(probe, statuses=(0, 1), writes=None)).stdout)
    if report["status"] == "failed":
        raise Unavailable(f"it needs a GPU, and EGL does not start: {report['messages'][-1]}")
    (note,) = (message for message in report["messages"] if "the renderer is " in message)
    return str(note.partition("the renderer is ")[2])


def fill(context: Context, scene: Path, backend: str) -> Any:
    program = context.program.parent / "bench/fill"
    if not program.exists():
        raise Unavailable("the timing program is missing; run make bench")
    with context.on_cpus(len(context.cpus)):
        argv = [program, context.data.library, scene, backend, str(len(context.cpus))]
        return json.loads(run(Command(list(map(str, argv)))).stdout)


def figures(context: Context) -> Iterator[Figure]:
    renderer = egl_renderer(context)
    if SOFTWARE.search(renderer):
        raise Unavailable(f"it needs a GPU, and the renderer is {renderer}")
    scene = copies.side_by_side(context, models.huge(context))
    gpu, cpu = fill(context, scene, "egl"), fill(context, scene, "cpu")
    if abs(gpu["covered"] / cpu["covered"] - 1) > COVERAGE_TOLERANCE:
        raise Failed(f"the GPU covered {gpu['covered']} samples, and the CPU {cpu['covered']}")
    yield speedup(renderer, gpu["seconds"], cpu["seconds"], f"{len(context.cpus)} CPUs", at_least=3)
