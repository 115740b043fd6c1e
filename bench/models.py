"""Commands over whole models."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.command import Command, Unavailable
from bench.context import Context

WIDTH, HEIGHT = 1920, 1080
USUAL_HUGE_MODEL = "10179"  # the set number of the Millennium Falcon


@dataclass(frozen=True)
class Model:
    path: Path
    triangles: int
    bbox: list[float]

    @property
    def label(self) -> str:
        return self.path.stem[:30].rstrip(" -")

    def text(self) -> bytes:
        return self.path.read_bytes().removeprefix(b"\xef\xbb\xbf")


@cache
def largest_first(context: Context) -> list[Model]:
    paths = {path.name: path for path in context.data.models}
    if not paths:
        raise Unavailable(f"there is no .mpd file in {context.data.root / 'models'}")
    rows = context.info(*paths.values())
    found = [Model(paths[row["name"]], row["triangles"], row["bbox"]) for row in rows]
    if not found:
        raise Unavailable("none of the models could be read")
    return sorted(found, key=lambda model: -model.triangles)


def huge(context: Context) -> Model:
    """The model for figures that need just one: the Falcon, or else the largest."""
    found = largest_first(context)
    return next((m for m in found if m.path.name.startswith(USUAL_HUGE_MODEL)), found[0])


def render(context: Context, path: Path, *options: str, output: str = "model.png") -> Command:
    return context.edgewise("render", path, "--size", f"{WIDTH}x{HEIGHT}", *options, output=output)
