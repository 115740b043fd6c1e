"""Describe one part of the baked library, as a whole process."""

from collections.abc import Iterator

from bench import library
from bench.command import Command, Failed, run
from bench.context import Context
from bench.figure import Figure, duration


def figures(context: Context) -> Iterator[Figure]:
    part = context.data.single_part.name
    info = Command([context.program, "info", library.baked(context), "--select", part])
    if part not in run(info).stdout:
        raise Failed(f"{info}: said nothing of {part}")
    info_s, true_s = context.seconds(info, Command(["/bin/true"]))
    yield Figure(
        f"{part}, against 3 x /bin/true + 3 ms",
        info_s * 1000,
        "ms",
        at_most=3 * true_s * 1000 + 3,
        detail=f"{info_s / true_s:.1f} x /bin/true {duration(true_s)}",
    )
