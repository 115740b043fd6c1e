"""Path-traces an export of LDraw with Cycles, on a shadow catcher, and prints how long that took.

Usage: blender --background --factory-startup --python blender_cycles.py -- GLB CAMERA.jsonl OUT.png
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy  # type: ignore
import numpy
from mathutils import Matrix, Vector  # type: ignore

SAMPLES = 64
METRES_PER_LDU = 0.0004
LDRAW_TO_BLENDER = Matrix(((1, 0, 0), (0, 0, 1), (0, -1, 0)))


def place_camera(saved: dict[str, Any]) -> None:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = saved["width"], saved["height"]
    axes = LDRAW_TO_BLENDER @ Matrix(saved["view_matrix"]).to_3x3().transposed()
    scene.camera.rotation_euler = axes.to_euler()
    scene.camera.location = LDRAW_TO_BLENDER @ Vector(saved["eye"]) * METRES_PER_LDU
    lens = scene.camera.data
    lens.angle = 2 * math.atan(max(saved["width"], saved["height"]) / 2 / saved["focal"])
    lens.clip_start = saved["depth_range"][0] * METRES_PER_LDU / 10


def add_ground_and_lights() -> None:
    scene = bpy.context.scene
    meshes = [item for item in scene.objects if item.type == "MESH"]
    lowest = min((item.matrix_world @ Vector(c)).z for item in meshes for c in item.bound_box)
    bpy.ops.mesh.primitive_plane_add(size=10, location=(0, 0, lowest))
    bpy.context.object.is_shadow_catcher = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.6, 0.6, 0.6, 1)
    bpy.ops.object.light_add(type="SUN", rotation=(0.6, -0.3, 0))
    bpy.context.object.data.angle, bpy.context.object.data.energy = 0.3, 2


def main(model: str, camera: str, output: str) -> None:
    for name in ("Cube", "Light"):
        bpy.data.objects.remove(bpy.data.objects[name])
    setattr(numpy, "bool", bool)  # Debian 12's importer uses an alias that its NumPy has dropped
    bpy.ops.import_scene.gltf(filepath=model)
    bpy.context.view_layer.update()
    place_camera(json.loads(Path(camera).read_text()))
    add_ground_and_lights()
    scene = bpy.context.scene
    scene.render.engine, scene.render.filepath = "CYCLES", output
    scene.render.film_transparent = True
    scene.view_settings.view_transform = "Standard"
    scene.cycles.samples, scene.cycles.use_denoising = SAMPLES, False
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    print(f"rendered in {time.perf_counter() - start}")


if __name__ == "__main__":
    main(*sys.argv[-3:])
