"""Commands over whole models."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench.command import Command, Unavailable
from bench.context import Context

WIDTH, HEIGHT = 1920, 1080
USUAL_HUGE_MODEL = "10179"  # the set number of the Millennium Falcon
USUAL_CAR = "10252"  # and of the Volkswagen Beetle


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


def _of_set(context: Context, number: str) -> Model:
    found = largest_first(context)
    return next((model for model in found if model.path.name.startswith(number)), found[0])


def huge(context: Context) -> Model:
    """The model for figures that need just one: the Falcon, or else the largest."""
    return _of_set(context, USUAL_HUGE_MODEL)


def car(context: Context) -> Model:
    """The Beetle, or else the largest."""
    return _of_set(context, USUAL_CAR)


def render(context: Context, path: Path, *options: str, output: str = "model.png") -> Command:
    return context.edgewise("render", path, "--size", f"{WIDTH}x{HEIGHT}", *options, output=output)
