"""Render a STEP file as a whole process, and again from its cache, beside Open CASCADE and F3D."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.command import Command, Failed, Unavailable, run, warmed
from bench.context import Context
from bench.figure import Figure, speedup
from bench.peers import xvfb

SAMPLES = Path("/usr/share/opencascade/data")
FILES = ["step/screw.step", "step/linkrods.step", "iges/bearing.iges"]
SIZE_PX = 512

# Our defaults: a share of the diagonal, and degrees, of which edges get half.
TOLERANCE, ANGLE = 1 / 2000, 30


def read_and_mesh(context: Context, path: Path, tolerance: float) -> Command:
    """Open CASCADE's own shell, which draws nothing."""
    folder = context.folder()
    # It opens its plug-ins by the names that only Debian's development packages would give them.
    for library in Path("/usr/lib").glob("*/libTK*.so.7"):
        (folder / library.stem).symlink_to(library)
    read = "testreadstep" if path.suffix == ".step" else "testreadiges"
    script = folder / "mesh.tcl"
    script.write_text(
        f"pload MODELING XSDRAW\n{read} {{{path}}} shape\n"
        f"incmesh shape {tolerance} -a {ANGLE} -parallel\nputs [trinfo shape]\n"
    )
    command = Command(["occt-draw", "-b", "-f", script], env={"LD_LIBRARY_PATH": str(folder)})
    if "triangles" not in run(command).stdout:
        raise Failed(f"{command}: made no triangles")
    return command


def f3d_render(context: Context, path: Path) -> Command:
    picture = context.folder() / "f3d.png"
    options = ["--dry-run", f"--resolution={SIZE_PX},{SIZE_PX}", f"--output={picture}"]
    return Command(["f3d", path, *options], xvfb.environment(context), [picture.parent], picture)


def figures(context: Context) -> Iterator[Figure]:
    if not (shutil.which("occt-draw") and shutil.which("f3d") and (SAMPLES / FILES[0]).exists()):
        raise Unavailable("occt-draw, occt-misc or F3D is missing; run bench/peers/install")
    size = ["--size", str(SIZE_PX)]
    for path in (SAMPLES / name for name in FILES):
        box = context.info(path)[0]["bbox"]
        cache = warmed(context.edgewise("bake", path, output="model.ewc")).outputs()[0]
        ours_s, cached_s, occt_s, f3d_s = context.seconds(
            warmed(context.edgewise("render", path, *size, output="model.png")),
            warmed(context.edgewise("render", cache, *size, output="model.png")),
            read_and_mesh(context, path, TOLERANCE * math.dist(box[:3], box[3:])),
            warmed(f3d_render(context, path)),
        )
        yield speedup(f"{path.name}, to meshing alone", ours_s, occt_s, "occt-draw", at_least=None)
        yield speedup(f"{path.name}, to F3D", ours_s, f3d_s, "F3D", at_least=None)
        yield speedup(f"{path.name}, from its cache", cached_s, ours_s, "source", at_least=None)
