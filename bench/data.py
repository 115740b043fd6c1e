"""The files that the benchmarks read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

USUAL_PART = "3001.dat"  # the 2 x 4 brick of the LDraw.org library


@dataclass(frozen=True)
class Data:
    root: Path

    @property
    def library(self) -> Path:
        return self.root / "ldraw"

    @property
    def parts_folder(self) -> Path:
        return self.library / "parts"

    @property
    def meshes_folder(self) -> Path:
        return self.root / "meshes"

    @cached_property
    def parts(self) -> list[Path]:
        return sorted(self.parts_folder.glob("*.dat"))

    @cached_property
    def models(self) -> list[Path]:
        return sorted((self.root / "models").glob("*.mpd"))

    @property
    def single_part(self) -> Path:
        """The part for figures that need just one."""
        usual = self.parts_folder / USUAL_PART
        return usual if usual.exists() else self.parts[0]

    def spread_of_parts(self, count: int) -> list[Path]:
        """At most `count` parts, evenly spaced by name, and the same on every run."""
        count = min(count, len(self.parts))
        return [self.parts[index * len(self.parts) // count] for index in range(count)]
