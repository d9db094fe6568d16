import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.morphology import reconstruction

from medclust_gui.ct.grids.regions import flood, label_regions
from medclust_gui.jobs.boxes import box_around

BORDER = [(0, 0), (1, 1), (1, 1)]


@given(st.integers(0, 999), st.integers(1, 6), st.floats(0.1, 0.6))
def test_regions_and_bounds_are_those_of_scipy(seed, slices, share):
    mask = np.pad(np.random.default_rng(seed).random((slices, 12, 9)) < share, BORDER)
    ours, (theirs, count) = label_regions(mask), ndimage.label(mask)
    assert np.array_equal(ours > 0, mask)
    assert len(set(zip(ours[mask], theirs[mask], strict=True))) == len(set(ours[mask])) == count
    assert box_around(theirs == count) == ndimage.find_objects(theirs)[-1]


@given(st.integers(0, 999), st.integers(1, 6))
def test_a_flood_is_the_reconstruction_of_scikit_image(seed, slices):
    random = np.random.default_rng(seed)
    heights = np.pad(random.integers(256, size=(slices, 12, 9), dtype=np.uint8), BORDER)
    start = random.random(heights.shape) < 0.02
    expected = reconstruction(heights * start, heights, footprint=ndimage.generate_binary_structure(3, 1))
    assert np.array_equal(flood(heights, start), expected)
