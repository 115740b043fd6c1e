"""Make sheets of parts, models and meshes, each beside LeoCAD's or F3D's picture of it."""

import argparse
import random
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bench.command import Command, Failed, Unavailable, run
from bench.context import Context
from bench.data import Data
from bench.peers import leocad, xvfb

PART_COUNT = 300
# Plain colours from black to white, then glass, pearl, metal, chrome and rubber.
COLORS = (0, 1, 2, 4, 14, 15, 19, 25, 70, 71, 72, 272, 320, 33, 36, 46, 47, 297, 80, 383, 256)
MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".off", ".ply", ".stl")
SHEET_PX = (1260, 940)
CAPTION_PX = 16


@dataclass(frozen=True)
class Subject:
    name: str
    path: Path
    peer_path: Path
    options: tuple[str, ...] = ()


def by_leocad(context: Context, path: Path, side: int) -> Command:
    options = ["--camera-angles", "30", "45", "--aa-samples", "4"]
    return leocad.render(context, path, side, side, *options)


def by_f3d(context: Context, path: Path, side: int) -> Command:
    if not shutil.which("f3d"):
        raise Unavailable("F3D is missing; run bench/peers/install")
    picture = context.folder() / "f3d.png"
    options = ["--dry-run", "--fxaa", "--no-background"]
    options += ["--camera-azimuth-angle=45", "--camera-elevation-angle=30"]
    argv: list[str | Path] = ["f3d", path, *options, f"--resolution={side},{side}"]
    return Command([*argv, f"--output={picture}"], xvfb.environment(context), writes=picture)


def parts(context: Context) -> Iterator[Subject]:
    """LeoCAD takes a colour only from a model, so each part is placed in one."""
    chance = random.Random(1)
    for part in chance.sample(context.data.parts, min(PART_COUNT, len(context.data.parts))):
        color = chance.choice(COLORS)
        model = context.folder() / "part.ldr"
        model.write_text(f"1 {color} 0 0 0 1 0 0 0 1 0 0 0 1 {part.name}\n")
        yield Subject(f"{part.stem}-{color}", part, model, ("--color", str(color)))


def models(context: Context) -> Iterator[Subject]:
    return (Subject(path.stem, path, path) for path in context.data.models)


def meshes(context: Context) -> Iterator[Subject]:
    for path in sorted(context.data.meshes_folder.rglob("*")):
        if path.suffix.lower() in MESH_SUFFIXES:
            yield Subject(path.name, path, path)


# Each has its subjects, its peer, and the side of a picture in pixels.
KINDS = {
    "parts": (parts, by_leocad, 206),
    "models": (models, by_leocad, 294),
    "meshes": (meshes, by_f3d, 294),
}


def keep(command: Command, picture: Path) -> None:
    """A program that fails leaves a gap in the sheet."""
    try:
        run(replace(command, statuses=(0, 3)))
        shutil.copyfile(command.outputs()[0], picture)
    except Failed as reason:
        print(reason, file=sys.stderr)


def make_sheets(context: Context, kind: str, folder: Path) -> None:
    find_subjects, by_peer, side = KINDS[kind]
    subjects = list(find_subjects(context))
    pairs, rows = SHEET_PX[0] // (2 * side), SHEET_PX[1] // (side + CAPTION_PX)
    font = run(Command(["fc-match", "--format=%{file}", "sans"])).stdout
    layout = ["-tile", f"{2 * pairs}x", "-geometry", f"{side}x{side}+2+0", "-depth", "8"]
    for number, first in enumerate(range(0, len(subjects), pairs * rows)):
        cells: list[str | Path] = []
        for subject in subjects[first : first + pairs * rows]:
            ours, peer = (folder / who / f"{subject.name}.png" for who in ("edgewise", "peer"))
            options = ("--size", str(side), *subject.options)
            keep(context.edgewise("render", subject.path, *options, output="ours.png"), ours)
            if not peer.exists():
                keep(by_peer(context, subject.peer_path, side), peer)
            for label, picture in (subject.name, ours), ("peer", peer):
                cells += ["-label", label, picture if picture.exists() else "null:"]
        sheet = folder / f"{kind}-{number:02}.png"
        run(Command(["montage", "-font", font, *cells, *layout, sheet]))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.sheets", description=__doc__)
    parser.add_argument("--edgewise", type=Path, required=True, help="the program to show")
    parser.add_argument("--data", type=Path, required=True, help="holds ldraw/, models/, meshes/")
    parser.add_argument("--only", choices=KINDS, action="append", help="may be repeated")
    parser.add_argument("folder", type=Path, help="a peer's pictures in it are used again")
    arguments = parser.parse_args()
    if not shutil.which("montage"):
        parser.error("ImageMagick is missing")
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))  # stops Xvfb
    for who in "edgewise", "peer":
        (arguments.folder / who).mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="edgewise-")))
        data = Data(arguments.data.resolve())
        context = Context(arguments.edgewise.resolve(), data, scratch, 0, cleanup, [])
        try:
            for kind in arguments.only or KINDS:
                make_sheets(context, kind, arguments.folder)
        except (Failed, Unavailable) as reason:
            print(reason, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
