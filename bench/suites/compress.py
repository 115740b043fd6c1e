"""Bake the library with --compress."""

from collections.abc import Iterator

from bench import library
from bench.command import run
from bench.context import Context
from bench.figure import MB, Figure, duration


def figures(context: Context) -> Iterator[Figure]:
    bake = library.bake_all(context, "--compress")
    detail = f"baked in {duration(run(bake).seconds)}"
    size = library.checked_cache(context, bake).stat().st_size
    yield Figure("size of the cache", size / MB, "MB", at_most=300, detail=detail)
