"""Blender, with no window and none of the user's settings."""

import os
import shutil
from pathlib import Path

from bench.command import Command, Unavailable


def script(name: str, *arguments: str | Path, writes: Path) -> Command:
    """Runs one of the scripts in this folder. `writes` is in a folder of its own."""
    if not (program := shutil.which("blender")):
        raise Unavailable("Blender is missing; run bench/peers/install")
    options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
    argv = ["blender", *options, Path(__file__).with_name(name), "--", *arguments]
    # A distribution's Blender takes the first Python on the path, and needs the one beside it.
    env = {"PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}
    return Command([str(word) for word in argv], env, fresh=[writes.parent], writes=writes)
