"""Blender, with no window and none of the user's settings."""

import shutil
from pathlib import Path

from bench.command import Command, Unavailable


def script(name: str, *arguments: str | Path, writes: Path) -> Command:
    """Runs one of the scripts in this folder. `writes` is in a folder of its own."""
    if not shutil.which("blender"):
        raise Unavailable("Blender is missing; run bench/peers/install")
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
    argv = ["blender", *options, Path(__file__).with_name(name), "--", *arguments]
    return Command([str(word) for word in argv], fresh=[writes.parent], writes=writes)
