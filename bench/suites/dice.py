"""Dice meshes: the triangles needed, the speed beside VTK, and how the cost grows."""

import json
import math
import re
import statistics
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from bench import memory
from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.figure import Figure, duration, number, size

Point = tuple[float, float]

SYSTEM_PYTHON = "/usr/bin/python3"  # Debian's VTK belongs to it
ROUNDS = 3

# A lens that covers an eighth of a unit square.
CENTRE, RADIUS, MAGNIFICATION = (0.56, 0.47), 0.2, 3.0
LENS = f"fisheye:centre={CENTRE[0]},{CENTRE[1]},radius={RADIUS},magnification={MAGNIFICATION}"
SAMPLE_STEPS = 4


def magnified(distance: float) -> float:
    depth = max(1 - (distance / RADIUS) ** 2, 0)
    return distance / math.sqrt(1 - (1 - MAGNIFICATION**-2) * depth**3)


def along_ray(point: Point, distance: float) -> Point:
    scale = distance / (math.dist(point, CENTRE) or 1)
    return CENTRE[0] + (point[0] - CENTRE[0]) * scale, CENTRE[1] + (point[1] - CENTRE[1]) * scale


def through_lens(point: Point) -> Point:
    return along_ray(point, magnified(math.dist(point, CENTRE)))


@cache
def before_lens(point: Point) -> Point:
    wanted = math.dist(point, CENTRE)
    low, high = 0.0, wanted
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if magnified(middle) < wanted else (low, middle)
    return along_ray(point, high)


def lens_error(triangles: Iterable[list[Point]]) -> float:
    """The greatest error over triangles that are given before the lens."""
    steps = range(SAMPLE_STEPS + 1)
    shares = [(i, j, SAMPLE_STEPS - i - j) for i in steps for j in steps if i + j <= SAMPLE_STEPS]

    def mix(share: tuple[int, int, int], corners: list[Point]) -> Point:
        x, y = (sum(s * c[axis] for s, c in zip(share, corners)) / SAMPLE_STEPS for axis in (0, 1))
        return x, y

    worst = 0.0
    for rest in triangles:
        warped = [through_lens(corner) for corner in rest]
        for share in shares:
            worst = max(worst, math.dist(mix(share, warped), through_lens(mix(share, rest))))
    return worst


def uniform_triangles(cells: int) -> Iterator[list[Point]]:
    """Those of an even grid that are near the lens. The others have no error."""
    for i in range(cells):
        for j in range(cells):
            a, b, c, d = (((i + x) / cells, (j + y) / cells) for x in (0, 1) for y in (0, 1))
            if math.dist(a, CENTRE) < RADIUS + 2 / cells:
                yield from ([a, c, d], [a, d, b])


def write_square(context: Context, passes: int) -> Path:
    path = context.folder() / "square.mesh.json"
    mesh = {
        "vertices": {"position": [[0, 0], [1, 0], [1, 1], [0, 1]]},
        "sets": {"square": {"fans": [[0, 1, 2, 3]]}},
        "passes": [{"sets": ["square"], "color": "#80808080"}] * passes,
    }
    path.write_text(json.dumps(mesh))
    return path


def write_torus(context: Context) -> Path:
    """4,096 triangles."""
    rings, sides = 64, 32
    lines = []
    for i in range(rings):
        for j in range(sides):
            turn, roll = 2 * math.pi * i / rings, 2 * math.pi * j / sides
            out, up = 1 + 0.4 * math.cos(roll), 0.4 * math.sin(roll)
            lines.append(f"v {out * math.cos(turn):f} {out * math.sin(turn):f} {up:f}")
    for i in range(rings):
        for j in range(sides):
            a, b, c, d = (
                (i + x) % rings * sides + (j + y) % sides + 1 for x in (0, 1) for y in (0, 1)
            )
            lines += [f"f {a} {c} {d}", f"f {a} {d} {b}"]
    path = context.folder() / "torus.obj"
    path.write_text("\n".join(lines))
    return path


def dice(context: Context, mesh: Path, warp: str, tolerance: float, output: str) -> Command:
    options = ["--warp", warp, "--tolerance", str(tolerance), "-j", "1"]
    return context.edgewise("dice", mesh, *options, output=output)


def reported(command: Command) -> tuple[int, float]:
    """The triangles of a run's only dicing, and the CPU seconds of that alone."""
    argv = [*map(str, command.argv), "-v", "--force"]
    said = subprocess.run(argv, capture_output=True, text=True, check=False).stderr
    found = re.findall(r"diced into (\d+) triangles .* in ([\d.]+) ms", said)
    if len(found) != 1:
        raise Failed(f"{command}: diced {len(found)} times: {said}")
    return int(found[0][0]), float(found[0][1]) / 1000


def fewer_triangles(context: Context) -> Figure:
    command = dice(context, write_square(context, 1), LENS, 5e-4, "square.obj")
    run(command)
    rows = [line.split() for line in command.outputs()[0].read_text().splitlines() if line]
    points = [before_lens((float(row[1]), float(row[2]))) for row in rows if row[0] == "v"]
    faces = [[points[int(w.split("/")[0]) - 1] for w in row[1:]] for row in rows if row[0] == "f"]
    error = lens_error(faces)
    # The error of a grid falls with the square of its cells. This is the last grid to be worse.
    cells = math.ceil(100 * math.sqrt(lens_error(uniform_triangles(100)) / error)) + 2
    while lens_error(uniform_triangles(cells)) <= error:
        cells -= 1
    uniform = 2 * cells**2
    detail = f"{len(faces):,}; uniform {uniform:,}; both stray by {error:.2g}"
    return Figure("fewer triangles for a local fisheye", uniform / len(faces), "x", None, 5, detail)


def four_passes(context: Context) -> Figure:
    one, four = (
        reported(dice(context, write_square(context, passes), LENS, 1e-5, "square.ewc"))
        for passes in (1, 4)
    )
    detail = f"{four[0]:,} in {duration(four[1])}; one pass {one[0]:,} in {duration(one[1])}"
    return Figure("triangles for four passes, to one", four[0] / one[0], "x", 1, None, detail)


def growth(context: Context, torus: Path) -> Iterator[Figure]:
    small, large = (dice(context, torus, "twist:rate=90", t, "torus.ewc") for t in (5e-5, 5e-6))
    few, many = reported(small)[0], reported(large)[0]
    small_s, large_s = context.seconds(small, large)
    small_bytes, large_bytes = memory.peak(small).unmapped, memory.peak(large).unmapped
    tenfold = 10 * few / many
    detail = f"{many:,} triangles in {duration(large_s)}; {few:,} in {duration(small_s)}"
    yield Figure("ten times the output: time", tenfold * large_s / small_s, "x", 12, None, detail)
    ratio, detail = tenfold * large_bytes / small_bytes, f"{size(large_bytes)}; {size(small_bytes)}"
    yield Figure("ten times the output: memory", ratio, "x", 12, None, detail)


def vtk_rate(mesh: Path, edge_length: float, divisions: int | None) -> float:
    if subprocess.run([SYSTEM_PYTHON, "-c", "import vtkmodules"], capture_output=True).returncode:
        raise Unavailable("VTK is missing; run bench/peers/install")
    script = Path(__file__).parent.parent / "peers/vtk_subdivide.py"
    grid = [str(divisions)] if divisions else []
    command = Command([SYSTEM_PYTHON, "-B", script, mesh, str(edge_length), *grid])
    results = (run(command).stdout.split() for _ in range(ROUNDS))
    return statistics.median(int(count) / float(seconds) for count, seconds in results)


def speed(command: Command, mesh: Path, edge_length: float) -> Iterator[Figure]:
    """Both sides make about a million triangles, and neither counts reading or writing."""
    ours = statistics.median(n / seconds for n, seconds in (reported(command) for _ in range(5)))
    for label, divisions, target in (("VTK", None, 10), ("VTK, tuned", 100, None)):
        theirs = vtk_rate(mesh, edge_length, divisions)
        detail = f"{number(ours / 1e6)} M; {label} {number(theirs / 1e6)} M"
        label = f"{mesh.stem}: triangles a second, to {label}"
        yield Figure(label, ours / theirs, "x", None, target, detail)


def figures(context: Context) -> Iterator[Figure]:
    yield fewer_triangles(context)
    yield four_passes(context)
    torus = write_torus(context)
    yield from growth(context, torus)
    yield from speed(dice(context, torus, "twist:rate=90", 2.5e-5, "torus.stl"), torus, 0.01)
    koala = context.data.meshes_folder / "koala.obj"
    if koala.exists():
        yield from speed(dice(context, koala, "twist:rate=20", 2.4e-5, "koala.stl"), koala, 0.025)
