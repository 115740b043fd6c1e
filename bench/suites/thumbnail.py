"""Render one 256 px thumbnail from source, as a whole process, beside LeoCAD."""

from collections.abc import Iterator

from bench import memory
from bench.command import warmed
from bench.context import Context
from bench.figure import MB, Figure, speedup
from bench.peers import leocad

SIZE_PX = 256


def figures(context: Context) -> Iterator[Figure]:
    part = context.data.single_part
    ours = warmed(context.edgewise("render", part, "--size", str(SIZE_PX), output="part.png"))
    yield Figure("peak memory", memory.high_water_mark(ours) / MB, "MB", at_most=30)

    peer = warmed(leocad.render(context, part, SIZE_PX, SIZE_PX))
    ours_s, peer_s = context.seconds(ours, peer)
    yield speedup("speed-up", ours_s, peer_s, "LeoCAD", at_least=50)
