"""A reader of caches written from edgewise-cache(5) alone, sharing no code with Edgewise.

Prints a line of JSON for each model, with figures that it works out from the geometry itself.
Usage: cache_reader.py CACHE
"""

import itertools
import json
import math
import struct
import sys

import xxhash
import zstandard


def digest(data):
    return xxhash.xxh3_128_intdigest(data).to_bytes(16, "little")


def sections(record):
    """Gives the record's type, and its sections as {tag: (size of an item, bytes)}."""
    kind, count = struct.unpack_from("<4sI", record, 16)
    table = struct.iter_unpack("<4sIQQ", record[32 : 32 + 24 * count])
    return kind, {tag: (size, record[at : at + size * n]) for tag, size, at, n in table}


def restore(tag, size, data):
    """Undoes the rearranging of a packed mesh's section."""
    count = len(data) // size
    if tag in (b"POSN", b"TXUV"):
        starts = (4 * (axis * count + i) for i in range(count) for axis in range(size // 4))
        return b"".join(data[at : at + 4] for at in starts)
    if tag in (b"TRIS", b"EDGE", b"CRES", b"PAIR"):
        planes = (itertools.accumulate(data[k * count : (k + 1) * count]) for k in range(size))
        return bytes(total % 256 for item in zip(*planes) for total in item)
    return data


class Cache:
    def __init__(self, data):
        assert data[:8] == bytes.fromhex("894557430D0A1A0A")
        assert struct.unpack_from("<I", data, 8)[0] in (1, 2)
        assert data[-8:] == bytes.fromhex("894557432E454E44")
        assert data[-32:-16] == digest(data[:32] + data[-16:])
        self.data = data
        self.index = self.record_at(struct.unpack("<Q", data[-16:-8])[0], b"INDX")
        self.offsets = dict(items(self.index, b"RECS", "16sQ"))

    def record_at(self, offset, wanted):
        record = self.data[offset : offset + struct.unpack_from("<Q", self.data, offset + 24)[0]]
        assert record[:16] == digest(record[16:])
        kind, found = sections(record)
        if kind == b"PACK":
            kind, found = sections(zstandard.decompress(found[b"ZSTD"][1]))
            if kind == b"MESH":
                found = {tag: (s, restore(tag, s, data)) for tag, (s, data) in found.items()}
        assert kind == wanted
        return found

    def record(self, identity, wanted):
        return self.record_at(self.offsets[identity], wanted)


def items(record, tag, layout):
    size, data = record.get(tag, (struct.calcsize("<" + layout), b""))
    assert size == struct.calcsize("<" + layout), tag
    return list(struct.iter_unpack("<" + layout, data))


def string(record, tag, offset=0):
    return record[tag][1][offset:].split(b"\0")[0].decode()


def flatten(model, group, matrices=()):
    """Yields each placed mesh's index, and the matrices above it from the innermost out."""
    first, count = items(model, b"GRPS", "8xII32x")[group]
    for *matrix, target, flags in items(model, b"PLCS", "12fI8xI")[first : first + count]:
        above = (matrix, *matrices)
        yield from flatten(model, target, above) if flags & 1 else [(target, above)]


def place(point, matrices):
    for matrix in matrices:
        point = [sum(a * b for a, b in zip(matrix[r : r + 4], (*point, 1))) for r in (0, 4, 8)]
    return point


def area(a, b, c):
    u, v = ([q - p for p, q in zip(a, corner)] for corner in (b, c))
    return math.hypot(*(u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3))) / 2


def materials(mesh):
    """Yields each run's vertex colours, or its metal, roughness, emission and alpha mode."""
    colors, triangles = items(mesh, b"VCOL", "4B"), items(mesh, b"TRIS", "3I")
    for index, (flags, first, count) in enumerate(items(mesh, b"RUNS", "20xI8xII24x")):
        if flags & 4:
            yield [bytes(colors[v]).hex() for t in triangles[first : first + count] for v in t]
        if flags & 2:
            yield items(mesh, b"PBRM", "24x5f12xI36x")[index]


def describe(cache, model):
    meshes = [cache.record(identity, b"MESH") for identity, in items(model, b"MSHS", "16s")]
    found = {"name": string(model, b"NAME"), "title": string(model, b"TITL")}
    found |= {"area": 0, "pairs": 0, "creases": 0}
    found["tags"] = [tag.decode() for record in (model, *meshes) for tag in record]
    found["materials"] = [each for mesh in meshes for each in materials(mesh)]
    drawn = []
    for index, matrices in flatten(model, -1):
        mesh = meshes[index]
        count = items(mesh, b"HEAD", "104xI4x")[0][0]
        points = [place(point, matrices) for point in items(mesh, b"POSN", "3f")[:count]]
        drawn += points
        found["area"] += sum(area(*(points[i] for i in t)) for t in items(mesh, b"TRIS", "3I"))
        found["pairs"] += len(items(mesh, b"PAIR", "4I"))
        found["creases"] += len(items(mesh, b"CRES", "2I"))
    origin = (items(model, b"ORGN", "3d") or [(0, 0, 0)])[0]
    found["bbox"] = [end(axis) + by for end in (min, max) for axis, by in zip(zip(*drawn), origin)]
    found["transients"] = items(model, b"TRNS", "56xI8xI")
    return found


def main():
    with open(sys.argv[1], "rb") as file:
        cache = Cache(file.read())
    for identity, name in items(cache.index, b"MODS", "16sQ"):
        found = describe(cache, cache.record(identity, b"MODL"))
        assert found["name"] == string(cache.index, b"TEXT", name)
        print(json.dumps(found))


main()
