"""Render the sample brilliant at 512 px, with 31 bounces and Fresnel reflection, beside POV-Ray."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import pictures
from bench.command import Command, Failed, warmed
from bench.context import Context
from bench.figure import Figure, speedup, time_ratio
from bench.peers import povray

BRILLIANT = Path(__file__).parents[2] / "samples" / "gems" / "brilliant.obj"
IOR = 2.417
SIZE_PX = 512
BOUNCES = 31
TURNTABLE_FRAMES = 4

# The pictures show one scene if so many of the stone's pixels agree so closely.
LEAST_AGREEMENT = 0.9
TOLERANCE = 8


def write_panorama(context: Context) -> Path:
    def channel(x: int, y: int, phase: int) -> int:
        return round(140 + 110 * math.sin(x * math.pi / 64 + phase) * math.sin(y * math.pi / 43))

    path = context.folder() / "panorama.png"
    rows = [bytes(channel(x, y, c) for x in range(256) for c in range(3)) for y in range(128)]
    pictures.write_rgb(path, rows)
    return path


def cameras(context: Context, *view: str) -> list[povray.Camera]:
    """Those that Edgewise fits to the stone."""
    drawn = warmed(context.edgewise("draw", BRILLIANT, "--format", "json", *view, output="*.json"))
    found = [json.loads(path.read_text())["camera"] for path in sorted(drawn.outputs())]
    return [povray.Camera(camera["eye"], camera["direction"]) for camera in found]


def render(context: Context, scene: povray.Scene, *options: str) -> Command:
    optics = ["--ior", str(scene.ior), "--bounces", str(scene.bounces), "--no-lines"]
    optics += ["--environment", str(scene.panorama), "--size", str(SIZE_PX)]
    return warmed(context.edgewise("render", scene.solid, *optics, *options, output="*.png"))


def agreement(ours: Command, peer: Command) -> Figure:
    """Edgewise leaves the background clear, so only the stone is compared."""
    pairs = zip(pictures.read_pixels(ours.outputs()[0]), pictures.read_pixels(peer.outputs()[0]))
    errors = [max(abs(a - b) for a, b in zip(own, other)) for own, other in pairs if own[3]]
    share = sum(error <= TOLERANCE for error in errors) / len(errors)
    if share < LEAST_AGREEMENT:
        raise Failed(f"only {share:.0%} of the stone's pixels agree with POV-Ray's")
    return Figure(f"pixels within {TOLERANCE}/255 of POV-Ray's", 100 * share, "%")


def speedups(context: Context, scene: povray.Scene, grid: int) -> Iterator[Figure]:
    """With grid x grid samples to a pixel, each of which POV-Ray renders as a pixel."""
    samples = ("--aa", str(grid * grid))
    turntable = ("--turntable", str(TURNTABLE_FRAMES))
    ours = render(context, scene, *samples)
    ours_many = replace(render(context, scene, *samples, *turntable), least_files=TURNTABLE_FRAMES)
    peer = povray.render(context, scene, cameras(context), SIZE_PX * grid)
    peer_many = povray.render(context, scene, cameras(context, *turntable), SIZE_PX * grid)
    ours_s, ours_many_s, peer_s, peer_many_s = context.seconds(ours, ours_many, peer, peer_many)
    if grid == 1:
        yield agreement(ours, peer)

    label = " ".join(samples)
    yield speedup(f"speed-up, whole process, {label}", ours_s, peer_s, "POV-Ray", at_least=10)
    ours_s = (ours_many_s - ours_s) / (TURNTABLE_FRAMES - 1)
    peer_s = (peer_many_s - peer_s) / (TURNTABLE_FRAMES - 1)
    yield speedup(f"speed-up, each further frame, {label}", ours_s, peer_s, "POV-Ray", at_least=30)


def figures(context: Context) -> Iterator[Figure]:
    scene = povray.Scene(BRILLIANT, IOR, write_panorama(context), BOUNCES)
    deep_s, shallow_s = context.seconds(
        render(context, scene), render(context, replace(scene, bounces=8))
    )
    yield time_ratio(f"time at {BOUNCES} bounces, to 8", deep_s, shallow_s, "8 bounces", at_most=4)
    yield from speedups(context, scene, 1)
    yield from speedups(context, scene, 2)
