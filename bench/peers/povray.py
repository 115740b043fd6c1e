"""POV-Ray, on a clear solid in a panorama, set up as `render --environment` sets it up."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.command import Command, Unavailable
from bench.context import Context

Vector = Sequence[float]

# The solid is put in the eye's space, so that the panorama moves with the camera. A trace level
# counts rays, which are one more than the facets between them.
SCENE = """#version 3.7;
global_settings {{ assumed_gamma 1 max_trace_level {levels} adc_bailout 1/256 }}
camera {{ location 0 look_at z right x up y angle 30 }}
sky_sphere {{
    pigment {{ image_map {{ png "{panorama}" gamma srgb map_type 1 interpolate 2 }} }}
    matrix <0, 0, -1, 0, 1, 0, -1, 0, 0, 0, 0, 0>
}}
#declare Views = array[{view_count}] {{ {views} }}
mesh {{
    {triangles}
    pigment {{ rgbt 1 }}
    finish {{ ambient 0 diffuse 0 reflection {{ 0, 1 fresnel on }} conserve_energy }}
    interior {{ ior {ior} }}
    transform {{ Views[frame_number] }}
}}
"""


@dataclass(frozen=True)
class Camera:
    """Upright on +Y."""

    eye: Vector
    direction: Vector

    def transform(self) -> str:
        x, y, z = self.direction
        level = math.hypot(x, z)
        axes = [(-z / level, 0, x / level), (-x * y / level, level, -z * y / level), (x, y, z)]
        shift = [-sum(a * e for a, e in zip(axis, self.eye)) for axis in axes]
        numbers = [axis[k] for k in range(3) for axis in axes] + shift
        return f"transform {{ matrix <{', '.join(map(str, numbers))}> }}"


@dataclass(frozen=True)
class Scene:
    solid: Path  # an OBJ file of convex faces
    ior: float
    panorama: Path
    bounces: int


def _triangles(solid: Path) -> list[str]:
    rows = [line.split() for line in solid.read_text().splitlines()]
    points = [f"<{', '.join(row[1:])}>" for row in rows if row[:1] == ["v"]]
    faces = [[points[int(word) - 1] for word in row[1:]] for row in rows if row[:1] == ["f"]]
    return [f"triangle {{ {f[0]}, {b}, {c} }}" for f in faces for b, c in zip(f[1:], f[2:])]


def render(context: Context, scene: Scene, cameras: Sequence[Camera], side: int) -> Command:
    """One picture for each camera, with one ray for each pixel."""
    if not shutil.which("povray"):
        raise Unavailable("POV-Ray is missing; run bench/peers/install")
    source = context.folder() / "scene.pov"
    source.write_text(
        SCENE.format(
            levels=scene.bounces + 1,
            panorama=scene.panorama.resolve(),
            view_count=len(cameras),
            views=", ".join(camera.transform() for camera in cameras),
            triangles="\n    ".join(_triangles(scene.solid)),
            ior=scene.ior,
        )
    )
    folder = context.folder()
    frames = ["+KFI0", f"+KFF{len(cameras) - 1}"] if len(cameras) > 1 else []
    options = [f"+W{side}", f"+H{side}", "-A", "-D", "-V", "+FN", "File_Gamma=sRGB", *frames]
    return Command(
        ["povray", f'+I"{source.resolve()}"', f'+O"{folder.resolve()}/povray.png"', *options],
        fresh=[folder],
        writes=folder / "*.png",
        least_files=len(cameras),
    )
