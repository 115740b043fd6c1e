"""LeoCAD at its defaults, on an Xvfb that is already running."""

import shutil
from pathlib import Path

from bench.command import Command, Unavailable
from bench.context import Context
from bench.peers import xvfb


def render(context: Context, model: Path, width: int, height: int, *options: str) -> Command:
    folder = context.folder()
    picture = folder / "leocad.png"
    size = ["-w", str(width), "-h", str(height)]
    return Command(
        ["leocad", "-l", context.data.library, "-i", picture, *size, *options, model],
        env=_environment(context),
        fresh=[folder],
        writes=picture,
    )


def export_obj(context: Context, model: Path) -> Command:
    folder = context.folder()
    written = folder / "leocad.obj"
    return Command(
        ["leocad", "-l", context.data.library, "-obj", written, model],
        env=_environment(context),
        fresh=[folder],
        writes=written,
    )


def _environment(context: Context) -> dict[str, str]:
    if not shutil.which("leocad"):
        raise Unavailable("LeoCAD is missing; run bench/peers/install")
    return xvfb.environment(context) | {"QT_QPA_PLATFORM": "xcb"}
