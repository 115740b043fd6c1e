"""Render the Beetle at 1920x1080 in the studio look, beside the catalog look and Cycles."""

import re
from collections.abc import Iterator

from bench import models
from bench.command import Failed, run, warmed
from bench.context import Context
from bench.figure import Figure, speedup, time_ratio
from bench.peers import blender


def figures(context: Context) -> Iterator[Figure]:
    car = models.car(context)
    studio = models.render(context, car.path, "--look", "studio")
    catalog = warmed(models.render(context, car.path))
    studio_s, catalog_s = context.seconds(studio, catalog)
    yield time_ratio(f"{car.label}: to the catalog look", studio_s, catalog_s, "catalog", 12)

    camera = context.folder() / "camera.jsonl"
    run(models.render(context, car.path, "--look", "studio", "--save-camera", str(camera)))
    [glb] = warmed(context.edgewise("export", car.path, "--no-lines", output="car.glb")).outputs()
    picture = context.folder() / "cycles.png"
    printed = run(blender.script("blender_cycles.py", glb, camera, picture, writes=picture)).stdout
    if not (found := re.search(r"^rendered in (.*)$", printed, re.MULTILINE)):
        raise Failed("Cycles did not give its time")
    yield speedup(f"{car.label}: speed-up", studio_s, float(found[1]), "Cycles", at_least=10)
