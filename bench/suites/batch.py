"""Render a 256 px thumbnail of every part, from source."""

from collections.abc import Iterator

from bench import library
from bench.context import Context
from bench.figure import Figure, time_ratio


def figures(context: Context) -> Iterator[Figure]:
    floor = library.read_floor(context)
    render = library.all_thumbnails(context)
    faceted = library.all_thumbnails(context, "--curves", "authored")
    render_s, faceted_s, floor_s = context.seconds(render, faceted, floor)
    yield time_ratio("time, to the read floor", render_s, floor_s, "floor", at_most=7.5)
    yield time_ratio("the same with --curves authored", faceted_s, floor_s, "floor", at_most=None)
    yield Figure("thumbnails a second", len(render.outputs()) / render_s, "/s")

    again_s, floor_s = context.seconds(library.unchanged(render), floor)
    yield time_ratio("nothing changed, to the read floor", again_s, floor_s, "floor", at_most=0.3)
