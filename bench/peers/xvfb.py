"""One X server for the peers that need a display. It is running before they are timed."""

import os
import shutil
import subprocess
from functools import cache

from bench.command import Failed, Unavailable
from bench.context import Context


@cache
def environment(context: Context) -> dict[str, str]:
    """Keeps the user's settings out. What a peer caches lasts for the whole run."""
    if not shutil.which("Xvfb"):
        raise Unavailable("Xvfb is missing; run bench/peers/install")
    home = str(context.folder())
    return {
        "DISPLAY": _start(context),
        "MESA_SHADER_CACHE_DIR": str(context.scratch / "mesa-peers"),
        **{f"XDG_{kind}": home for kind in ("CONFIG_HOME", "CACHE_HOME", "RUNTIME_DIR")},
    }


def _start(context: Context) -> str:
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
