"""LeoCAD at its defaults, on an Xvfb that is already running."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from bench.command import Command, Failed, Unavailable
from bench.context import Context


def render(context: Context, model: Path, width: int, height: int) -> Command:
    folder = context.folder()
    picture = folder / "leocad.png"
    size = ["-w", str(width), "-h", str(height)]
    return Command(
        ["leocad", "-l", context.data.library, "-i", picture, *size, model],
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


@cache
def _environment(context: Context) -> dict[str, str]:
    """Keeps the user's settings out. LeoCAD's index of the library lasts for the whole run."""
    if not (shutil.which("leocad") and shutil.which("Xvfb")):
        raise Unavailable("LeoCAD or Xvfb is missing; run bench/peers/install")
    home = str(context.folder())
    return {
        "DISPLAY": _start_xvfb(context),
        "QT_QPA_PLATFORM": "xcb",
        "MESA_SHADER_CACHE_DIR": str(context.scratch / "mesa-leocad"),
        **{f"XDG_{kind}": home for kind in ("CONFIG_HOME", "CACHE_HOME", "RUNTIME_DIR")},
    }


def _start_xvfb(context: Context) -> str:
    """Returns the display's name once it takes clients."""
    read_end, write_end = os.pipe()
    # Without -noreset the server restarts after each client, and the next one waits for that.
    options = ["-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write_end), *options],
        pass_fds=[write_end],
        stderr=subprocess.DEVNULL,
    )
    context.cleanup.callback(server.wait)
    context.cleanup.callback(server.terminate)
    os.close(write_end)
    with open(read_end) as announcement:
        display = announcement.readline().strip()
    if not display:
        raise Failed("Xvfb did not start")
    return f":{display}"
