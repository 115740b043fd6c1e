"""Draws an OBJ file with Line Art, from Edgewise's usual view, as SVG.

Usage: blender --background --factory-startup --python blender_line_art.py -- MESH.obj OUT.svg SIZE
"""

import math
import sys
from pathlib import Path

import bpy  # type: ignore
from mathutils import Vector  # type: ignore

LATITUDE, LONGITUDE, FIELD = map(math.radians, (30, 45, 30))
CREASE = math.radians(180 - 30)  # Line Art measures the angle between the faces


def aim_camera() -> None:
    scene = bpy.context.scene
    meshes = [item for item in scene.objects if item.type == "MESH"]
    corners = [item.matrix_world @ Vector(corner) for item in meshes for corner in item.bound_box]
    low, high = (
        Vector([pick(c[axis] for c in corners) for axis in range(3)]) for pick in (min, max)
    )
    distance = (high - low).length / 2 / math.sin(FIELD / 2)
    level = math.cos(LATITUDE)
    way = Vector((level * math.sin(LONGITUDE), -level * math.cos(LONGITUDE), math.sin(LATITUDE)))
    scene.camera.location = (low + high) / 2 + distance * way
    scene.camera.rotation_euler = way.to_track_quat("Z", "Y").to_euler()
    scene.camera.data.angle = FIELD
    scene.camera.data.clip_start, scene.camera.data.clip_end = distance / 2, distance * 2


def write_svg(path: Path, strokes: list[list[Vector]], size: int) -> None:
    """Blender's own exporter needs a window, so this does the least that will pass."""
    camera = bpy.context.scene.camera
    to_eye = camera.matrix_world.inverted()
    focal = size / 2 / math.tan(FIELD / 2)
    with path.open("w") as svg:
        svg.write(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size} {size}">\n')
        for stroke in strokes:
            seen = (to_eye @ point for point in stroke)
            points = " ".join(
                f"{size / 2 - focal * x / z:.2f},{size / 2 + focal * y / z:.2f}" for x, y, z in seen
            )
            svg.write(f'<polyline fill="none" stroke="black" points="{points}"/>\n')
        svg.write("</svg>\n")


def main(mesh: str, output: str, size: int) -> None:
    scene = bpy.context.scene
    scene.render.resolution_x = scene.render.resolution_y = size
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.wm.obj_import(filepath=mesh)
    bpy.context.view_layer.update()
    aim_camera()
    bpy.ops.object.gpencil_add(type="LRT_SCENE")
    pencil = bpy.context.object
    settings = pencil.grease_pencil_modifiers[0]
    settings.crease_threshold = CREASE
    settings.use_intersection = settings.use_material = False  # Edgewise draws neither
    drawn = pencil.evaluated_get(bpy.context.evaluated_depsgraph_get())
    strokes = [
        [point.co for point in stroke.points] for stroke in drawn.data.layers[0].frames[0].strokes
    ]
    if not strokes:
        raise RuntimeError("Line Art drew nothing")
    write_svg(Path(output), strokes, size)


if __name__ == "__main__":
    main(sys.argv[-3], sys.argv[-2], int(sys.argv[-1]))
