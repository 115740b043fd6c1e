"""What every suite is given: the program, the data, a scratch folder and a clock."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.command import Command, run
from bench.data import Data
from bench.timing import median_seconds


@dataclass(eq=False)  # hashed by identity, so that functions of it can be cached
class Context:
    program: Path
    data: Data
    scratch: Path
    budget_s: float
    cleanup: ExitStack  # unwound after the last suite
    cpus: list[int]  # all that the machine allows, whatever --cores says

    @contextmanager
    def on_cpus(self, count: int) -> Iterator[None]:
        """Commands that start meanwhile may use so many."""
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, self.cpus[:count])
        try:
            yield
        finally:
            os.sched_setaffinity(0, before)

    def folder(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def list_file(self, paths: Iterable[Path]) -> Path:
        """A file for --files-from."""
        listing = self.folder() / "inputs.txt"
        listing.write_text("".join(f"{path}\n" for path in paths))
        return listing

    def seconds(self, *commands: Command) -> list[float]:
        return median_seconds(commands, self.budget_s)

    def edgewise(self, verb: str, *arguments: str | Path, output: str) -> Command:
        """A command with the library given, which writes `output` into a folder of its own.

        A plain name goes to -o; a glob such as "*.png" makes it --out-dir. The folder is
        emptied before each run, so that no run can skip its work as up to date.
        """
        folder = self.folder()
        destination = ["--out-dir", str(folder)] if "*" in output else ["-o", str(folder / output)]
        options = ["-L", str(self.data.library), "--allow-incomplete", *destination]
        return Command(
            [self.program, verb, *arguments, *options],
            fresh=[folder],
            writes=folder / output,
        )

    def info(self, *inputs: Path) -> list[dict[str, Any]]:
        """What `info --json` says of each model that it can read."""
        argv = [self.program, "info", "--json", "-L", self.data.library, *inputs]
        lines = run(Command(list(map(str, argv)), statuses=(0, 1, 3))).stdout.splitlines()
        return [json.loads(line) for line in lines]
