"""See whether a worker's memory grows with the number of inputs."""

from collections.abc import Iterator
from pathlib import Path

from bench import library, memory
from bench.command import Command
from bench.context import Context
from bench.figure import Figure, size

LARGEST_PARTS = 20
# Room for the allocator's slack and for caches that fill up to a bound.
MOST_GROWTH = 1.25


def tenth_of_library(context: Context) -> list[Path]:
    """Includes the largest parts, since those set the peak however few the inputs are."""
    rows = sorted(context.info(library.baked(context)), key=lambda row: -int(row["triangles"]))
    tenth = max(len(context.data.parts) // 10, 1)
    largest = [context.data.parts_folder / row["name"] for row in rows[: min(LARGEST_PARTS, tenth)]]
    return sorted({*largest, *context.data.spread_of_parts(tenth)})


def growth(verb: str, few: Command, many: Command) -> Figure:
    few_bytes, many_bytes = memory.peak(few).worker, memory.peak(many).worker
    return Figure(
        f"{verb}: peak for all parts, to a tenth",
        many_bytes / few_bytes,
        "x",
        at_most=MOST_GROWTH,
        detail=f"{size(many_bytes)}; a tenth {size(few_bytes)}",
    )


def figures(context: Context) -> Iterator[Figure]:
    parts = tenth_of_library(context)
    few = ("--files-from", str(context.list_file(parts)))
    yield growth("bake", library.bake(context, *few), library.bake_all(context))
    few_thumbnails = library.thumbnails(context, *few, part_count=len(parts))
    yield growth("render", few_thumbnails, library.all_thumbnails(context))
