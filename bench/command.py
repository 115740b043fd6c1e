"""Run one command from a known state, and refuse a run that did not do its work."""

import os
import shlex
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

QUOTED_ERROR_LINES = 3


class Failed(Exception):
    """A command went wrong, so its time means nothing."""


class Unavailable(Exception):
    """A peer or an input is missing. The message says how to get it."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)  # added to our own
    fresh: Sequence[Path] = ()  # folders emptied before each run, outside the timing
    writes: Path | None = None  # its last component may be a glob
    least_files: int = 1  # that match `writes` and are not empty
    statuses: Sequence[int] = (0,)

    def __str__(self) -> str:
        return shlex.join(map(str, self.argv))

    def outputs(self) -> list[Path]:
        if self.writes is None:
            return []
        return [path for path in self.writes.parent.glob(self.writes.name) if path.stat().st_size]


@dataclass(frozen=True)
class Result:
    seconds: float
    stdout: str


def run(command: Command, watch: Callable[[int], None] | None = None) -> Result:
    """Run to the end. `watch` is called with the process id again and again until then."""
    for folder in command.fresh:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, stdout.fileno(), 1),
            (os.POSIX_SPAWN_DUP2, stderr.fileno(), 2),
        ]
        argv = [str(word) for word in command.argv]
        env = {**os.environ, **command.env}
        # The subprocess module would add about as much time as /bin/true takes.
        start = time.perf_counter()
        status = _wait(os.posix_spawnp(argv[0], argv, env, file_actions=streams), watch)
        seconds = time.perf_counter() - start

        stderr.seek(0)
        last_lines = stderr.read().decode(errors="replace").splitlines()[-QUOTED_ERROR_LINES:]
        quoted = "".join(f"\n    {line}" for line in last_lines)
        if status not in command.statuses:
            raise Failed(f"{command}: exit status {status}{quoted}")
        if command.writes and (count := len(command.outputs())) < command.least_files:
            raise Failed(f"{command}: wrote {count} of {command.least_files} files{quoted}")
        stdout.seek(0)
        return Result(seconds, stdout.read().decode(errors="replace"))


def warmed(command: Command) -> Command:
    """Runs it once, untimed, to fill the page cache and the shader cache."""
    run(command)
    return command


def _wait(pid: int, watch: Callable[[int], None] | None) -> int:
    try:
        while True:
            ended, status = os.waitpid(pid, os.WNOHANG if watch else 0)
            if ended:
                return os.waitstatus_to_exitcode(status)
            if watch:
                watch(pid)
    except (KeyboardInterrupt, SystemExit):
        os.kill(pid, signal.SIGTERM)
        os.waitpid(pid, 0)
        raise
