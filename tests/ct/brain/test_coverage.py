import numpy as np
import pytest

from medclust_gui.ct.brain.coverage import coverage_of
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.geometry import stacked_geometry
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.progress import SILENT
from tests.ct.heads import intracranial, phantom


def estimate_and_truth(geometry, brain, slices=np.s_[:], columns=np.s_[:]):
    extents = geometry.extents_mm[slices]
    kept = stacked_geometry(geometry.origins[slices], geometry.row_step, geometry.column_step, extents)
    mask = brain[slices][..., columns]
    truth = np.count_nonzero(mask, axis=(1, 2)) @ geometry.voxel_ml[slices] / geometry.millilitres(brain)
    return coverage_of(kept, np.packbits(mask, axis=-1), mask.shape[-1]), truth


@pytest.mark.parametrize(
    ("slices", "columns", "missing"),
    [
        (np.s_[:], np.s_[:], ()),
        (np.s_[:16], np.s_[:], ("the top",)),
        (np.s_[14:], np.s_[:], ("the base",)),
        (np.s_[12:13], np.s_[:], ("the base", "the top")),
        (np.r_[:8, 21:28], np.s_[:], ("slices in between",)),
        (np.s_[::2], np.s_[:], ("slices in between",)),
        (np.s_[:], np.s_[:163], ("a part beyond the edge of the image",)),
        (np.s_[:], np.s_[100:], ("a part beyond the edge of the image",)),
    ],
)
def test_the_share_in_view_and_what_is_missing(slices, columns, missing):
    head = phantom()
    coverage, truth = estimate_and_truth(head.volume.geometry, intracranial(head.truth), slices, columns)
    assert coverage.share == pytest.approx(truth, abs=0.1 if missing else 0.03)
    assert coverage.missing == missing
    assert bool(coverage.text) == bool(missing)


def test_blank_slices_count_as_missing():
    head = phantom()
    brain = intracranial(head.truth)
    brain[12:16] = False
    assert estimate_and_truth(head.volume.geometry, brain)[0].missing == ("slices in between",)
    assert coverage_of(head.volume.geometry, np.zeros((28, 8, 1), np.uint8), 8).share == 0


@pytest.mark.parametrize("name", ["ge-tilted", "cq500-0"])
def test_real_heads(real_data, name):
    volume = read_scan(real_data / "ct" / name).volume
    brain = find_brain(volume, SILENT)
    assert estimate_and_truth(volume.geometry, brain)[0].share > 0.98
    coverage, truth = estimate_and_truth(volume.geometry, brain, np.r_[:8, 21:28])
    assert coverage.share == pytest.approx(truth, abs=0.05)
    assert coverage.text.startswith("A large part of the brain is missing")
