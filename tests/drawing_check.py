"""Reads what `edgewise draw` writes, as another program would. Usage: CHECK FILE..."""

import json
import math
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
LAYER = "{http://www.inkscape.org/namespaces/inkscape}groupmode"


def strokes(data):
    found = []
    for command, text in re.findall(r"([Mlz])([^Mlz]*)", data):
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", text)]
        steps = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "M":
            found.append(steps)
        elif command == "z":
            found[-1].append(found[-1][0])
        else:
            for dx, dy in steps:
                found[-1].append((found[-1][-1][0] + dx, found[-1][-1][1] + dy))
    return found


def layers(file):
    groups = ElementTree.parse(file).getroot().findall(f"{SVG}g")
    assert all(group.get(LAYER) == "layer" for group in groups)
    return {
        group.get("id"): [one for path in group for one in strokes(path.get("d", ""))]
        for group in groups
    }


def length(points):
    return sum(map(math.dist, points, points[1:]))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def check_projection(file):
    """The JSON's own camera puts its points on its screen places, and arcs add up."""
    for line in Path(file).read_text().splitlines():
        drawing = json.loads(line)
        camera = drawing["camera"]
        (x, y, z), (u, v, w) = ahead, up = camera["direction"], camera["up"]
        right = (y * w - z * v, z * u - x * w, x * v - y * u)
        assert drawing["paths"]
        for path in drawing["paths"]:
            assert path["closed"] == (path["points"][0] == path["points"][-1])
            assert abs(path["arc"][-1] - length(path["screen"])) < 0.01
            for point, screen, _ in zip(path["points"], path["screen"], path["arc"], strict=True):
                offset = [a - b for a, b in zip(point, camera["eye"])]
                scale = camera["focal"] / (1 if camera["ortho"] else dot(offset, ahead))
                across = camera["width"] / 2 + scale * dot(offset, right)
                down = camera["height"] / 2 - scale * dot(offset, up)
                assert math.dist((across, down), screen) < 0.01


def check_same(svg, listing):
    """Each path of the JSON is a stroke of the SVG, in the layer of its kind."""
    drawn = layers(svg)
    for path in json.loads(Path(listing).read_text())["paths"]:
        stroke = drawn[("" if path["visible"] else "hidden-") + path["kind"]].pop(0)
        assert all(math.dist(stroke[end], path["screen"][end]) < 0.01 for end in (0, -1))
        assert abs(length(stroke) - path["arc"][-1]) < 0.01 * len(path["arc"])
    assert not any(drawn.values())


def check_half_inked(solid, cut):
    whole, dashes = (layers(file)["hidden-edge"] for file in (solid, cut))
    assert max(map(length, dashes)) < 3.1
    assert 0.49 < sum(map(length, dashes)) / sum(map(length, whole)) < 0.55


def check_widest_mm(file, wanted):
    """The longest level line has this length on paper."""
    root = ElementTree.parse(file).getroot()
    per_unit = float(root.get("width").removesuffix("mm")) / float(root.get("viewBox").split()[2])
    steps = (step for stroke in layers(file)["edge"] for step in zip(stroke, stroke[1:]))
    widest = max(abs(a[0] - b[0]) for a, b in steps if abs(a[1] - b[1]) < 0.02)
    assert abs(widest * per_unit - float(wanted)) < 0.01, widest * per_unit


def check_title(file, wanted):
    assert ElementTree.parse(file).getroot().find(f"{SVG}title").text == wanted


globals()[f"check_{sys.argv[1]}"](*sys.argv[2:])
