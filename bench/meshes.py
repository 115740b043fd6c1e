"""A large test mesh, and its bytes in each format."""

import io
import json
import math
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

from bench.context import Context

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


def glb(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    positions = b"".join(struct.pack("<3f", *point) for point in points)
    indices = b"".join(struct.pack("<3I", *face) for face in faces)
    axes = list(zip(*struct.iter_unpack("<3f", positions)))
    bounds = {"min": list(map(min, axes)), "max": list(map(max, axes))}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3"} | bounds,
            {"bufferView": 1, "componentType": 5125, "count": 3 * len(faces), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(positions)},
            {"buffer": 0, "byteOffset": len(positions), "byteLength": len(indices)},
        ],
        "buffers": [{"byteLength": len(positions) + len(indices)}],
    }
    text = json.dumps(document).encode()
    chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": positions + indices}
    yield struct.pack("<4sII", b"glTF", 2, 28 + sum(map(len, chunks.values())))
    yield from (struct.pack("<I4s", len(data), tag) + data for tag, data in chunks.items())


def three_mf(points: list[Point], faces: list[Face]) -> Iterator[bytes]:
    package = "http://schemas.openxmlformats.org/package/2006"
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{package}/content-types"><Default Extension="model" '
        'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{package}/relationships"><Relationship Id="a" '
        f'Target="/3D/3dmodel.model" Type="{schemas}/2013/01/3dmodel"/></Relationships>',
        "3D/3dmodel.model": f'<model unit="millimeter" xmlns="{schemas}/core/2015/02"><resources>'
        '<object id="1" type="model"><mesh><vertices>\n'
        + "".join('     <vertex x="%.9g" y="%.9g" z="%.9g"/>\n' % point for point in points)
        + "</vertices><triangles>\n"
        + "".join('     <triangle v1="%d" v2="%d" v3="%d"/>\n' % face for face in faces)
        + '</triangles></mesh></object></resources><build><item objectid="1"/></build></model>',
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    yield packed.getvalue()


ENCODINGS = {
    "OBJ": obj,
    "binary PLY": binary_ply,
    "text PLY": text_ply,
    "binary STL": binary_stl,
    "text STL": text_stl,
    "3MF": three_mf,
    "GLB": glb,
}


def in_each_format(context: Context) -> Iterator[tuple[str, Path, int]]:
    """The format, the file and its triangles. Each file lasts until the next is asked for."""
    shrink = 1 if len(context.data.parts) > 1000 else 10  # the samples only check the benchmarks
    points, faces = bumpy_torus(RINGS // shrink, SIDES // shrink)
    for label, encode in ENCODINGS.items():
        path = context.folder() / f"torus.{label[-3:].lower()}"
        with path.open("wb") as file:
            file.writelines(encode(points, faces))
        yield label, path, len(faces)
        path.unlink()
