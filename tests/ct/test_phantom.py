import numpy as np
import pytest

from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.jobs.errors import UserError
from tests.ct.heads import depth_mm, intracranial, phantom


@pytest.mark.parametrize(
    ("label", "low", "high"),
    [(Label.CSF, 0, 12), (Label.WHITE_MATTER, 24, 30), (Label.GREY_MATTER, 32, 42), (Label.SKULL, 300, 1500)],
)
def test_tissues_have_their_textbook_density(label, low, high):
    head = phantom()
    unmixed = depth_mm(head.truth == label, head.volume) > 2
    assert low < np.median(head.volume.voxels[unmixed]) < high


@pytest.mark.parametrize(("slices", "size"), [(28, 256), (14, 129)])
def test_the_brain_has_an_adult_volume_on_any_grid(slices, size):
    head = phantom("healthy", slices, size)
    assert head.volume.voxels.shape == head.truth.shape == (slices, size, size)
    assert head.volume.synthetic
    assert 1300 < head.volume.geometry.millilitres(intracranial(head.truth)) < 1700


@pytest.mark.parametrize(
    ("case", "on_left", "low", "high"), [("fresh", True, 17, 25), ("chronic", False, 5, 15), ("subtle", True, 24, 31)]
)
def test_each_infarct_has_its_side_and_density(case, on_left, low, high):
    head = phantom(case)
    infarct = head.truth == Label.INFARCT
    assert ((np.nonzero(infarct)[2] > 128) == on_left).all()
    assert low < np.median(head.volume.voxels[infarct]) < high


def test_the_healthy_head_has_no_infarct():
    assert Label.INFARCT not in phantom().truth


def test_the_seed_decides_the_head():
    first, again, other = (make_phantom(slices=3, size=64, seed=seed).volume.voxels for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_case_is_refused():
    with pytest.raises(UserError, match="fresh, chronic"):
        make_phantom("old")
