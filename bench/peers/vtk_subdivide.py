"""Times vtkAdaptiveSubdivisionFilter alone, and prints its output triangles and its CPU seconds.

Usage: vtk_subdivide.py MESH.obj EDGE_LENGTH [DIVISIONS], under the Python that has VTK.
DIVISIONS replaces the default grid in which the filter looks up its points.
"""

import importlib
import sys
import time


def main() -> None:
    reader = importlib.import_module("vtkmodules.vtkIOGeometry").vtkOBJReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    divide = importlib.import_module("vtkmodules.vtkFiltersModeling").vtkAdaptiveSubdivisionFilter()
    divide.SetInputData(reader.GetOutput())
    if len(sys.argv) > 3:
        locator = importlib.import_module("vtkmodules.vtkCommonDataModel").vtkMergePoints()
        locator.AutomaticOff()
        locator.SetDivisions(*[int(sys.argv[3])] * 3)
        divide.SetLocator(locator)
    divide.SetMaximumEdgeLength(float(sys.argv[2]))
    start = time.process_time()
    divide.Update()
    print(divide.GetOutput().GetNumberOfPolys(), time.process_time() - start)


if __name__ == "__main__":
    main()
