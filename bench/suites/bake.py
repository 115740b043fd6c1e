"""Bake every part of the library into one cache."""

from collections.abc import Iterator

from bench import library, memory
from bench.context import Context
from bench.figure import MB, Figure, time_ratio


def figures(context: Context) -> Iterator[Figure]:
    floor = library.read_floor(context)
    bake = library.bake_all(context)
    bake_s, floor_s = context.seconds(bake, floor)
    cache = library.checked_cache(context, bake)
    yield time_ratio("time, to the read floor", bake_s, floor_s, "floor", at_most=2.5)
    yield Figure("size of the cache", cache.stat().st_size / MB, "MB", at_most=1000)

    peak = memory.peak(bake).unmapped
    yield Figure("peak memory apart from mapped files", peak / MB, "MB", at_most=500)

    again_s, floor_s = context.seconds(library.unchanged(bake), floor)
    yield time_ratio("nothing changed, to the read floor", again_s, floor_s, "floor", at_most=0.3)
