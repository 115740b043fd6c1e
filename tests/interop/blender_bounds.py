"""Prints, for each file, a line of JSON with its bounds as Blender imports it.

Usage: blender -b --factory-startup -P blender_bounds.py -- FILE...
"""

import json
import sys
from pathlib import Path

import bpy
import numpy

numpy.bool = numpy.bool_  # Blender 3.4's glTF importer still uses the name


def load(file):
    if file.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=file)
    elif file.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=file)  # like glTF, this turns Y up into Z up
    else:
        getattr(bpy.ops.import_mesh, Path(file).suffix[1:])(filepath=file)


def world_points(thing):
    points = numpy.empty(3 * len(thing.data.vertices))
    thing.data.vertices.foreach_get("co", points)
    matrix = numpy.array(thing.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


for file in sys.argv[sys.argv.index("--") + 1 :]:
    bpy.data.batch_remove(bpy.data.objects)
    load(file)
    bpy.context.view_layer.update()
    meshes = [thing for thing in bpy.data.objects if thing.type == "MESH"]
    points = numpy.concatenate([world_points(thing) for thing in meshes])
    if file.endswith((".glb", ".obj")):
        points = points[:, [0, 2, 1]] * [1, 1, -1]
    bbox = [*points.min(axis=0), *points.max(axis=0)]
    print("\n" + json.dumps({"file": file, "bbox": bbox}), flush=True)
