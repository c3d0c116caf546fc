"""Aligning and decomposing shapes, beside VTK with scikit-learn."""

import numpy as np

from calvaria.engine.arrays import Array
from calvaria.engine.geometry.frames import rotation_about
from calvaria.engine.shapes.model import LinearModel
from calvaria.engine.shapes.procrustes import procrustes

from .harness import report, seconds


def ours(shapes: Array) -> None:
    LinearModel.fit(procrustes(shapes, scale=True).shapes.reshape(len(shapes), -1), most=60)


def with_vtk(shapes: Array) -> None:
    import vtk
    from sklearn.decomposition import PCA
    from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

    group = vtk.vtkMultiBlockDataGroupFilter()
    for shape in shapes:
        points, mesh = vtk.vtkPoints(), vtk.vtkPolyData()
        points.SetData(numpy_to_vtk(shape))
        mesh.SetPoints(points)
        group.AddInputData(mesh)
    aligner = vtk.vtkProcrustesAlignmentFilter()
    aligner.SetInputConnection(group.GetOutputPort())
    aligner.GetLandmarkTransform().SetModeToSimilarity()
    aligner.Update()
    blocks = (aligner.GetOutput().GetBlock(index) for index in range(len(shapes)))
    PCA().fit(np.array([vtk_to_numpy(block.GetPoints().GetData()).ravel() for block in blocks]))


def run() -> None:
    random = np.random.default_rng(0)
    for count, points in ((100, 500), (1000, 5000)):
        modes = random.normal(size=(20, points * 3))
        shapes = 30 * random.normal(size=(points, 3)) + (
            random.normal(size=(count, 20)) @ modes / 3
        ).reshape(count, -1, 3)
        shapes = (shapes + random.normal(0, 0.1, shapes.shape)) @ rotation_about(
            random.normal(size=(count, 3))
        )
        mine, peer = (seconds(lambda work=work, s=shapes: work(s), 2) for work in (ours, with_vtk))
        report(
            f"align and decompose {count:,} shapes of {points:,} points",
            mine,
            "VTK with scikit-learn",
            peer,
        )
