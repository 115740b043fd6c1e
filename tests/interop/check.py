"""Exports LDraw files, and checks that other programs open them with the right bounds and area.

Usage: check.py [--formats glb,obj] [--peers three,assimp,blender] FILE...
The program is $EDGEWISE. bench/peers/install installs three.js, Khronos's validator and Assimp.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
MODULES = Path(os.environ.get("EDGEWISE_PEERS") or CACHE / "edgewise-peers") / "node_modules"
SKIPPED = 77

BOUNDS_SHARE = 1e-3  # of the longest side
AREA_SHARE = 1e-3


def output_of(*argv):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def json_lines(*argv):
    return [json.loads(line) for line in output_of(*argv).splitlines() if line.startswith("{")]


def three(files):
    return json_lines("node", HERE / "bounds.mjs", MODULES, *files)


def blender(files):
    script = ["--python-exit-code", "1", "-P", HERE / "blender_bounds.py"]
    # Debian's Blender takes the first Python on the path for its own.
    program = ["env", "PATH=/usr/bin:/bin", shutil.which("blender")]
    return json_lines(*program, "-b", "--factory-startup", *script, "--", *files)


def assimp(files):
    for file in files:
        # `assimp info` measures a mesh without the matrices of the nodes above it.
        output_of("assimp", "export", file, f"{file}.assbin", "--pretransform-vertices")
        text = output_of("assimp", "info", f"{file}.assbin", "--raw")
        corners = re.findall(r"^M..imum point +\((.*)\)", text, re.MULTILINE)
        yield {"file": file, "bbox": [float(word) for word in " ".join(corners).split()]}


PEERS = {
    "three": (three, shutil.which("node") and (MODULES / "gltf-validator").is_dir()),
    "assimp": (assimp, shutil.which("assimp")),
    "blender": (blender, shutil.which("blender")),
}


def scale_of(facts, file):
    return facts["metres_per_unit"] * (1000 if file.endswith(".stl") else 1)


def expected_bounds(facts, file):
    x0, y0, z0, x1, y1, z1 = facts["bbox"]
    turned = (x0, z0, -y1, x1, z1, -y0) if file.endswith(".stl") else (x0, -y1, -z1, x1, -y0, -z0)
    return [value * scale_of(facts, file) for value in turned]


def faults_of(seen, facts):
    yield from seen.get("faults", [])
    wanted = expected_bounds(facts, seen["file"])
    slack = BOUNDS_SHARE * max(high - low for low, high in zip(wanted, wanted[3:]))
    if any(abs(got - value) > slack for got, value in zip(seen["bbox"], wanted, strict=True)):
        yield f"has the bounds {seen['bbox']}, not {wanted}"
    area = facts["area"] * scale_of(facts, seen["file"]) ** 2
    if abs(seen.get("area", area) - area) > AREA_SHARE * area:
        yield f"has the area {seen['area']}, not {area}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", default="glb,obj,ply,stl")
    parser.add_argument("--peers", default=",".join(name for name in PEERS if PEERS[name][1]))
    parser.add_argument("inputs", nargs="+")
    options = parser.parse_args()
    if not options.peers:
        print("skipped: none of three.js, Assimp and Blender is installed")
        return SKIPPED

    program, common = os.environ["EDGEWISE"], ["-q", "--allow-incomplete", *options.inputs]
    described = [facts for facts in json_lines(program, "info", "--json", *common) if facts["bbox"]]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for kind in options.formats.split(","):
            output_of(program, "export", "--format", kind, "--out-dir", folder, *common)
            files |= {f"{folder}/{Path(facts['name']).stem}.{kind}": facts for facts in described}
        for peer in options.peers.split(","):
            for file, seen in zip(files, PEERS[peer][0](files), strict=True):
                for fault in faults_of(seen, files[file]):
                    print(f"{peer}: {Path(file).name}: {fault}")
                    failures += 1
            print(f"{peer} opened {len(files)} files")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
