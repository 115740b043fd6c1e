"""Render a 256 px thumbnail of every part as WebP, beside PNG."""

import statistics
from collections.abc import Iterator

from bench import library
from bench.command import Command
from bench.context import Context
from bench.figure import Figure, duration, number


def mean_kilobytes(command: Command) -> float:
    return statistics.mean(path.stat().st_size for path in command.outputs()) / 1000


def figures(context: Context) -> Iterator[Figure]:
    webp = library.all_thumbnails(context, kind="webp")
    png = library.all_thumbnails(context)
    webp_s, png_s = context.seconds(webp, png)
    detail = f"PNG {number(mean_kilobytes(png))} KB"
    yield Figure("mean size", mean_kilobytes(webp), "KB", at_most=5, detail=detail)
    detail = f"{duration(webp_s)}; PNG {duration(png_s)}"
    yield Figure("time, to PNG", webp_s / png_s, "x", detail=detail)
