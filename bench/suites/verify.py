"""Verify the baked library and a mesh of a million triangles, beside baking them."""

from collections.abc import Iterator

from bench import library
from bench.command import Command, warmed
from bench.context import Context
from bench.figure import Figure, time_ratio
from bench.suites import silhouettes


def beside_bake(context: Context, label: str, bake: Command) -> Figure:
    (cache,) = warmed(bake).outputs()
    verify = Command([context.program, "verify", "--allow-incomplete", cache])
    verify_s, bake_s = context.seconds(verify, bake)
    return time_ratio(f"{label}: time, to baking", verify_s, bake_s, "bake", at_most=15)


def figures(context: Context) -> Iterator[Figure]:
    yield beside_bake(context, "all parts", library.bake_all(context))
    is_real = context.data.meshes_folder.joinpath("koala.obj").exists()
    mesh = silhouettes.torus(context, 1 if is_real else 10)  # the samples only check the benchmarks
    yield beside_bake(context, "1 M triangles", context.edgewise("bake", mesh, output="mesh.ewc"))
