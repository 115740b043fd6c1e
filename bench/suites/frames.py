"""Render further turntable frames and building steps, at 1920x1080."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bench import models
from bench.command import Unavailable, warmed
from bench.context import Context
from bench.figure import Figure, time_ratio

TURNTABLE_FRAMES = 8
LEAST_STEPS = 4


def has_steps(model: models.Model) -> bool:
    blocks = re.split(rb"(?m)^[ \t]*0[ \t]+FILE\b", model.text())
    main_block = blocks[1] if len(blocks) > 1 else blocks[0]
    return len(re.findall(rb"(?m)^[ \t]*0[ \t]+(?:ROT)?STEP\b", main_block)) >= LEAST_STEPS


def further_frame(context: Context, model: models.Model, kind: str, *options: str) -> Figure:
    """The first frame costs what a run with one picture does; the others share the rest."""
    one = warmed(models.render(context, model.path))
    many = replace(models.render(context, model.path, *options, output="*.png"), least_files=2)
    many_s, one_s = context.seconds(many, one)
    count = len(many.outputs())
    further_s = (many_s - one_s) / (count - 1)
    base = f"{count} of {model.label}, the first"
    return time_ratio(f"each further {kind}, to the first", further_s, one_s, base, at_most=0.5)


def figures(context: Context) -> Iterator[Figure]:
    turntable = ("--turntable", str(TURNTABLE_FRAMES))
    yield further_frame(context, models.huge(context), "turntable frame", *turntable)

    stepped = next(filter(has_steps, models.largest_first(context)), None)
    if not stepped:
        raise Unavailable(f"no model has {LEAST_STEPS} steps")
    yield further_frame(context, stepped, "step", "--steps")
