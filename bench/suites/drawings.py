"""Draw visible lines as SVG, beside Blender's Line Art and our own renderer."""

from collections.abc import Iterator
from pathlib import Path

from bench import memory, models
from bench.command import Command, run, warmed
from bench.context import Context
from bench.figure import MB, Figure, speedup, time_ratio
from bench.peers import blender

SIZE, HUGE_SIZE = "1024", "4096"


def line_art(context: Context, mesh: Path) -> Command:
    svg = context.folder() / "drawing.svg"
    return blender.script("blender_line_art.py", mesh, svg, SIZE, writes=svg)


def beside_blender(context: Context, label: str, mesh: Path, at_least: float) -> Figure:
    ours = warmed(context.edgewise("draw", mesh, "--size", SIZE, output="drawing.svg"))
    ours_s, peer_s = context.seconds(ours, line_art(context, mesh))
    return speedup(label, ours_s, peer_s, "Blender", at_least)


def as_obj(context: Context, model: Path) -> Path:
    """Its faces alone, so that both programs must find every line for themselves."""
    export = context.edgewise("export", model, "--keep-coordinates", output="model.obj")
    run(export)
    [obj] = export.outputs()
    lines = obj.read_bytes().splitlines(keepends=True)
    obj.write_bytes(b"".join(line for line in lines if not line.startswith(b"l ")))
    return obj


def figures(context: Context) -> Iterator[Figure]:
    huge = models.huge(context)
    draw = context.edgewise("draw", huge.path, "--size", HUGE_SIZE, output="drawing.svg")
    render = warmed(context.edgewise("render", huge.path, "--size", HUGE_SIZE, output="model.png"))
    yield Figure(f"{huge.label}: memory", memory.peak(draw).resident / MB, "MB", at_most=1000)
    draw_s, render_s = context.seconds(draw, render)
    yield time_ratio(f"{huge.label}: to rendering", draw_s, render_s, "render", at_most=3)

    if (koala := context.data.meshes_folder / "koala.obj").exists():
        yield beside_blender(context, "koala.obj: speed-up", koala, at_least=10)
    car = models.car(context)
    yield beside_blender(context, f"{car.label} as OBJ", as_obj(context, car.path), at_least=20)
