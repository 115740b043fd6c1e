"""Times vtkAdaptiveSubdivisionFilter alone, and prints its output triangles and its seconds.

Usage: vtk_subdivide.py MESH.obj EDGE_LENGTH. This runs under the Python that has VTK.
"""

import importlib
import sys
import time

# Its default of 50 makes it several times slower.
LOCATOR_DIVISIONS = 200


def main() -> None:
    reader = importlib.import_module("vtkmodules.vtkIOGeometry").vtkOBJReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    locator = importlib.import_module("vtkmodules.vtkCommonDataModel").vtkMergePoints()
    locator.AutomaticOff()
    locator.SetDivisions(*[LOCATOR_DIVISIONS] * 3)
    divide = importlib.import_module("vtkmodules.vtkFiltersModeling").vtkAdaptiveSubdivisionFilter()
    divide.SetInputData(reader.GetOutput())
    divide.SetLocator(locator)
    divide.SetMaximumEdgeLength(float(sys.argv[2]))
    start = time.perf_counter()
    divide.Update()
    print(divide.GetOutput().GetNumberOfPolys(), time.perf_counter() - start)


if __name__ == "__main__":
    main()
