"""Read a mesh of a million triangles, with its normals, creases and pairs, beside Assimp."""

import json
import shutil
from collections.abc import Iterator

from bench import meshes
from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.figure import Figure, speedup


def figures(context: Context) -> Iterator[Figure]:
    if not shutil.which("assimp"):
        raise Unavailable("assimp is missing; run bench/peers/install")
    for label, path, triangles in meshes.in_each_format(context):
        ours = Command([context.program, "info", "--json", path])
        if json.loads(run(ours).stdout)["triangles"] != triangles:
            raise Failed(f"{ours}: did not read {triangles} triangles")
        ours_s, peer_s = context.seconds(ours, Command(["assimp", "info", path]))
        yield speedup(label, ours_s, peer_s, "assimp info", at_least=3 if label == "GLB" else 4)
