"""Render a batch of thumbnails and one 4K picture on 16 cores, beside one core."""

from collections.abc import Iterator

from bench import library, models
from bench.command import Command, Unavailable, warmed
from bench.context import Context
from bench.figure import Figure, speedup

CORES = 16


def speedups(context: Context, cores: int) -> Iterator[Figure]:
    def batch(jobs: int) -> Command:
        parts, count = context.data.parts_folder, len(context.data.parts)
        return library.thumbnails(context, parts, "-j", str(jobs), part_count=count)

    def picture(jobs: int) -> Command:
        options = ("--size", "3840x2160", "-j", str(jobs))
        return warmed(
            context.edgewise("render", models.huge(context).path, *options, output="a.png")
        )

    library.read_floor(context)  # fills the page cache
    for label, command, target in (("a batch", batch, 12), ("one 4K picture", picture, 8)):
        with context.on_cpus(cores):
            many_s, one_s = context.seconds(command(cores), command(1))
        at_least = target if cores == CORES else None
        yield speedup(f"{label}, on {cores} cores", many_s, one_s, "one core", at_least)


def figures(context: Context) -> Iterator[Figure]:
    cores = min(len(context.cpus), CORES)
    if cores > 1:
        yield from speedups(context, cores)
    if cores < CORES:
        raise Unavailable(f"the targets need {CORES} cores, and this machine has {cores}")
