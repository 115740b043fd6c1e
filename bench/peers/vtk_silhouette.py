"""Times vtkPolyDataSilhouette. Usage: vtk_silhouette.py MESH.obj EYES.json

Prints JSON: the seconds for each view once the filter is warm, and the edges in all.
"""

import json
import sys
import time
from pathlib import Path

import vtk  # type: ignore


def main(mesh: str, eyes_file: str) -> None:
    eyes = json.loads(Path(eyes_file).read_text())
    reader = vtk.vtkOBJReader()
    reader.SetFileName(mesh)
    camera = vtk.vtkCamera()
    silhouette = vtk.vtkPolyDataSilhouette()
    silhouette.SetInputConnection(reader.GetOutputPort())
    silhouette.SetCamera(camera)
    silhouette.SetDirectionToCameraOrigin()
    silhouette.SetEnableFeatureAngle(0)
    silhouette.Update()

    edges = 0
    start = time.process_time()
    for eye in eyes:
        camera.SetPosition(*eye)
        silhouette.Update()
        edges += silhouette.GetOutput().GetNumberOfLines()
    print(json.dumps({"seconds": (time.process_time() - start) / len(eyes), "edges": edges}))


if __name__ == "__main__":
    main(*sys.argv[1:])
