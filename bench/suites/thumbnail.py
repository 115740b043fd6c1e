"""Render one 256 px thumbnail from source, as a whole process, beside LeoCAD."""

from collections.abc import Iterator
from dataclasses import replace

from bench.command import Command, warmed
from bench.context import Context
from bench.figure import Figure, speedup
from bench.peers import leocad

SIZE_PX = 256


def with_cold_shaders(context: Context, command: Command) -> Command:
    shaders = context.folder()
    env = {**command.env, "MESA_SHADER_CACHE_DIR": str(shaders)}
    return replace(command, env=env, fresh=[*command.fresh, shaders])


def figures(context: Context) -> Iterator[Figure]:
    part = context.data.single_part
    peer = warmed(leocad.render(context, part, SIZE_PX, SIZE_PX))
    ours = warmed(context.edgewise("render", part, "--size", str(SIZE_PX), output="part.png"))

    ours_s, peer_s = context.seconds(ours, peer)
    yield speedup("speed-up, warm shader cache", ours_s, peer_s, "LeoCAD", at_least=10)
    ours_s, peer_s = context.seconds(*(with_cold_shaders(context, c) for c in (ours, peer)))
    yield speedup("speed-up, cold shader cache", ours_s, peer_s, "LeoCAD", at_least=10)
