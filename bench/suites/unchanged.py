"""Skip an unchanged mesh of a million triangles in an incremental run, beside hashing its file."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace

from bench import meshes
from bench.command import Command, Failed, Unavailable, run, warmed
from bench.context import Context
from bench.figure import Figure, time_ratio


def figures(context: Context) -> Iterator[Figure]:
    if not shutil.which("xxhsum"):
        raise Unavailable("xxhsum is missing; run bench/peers/install")
    for label, path, _ in meshes.in_each_format(context):
        ours = warmed(Command([context.program, "render", path, "--out-dir", context.folder()]))
        report = run(replace(ours, argv=[*ours.argv, "--report", "-"])).stdout
        if not json.loads(report)["unchanged"]:
            raise Failed(f"{ours}: did its work again")
        ours_s, floor_s = context.seconds(ours, Command(["xxhsum", "-H2", path]))
        yield time_ratio(label, ours_s, floor_s, "xxhsum", at_most=1.5)
