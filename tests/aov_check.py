"""aov_check.py STEM X Y Z RADIUS: the AOVs of a sphere, unprojected by the matrices of their key.

The PNGs are read by ImageMagick.
"""

import json
import math
import struct
import subprocess
import sys


def solve(matrix, vector):
    """By Gauss-Jordan elimination."""
    rows = [[*row, value] for row, value in zip(matrix, vector)]
    for k in range(4):
        rows[k:] = sorted(rows[k:], key=lambda row: -abs(row[k]))
        rows[k] = [value / rows[k][k] for value in rows[k]]
        for i in {0, 1, 2, 3} - {k}:
            rows[i] = [a - rows[i][k] * b for a, b in zip(rows[i], rows[k])]
    return [row[4] for row in rows]


def times(matrix, vector):
    return [sum(a * b for a, b in zip(row, vector)) for row in matrix]


def pixels(path):
    raw = subprocess.check_output(["convert", path, "-depth", "8", "rgba:-"])
    return list(struct.iter_unpack("4B", raw))


stem, (*centre, radius) = sys.argv[1], map(float, sys.argv[2:])
key = json.load(open(f"{stem}.json"))
view, projection = key["camera"]["view_matrix"], key["camera"]["projection_matrix"]
width, height = key["camera"]["width"], key["camera"]["height"]
*header, data = open(f"{stem}.depth.pfm", "rb").read().split(b"\n", 3)
assert header == [b"Pf", b"%d %d" % (width, height), b"-1.0"], header
depths = struct.unpack(f"<{width * height}f", data)
normals, ids = pixels(f"{stem}.normal.png"), pixels(f"{stem}.id.png")

hits = 0
for i, (normal, number) in enumerate(zip(normals, ids)):
    y, x = divmod(i, width)
    depth = depths[(height - 1 - y) * width + x]
    if not depth:
        assert normal == number == (0, 0, 0, 0), (x, y)
        continue
    hits += 1
    assert number == (0, 0, 1, 255), (x, y, number)
    *_, z, w = times(projection, [0, 0, -depth, 1])
    assert -w <= z <= w, (x, y, depth)
    clip = [(2 * (x + 0.5) / width - 1) * w, (1 - 2 * (y + 0.5) / height) * w, z, w]
    point = solve(view, solve(projection, clip))
    outward = [(p - c) / radius for p, c in zip(point, centre)]
    assert 0.997 < math.hypot(*outward) < 1.0001, (x, y, outward)
    wanted = times(view, [*outward, 0])
    assert math.dist([level / 127.5 - 1 for level in normal[:3]], wanted[:3]) < 0.03, (x, y)
assert [(part["id"], part["pixels"]) for part in key["parts"]] == [(1, hits)], key["parts"]
assert hits > 300, hits
