import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.ct.grids.resample import orthogonal_grid
from tests.formats.ct.dicom_builder import gantry, noise

VOLUMES = st.builds(
    lambda tilt, steps: noise(gantry(np.cumsum([0, *steps]), tilt)),
    st.floats(-30, 30),
    st.lists(st.sampled_from([2.5, 4.0, 5.0, 7.0]), max_size=8),
)


@given(VOLUMES, st.data())
def test_a_voxel_lies_on_the_grid_within_half_a_pixel_and_its_own_slab(volume, data):
    grid = orthogonal_grid(volume.geometry, volume.voxels.shape)
    voxel = tuple(data.draw(st.integers(0, size - 1)) for size in volume.voxels.shape)
    place = grid.place_of(voxel)
    assert grid.voxel_at(place) == voxel
    assert grid.whole(volume.voxels, 0)[place] == volume.voxels[voxel]
    moved, normal = grid.geometry.position(*place) - volume.geometry.position(*voxel), volume.geometry.normal
    assert np.linalg.norm(moved - normal * (moved @ normal)) < 0.51
    start, end = volume.geometry.slabs_mm[voxel[0]]
    assert start - 1e-9 <= grid.geometry.depths_mm[place[0]] <= end + 1e-9


@given(VOLUMES)
def test_coronal_and_sagittal_sections_cut_the_same_grid(volume):
    grid = orthogonal_grid(volume.geometry, volume.voxels.shape)
    whole = grid.whole(volume.voxels, -1000)
    np.testing.assert_array_equal(grid.coronal(volume.voxels, 3, -1000), whole[:, 3], strict=True)
    np.testing.assert_array_equal(grid.sagittal(volume.voxels, 20, -1000), whole[:, :, 20], strict=True)


def test_nothing_was_acquired_in_a_hole():
    grid = orthogonal_grid(gantry([0, 5, 10, 20]), (4, 9, 9))
    assert grid.sources.tolist() == [0, 1, 2, -1, 3]
    assert grid.voxel_at((3, 4, 4)) is None
