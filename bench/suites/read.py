"""Read a mesh of a million triangles, with its normals, creases and pairs, beside Assimp."""

import json
import math
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path

from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.figure import Figure, speedup

Point = tuple[float, float, float]
Face = tuple[int, int, int]

RINGS, SIDES = 1000, 500


def bumpy_torus(rings: int, sides: int) -> tuple[list[Point], list[Face]]:
    points: list[Point] = []
    faces: list[Face] = []
    for ring in range(rings):
        for side in range(sides):
            u, v = math.tau * ring / rings, math.tau * side / sides
            tube = 1 + 0.1 * math.sin(17 * u) * math.cos(9 * v)
            reach = 3 + tube * math.cos(v)
            points.append((reach * math.cos(u), tube * math.sin(v), reach * math.sin(u)))
            a, b = ring * sides, (ring + 1) % rings * sides
            after = (side + 1) % sides
            faces += [(a + side, a + after, b + after), (a + side, b + after, b + side)]
    return points, faces


def obj(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    yield from (b"v %.6f %.6f %.6f\n" % point for point in points)
    yield from (b"f %d %d %d\n" % (a + 1, b + 1, c + 1) for a, b, c in faces)


def ply_header(encoding: bytes, points: list[Point], faces: list[Face]) -> bytes:
    return (
        b"ply\nformat %s 1.0\nelement vertex %d\n"
        b"property float x\nproperty float y\nproperty float z\n"
        b"element face %d\nproperty list uchar int vertex_indices\nend_header\n"
    ) % (encoding, len(points), len(faces))


def binary_ply(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    yield ply_header(b"binary_little_endian", points, faces)
    yield from (struct.pack("<3f", *point) for point in points)
    yield from (struct.pack("<B3i", 3, *face) for face in faces)


def text_ply(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    yield ply_header(b"ascii", points, faces)
    yield from (b"%.6f %.6f %.6f\n" % point for point in points)
    yield from (b"3 %d %d %d\n" % face for face in faces)


def binary_stl(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    corners = [struct.pack("<3f", *point) for point in points]
    yield struct.pack("<80xI", len(faces))
    for a, b, c in faces:
        yield bytes(12) + corners[a] + corners[b] + corners[c] + bytes(2)


def text_stl(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    corners = [b"   vertex %e %e %e\n" % point for point in points]
    facet = b" facet normal 0 0 0\n  outer loop\n%s%s%s  endloop\n endfacet\n"
    yield b"solid torus\n"
    yield from (facet % (corners[a], corners[b], corners[c]) for a, b, c in faces)
    yield b"endsolid torus\n"


ENCODINGS = {
    "OBJ": obj,
    "binary PLY": binary_ply,
    "text PLY": text_ply,
    "binary STL": binary_stl,
    "text STL": text_stl,
}


def compare(context: Context, label: str, path: Path, triangles: int) -> Figure:
    ours = Command([context.program, "info", "--json", path])
    if json.loads(run(ours).stdout)["triangles"] != triangles:
        raise Failed(f"{ours}: did not read {triangles} triangles")
    ours_s, peer_s = context.seconds(ours, Command(["assimp", "info", path]))
    return speedup(label, ours_s, peer_s, "assimp info", at_least=4)


def figures(context: Context) -> Iterator[Figure]:
    if not shutil.which("assimp"):
        raise Unavailable("assimp is missing; run bench/peers/install")
    shrink = 1 if len(context.data.parts) > 1000 else 10  # the samples only check the benchmarks
    points, faces = bumpy_torus(RINGS // shrink, SIDES // shrink)
    for label, encode in ENCODINGS.items():
        path = context.folder() / f"torus.{label[-3:].lower()}"
        with path.open("wb") as file:
            file.writelines(encode(points, faces))
        yield compare(context, label, path, len(faces))
        path.unlink()
