import numpy as np
import pytest

from tests.formats.ct.dicom_builder import gantry


@pytest.mark.parametrize(
    ("steps", "holes"),
    [
        ([5, 5, 5, 5], []),
        ([4, 4, 4, 1.08, 7, 7, 7], []),
        ([2.5, 2.5, 2.5, 2.5, 5, 5, 5], []),
        ([2.5, 2.5, 2.5, 2.5, 3.75, 5, 5, 5], []),
        ([5, 5, 5, 10, 5, 5], [3]),
        ([5, 5, 5, 10, 10, 5, 5, 5], [3, 4]),
        ([10, 5, 5, 5], [0]),
        ([5, 10], [1]),
        ([2.5, 2.5, 2.5, 5, 2.5, 2.5, 2.5, 5, 5, 5, 10, 5], [3, 10]),
    ],
)
def test_holes_are_told_from_a_change_of_spacing(steps, holes):
    assert gantry(np.cumsum([0, *steps])).holes.tolist() == holes


def test_volume_weighs_each_slice_by_its_own_depth():
    geometry = gantry([0, 4, 8, 13, 18], pixel_mm=(0.5, 2))
    assert geometry.millilitres(np.ones((2, 10, 100), bool), first_slice=2) == pytest.approx(4.5 + 5)
