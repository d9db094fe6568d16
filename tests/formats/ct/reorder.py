"""The same voxels at the same places, stored in every other order."""

from itertools import combinations, permutations

import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.volume import Volume
from tests.formats.ct.dicom_builder import positions

ORDERS = [(axes, flips) for axes in permutations(range(3)) for n in range(4) for flips in combinations(range(3), n)]


def stored_as(volume, axes, flips):
    places = np.flip(positions(volume.geometry, volume.voxels.shape).transpose(*axes, 3), flips)
    corner = places[0, 0, 0]
    geometry = Geometry(places[:, 0, 0], places[0, 1, 0] - corner, places[0, 0, 1] - corner, np.ones(len(places)))
    return Volume(np.flip(volume.voxels.transpose(axes), flips), geometry)


def assert_same_volume(read, truth):
    np.testing.assert_array_equal(read.voxels, truth.voxels)
    shape = truth.voxels.shape
    np.testing.assert_allclose(positions(read.geometry, shape), positions(truth.geometry, shape), atol=1e-3)
    np.testing.assert_allclose(read.geometry.extents_mm, truth.geometry.extents_mm, atol=1e-3)
