"""Find the silhouette of each further view, beside VTK and our own scan of every edge."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import meshes, peers
from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.figure import Figure, speedup

VIEWS = 72
SYSTEM_PYTHON = "/usr/bin/python3"  # Debian's VTK is for this one
EDGE_COUNT_TOLERANCE = 0.01


def ours(context: Context, mesh: Path, method: str) -> Any:
    program = context.program.parent / "bench/silhouettes"
    if not program.exists():
        raise Unavailable("the timing program is missing; run make bench")
    return json.loads(run(Command([program, mesh, str(VIEWS), method])).stdout)


def torus(context: Context, shrink: int) -> Path:
    path = context.folder() / "torus.obj"
    with path.open("wb") as file:
        file.writelines(
            meshes.obj(*meshes.bumpy_torus(meshes.RINGS // shrink, meshes.SIDES // shrink))
        )
    return path


def beside_vtk(context: Context, mesh: Path) -> Iterator[Figure]:
    probe = "import importlib.util; print(bool(importlib.util.find_spec('vtk')))"
    if run(Command([SYSTEM_PYTHON, "-c", probe])).stdout.strip() != "True":
        raise Unavailable("VTK is missing; run bench/peers/install")
    tree = ours(context, mesh, "tree")
    eyes = context.folder() / "eyes.json"
    eyes.write_text(json.dumps(tree["eyes"]))
    script = Path(peers.__file__).with_name("vtk_silhouette.py")
    peer = json.loads(run(Command([SYSTEM_PYTHON, script, mesh, eyes])).stdout)
    if abs(tree["edges"] / peer["edges"] - 1) > EDGE_COUNT_TOLERANCE:
        raise Failed(f"we found {tree['edges']} edges, and VTK {peer['edges']}")
    yield speedup(
        f"{mesh.name}: loose edges, as VTK gives", tree["found"], peer["seconds"], "VTK", 100
    )
    yield speedup(f"{mesh.name}: chained too", tree["chained"], peer["seconds"], "VTK", None)


def figures(context: Context) -> Iterator[Figure]:
    koala = context.data.meshes_folder / "koala.obj"
    large = torus(context, 1 if koala.exists() else 10)  # the samples only check the benchmarks
    tree, scan = ours(context, large, "tree"), ours(context, large, "scan")
    if tree["edges"] != scan["edges"]:
        raise Failed(f"the tree found {tree['edges']} edges, and the scan {scan['edges']}")
    yield speedup("1 M triangles: to a scan", tree["found"], scan["found"], "scan", at_least=5)
    yield from beside_vtk(context, koala if koala.exists() else large)
