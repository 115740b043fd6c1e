"""Render the five largest models at 1920x1080, from source, beside LeoCAD."""

import statistics
from collections.abc import Iterator

from bench import memory, models
from bench.context import Context
from bench.figure import Figure, size, speedup
from bench.peers import leocad

MODEL_COUNT = 5


def figures(context: Context) -> Iterator[Figure]:
    speedups = []
    for model in models.largest_first(context)[:MODEL_COUNT]:
        peer = leocad.render(context, model.path, models.WIDTH, models.HEIGHT)
        ours = models.render(context, model.path)
        # The runs for memory come first, and so warm the caches for the timed ones.
        ours_bytes, peer_bytes = memory.peak(ours).resident, memory.peak(peer).resident
        ours_s, peer_s = context.seconds(ours, peer)

        speedups.append(peer_s / ours_s)
        yield speedup(f"{model.label}: speed-up", ours_s, peer_s, "LeoCAD", at_least=5)
        detail = f"{size(ours_bytes)}; LeoCAD {size(peer_bytes)}"
        yield Figure(f"{model.label}: memory", ours_bytes / peer_bytes, "x", 0.25, detail=detail)
    mean = statistics.geometric_mean(speedups)
    yield Figure("geometric mean of the speed-ups", mean, "x", at_least=8)
