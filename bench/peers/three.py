"""The LDrawLoader of three.js, under Node.js."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from bench.command import Command, Failed, Unavailable, run
from bench.context import Context

LEAST_SHARE = 0.9  # it gives up on any part with a missing file


def peers_folder() -> Path:
    """Where `install` puts what Debian does not package."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("EDGEWISE_PEERS") or user_cache / "edgewise-peers")


def seconds_per_part(context: Context, parts: Sequence[Path]) -> float:
    """The mean over the parts that it loads. Starting Node.js is not counted."""
    package = peers_folder().resolve() / "node_modules/three"
    if not (shutil.which("node") and package.is_dir()):
        raise Unavailable("three.js is missing; run bench/peers/install")
    script = Path(__file__).with_name("three_load.mjs")
    command = Command(["node", script, package, context.data.library, context.list_file(parts)])
    report = json.loads(run(command).stdout)
    if report["loaded"] < LEAST_SHARE * len(parts):
        raise Failed(f"three.js loaded only {report['loaded']} of {len(parts)} parts")
    return float(report["seconds"] / report["loaded"])
