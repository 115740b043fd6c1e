"""Export the Beetle as OBJ beside LeoCAD, and every part as GLB."""

import math
from collections.abc import Iterator
from dataclasses import replace

from bench import library, models
from bench.command import warmed
from bench.context import Context
from bench.figure import Figure, size, speedup, time_ratio
from bench.peers import leocad

USUAL_MODEL = "10252"  # the set number of the Beetle


def whole_library(context: Context) -> Iterator[Figure]:
    ours = replace(
        context.edgewise("export", context.data.parts_folder, "--format", "glb", output="*.glb"),
        statuses=library.BATCH_STATUSES,
        least_files=math.ceil(library.LEAST_SHARE * len(context.data.parts)),
    )
    ours_s, floor_s = context.seconds(ours, library.read_floor(context))
    written = size(sum(path.stat().st_size for path in ours.outputs()))
    figure = time_ratio("all parts as GLB, to the read floor", ours_s, floor_s, "floor", at_most=6)
    for path in ours.outputs():
        path.unlink()
    yield replace(figure, detail=f"{figure.detail}; {written} written")


def one_model(context: Context) -> Iterator[Figure]:
    usual = [path for path in context.data.models if path.name.startswith(USUAL_MODEL)]
    model = usual[0] if usual else models.huge(context).path
    peer = warmed(leocad.export_obj(context, model))
    ours = warmed(context.edgewise("export", model, output="model.obj"))
    ours_s, peer_s = context.seconds(ours, peer)
    yield speedup(f"{model.stem[:30]} as OBJ", ours_s, peer_s, "LeoCAD", at_least=10)


def figures(context: Context) -> Iterator[Figure]:
    yield from whole_library(context)
    yield from one_model(context)
