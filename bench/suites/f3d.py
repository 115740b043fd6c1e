"""Render a 512 px thumbnail of real meshes, as a whole process, beside F3D."""

import shutil
from collections.abc import Iterator

from bench.command import Command, Unavailable, warmed
from bench.context import Context
from bench.figure import Figure, speedup
from bench.peers import xvfb

SIZE_PX = 512
SUFFIXES = (".stl", ".obj", ".ply", ".glb")
LARGEST_OF_EACH = 3


def figures(context: Context) -> Iterator[Figure]:
    if not shutil.which("f3d"):
        raise Unavailable("F3D is missing; run bench/peers/install")
    folders = (context.data.meshes_folder, context.data.root / "formats")
    files = [path for folder in folders for path in folder.rglob("*")]
    files.sort(key=lambda path: -path.stat().st_size)
    for suffix in SUFFIXES:
        of_kind = [p for p in files if p.suffix.lower() == suffix and "Draco" not in p.name]
        for mesh in of_kind[:LARGEST_OF_EACH]:  # F3D cannot read Draco
            ours = warmed(context.edgewise("render", mesh, "--size", str(SIZE_PX), output="a.png"))
            picture = context.folder() / "f3d.png"
            options = ["--dry-run", f"--resolution={SIZE_PX},{SIZE_PX}", f"--output={picture}"]
            peer = Command(
                ["f3d", mesh, *options], xvfb.environment(context), [picture.parent], picture
            )
            ours_s, peer_s = context.seconds(ours, warmed(peer))
            label = f"{mesh.name}, {context.info(mesh)[0]['triangles']:,} triangles"
            yield speedup(label, ours_s, peer_s, "F3D", at_least=15)
