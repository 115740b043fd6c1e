"""Render a model with many glass parts with --ior polycarbonate, beside plain transparency."""

from collections.abc import Iterator

from bench import models
from bench.command import warmed
from bench.context import Context
from bench.figure import Figure, duration

USUAL_MODEL = "6879"  # the set number of Blizzard Baron


def figures(context: Context) -> Iterator[Figure]:
    found = models.largest_first(context)
    model = next((m for m in found if m.path.name.startswith(USUAL_MODEL)), found[-1])
    refracted = context.edgewise("render", model.path, "--ior", "polycarbonate", output="a.png")
    plain = warmed(context.edgewise("render", model.path, output="a.png"))
    refracted_s, plain_s = context.seconds(refracted, plain)
    detail = f"{duration(refracted_s)}; plain {duration(plain_s)}"
    yield Figure(f"{model.label}: time, to plain", refracted_s / plain_s, "x", detail=detail)
