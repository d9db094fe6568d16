from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.ct.brain.content import holds_brain
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import Label
from medclust_gui.ct.settings import CtSettings
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.errors import UserError
from tests.ct.heads import (
    BASAL_GANGLIA,
    analyse,
    ball,
    dice,
    intracranial,
    label_map,
    millimetres,
    painted,
    phantom,
    slab,
    with_voxels,
)
from tests.ct.variants import noisier


def magnetic_resonance(brightest):
    """A T1 look: bright white matter and scalp, dark bone, and noise that is never negative."""
    truth = phantom().truth
    signal = np.array([0, 0.08, 0.15, 0.7, 0.45, 0, 0.1, 1.0])[truth] * brightest
    return np.abs(signal + np.random.default_rng(0).normal(0, 0.03 * brightest, truth.shape))


@pytest.mark.parametrize(
    "convert",
    [
        lambda hu: hu + 1024,
        lambda hu: hu.clip(0, 80) * (255 / 80),
        lambda hu: (hu.clip(-1000, 1000) + 1000) / 2000,
        lambda _: magnetic_resonance(255),
        lambda _: magnetic_resonance(1500),
        np.zeros_like,
    ],
    ids=["no intercept", "8-bit window", "0 to 1", "8-bit MRI", "MRI", "blank"],
)
def test_values_that_cannot_be_hu_are_refused(convert):
    volume = phantom().volume
    with pytest.raises(UserError, match="cannot be Hounsfield units"):
        analyse(with_voxels(volume, convert(volume.voxels)))


def test_hu_cut_off_at_zero_are_still_hu():
    volume = slab(phantom().volume, BASAL_GANGLIA)
    clipped = analyse(with_voxels(volume, volume.voxels.clip(0, 255)))
    assert clipped.sizes.sum() == pytest.approx(analyse(volume).sizes.sum(), rel=0.01)


@pytest.mark.parametrize("window", [(0, 80), (-15, 100)])
def test_a_brain_window_does_not_turn_the_skull_into_blood(window):
    head = phantom("fresh")
    analysis = analyse(with_voxels(head.volume, head.volume.voxels.clip(*window)))
    assert dice(analysis.brain_mask(), intracranial(head.truth)) > 0.97
    assert analysis.blood == ()
    assert analysis.infarcts[0].side == "left"


@pytest.mark.parametrize(("name", "index"), [("ge-tilted", 1), ("ge-tilted", 27), ("cq500-0", 3), ("cq500-295", 4)])
def test_a_slice_above_or_below_the_brain_is_not_assessable_and_gets_no_brain_tissue(real_data, name, index):
    analysis = analyse(slab(read_scan(real_data / "ct" / name).volume, index))
    assert not analysis.assessable
    assert set(np.unique(label_map(analysis))) == {Label.BACKGROUND, Label.SKULL, Label.OTHER}


def test_a_few_slices_of_a_head_may_miss_the_brain_but_those_of_a_trunk_are_refused():
    head = phantom()
    analysis = analyse(slab(painted(head.volume, intracranial(head.truth), 500), 24, 2))
    assert "no brain" in analysis.not_assessable_because
    assert not intracranial(label_map(analysis)).any()
    trunk = slab(abdomen(), BASAL_GANGLIA)
    with pytest.raises(UserError, match="No brain was found"):
        analyse(replace(trunk, geometry=regular_geometry(1, 5, 1.5)))


@pytest.mark.parametrize("pixel_mm", [1.1, 1.3])
def test_a_lone_slice_of_a_slim_trunk_is_no_brain_but_that_of_an_enlarged_head_is(pixel_mm):
    geometry = regular_geometry(1, 5, pixel_mm)
    trunk, head = (replace(slab(volume, BASAL_GANGLIA), geometry=geometry) for volume in (abdomen(), phantom().volume))
    assert not holds_brain(trunk, find_brain(trunk))
    assert holds_brain(head, find_brain(head))


@pytest.mark.parametrize("side", [1, 60])
def test_brain_can_be_painted_into_a_slice_where_none_was_found(side):
    head = phantom()
    volume = slab(painted(head.volume, intracranial(head.truth) & ~ball(head.volume, 0, 0, 12), 500), BASAL_GANGLIA)
    assert not analyse(volume).brain_mask().any()
    stroke = Stroke(0, (100, 100), np.ones((side, side), bool), inside=True)
    assert analyse(volume, strokes=(stroke,)).brain_mask().sum() == side**2


def abdomen():
    volume = phantom().volume
    z, y, x = millimetres(volume)
    trunk, spine = np.hypot(x / 110, y / 85) + 0 * z, np.hypot(x, y - 45)
    ribs = (abs(trunk - 0.8) < 0.04) & (np.sin(12 * np.arctan2(y, x)) > 0.3)
    hu = np.select([spine < 9, (spine < 22) | ribs, trunk < 0.88, trunk < 1], [25, 400, 45, -90], -1000)
    return painted(volume, True, hu)


@pytest.mark.parametrize(
    "make",
    [
        abdomen,
        lambda: painted(phantom().volume, intracranial(phantom().truth), -1000),
        lambda: painted(phantom().volume, intracranial(phantom().truth), 0),
        lambda: painted(phantom().volume, True, -1000),
    ],
    ids=["abdomen", "empty skull", "skull full of water", "air"],
)
def test_a_scan_without_a_brain_is_refused(make):
    with pytest.raises(UserError, match="No brain was found"):
        analyse(make())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("philips-phantom", "No brain"),
        ("template/scct.nii", "Hounsfield"),
        ("template/scct_stripped.nii", "Hounsfield"),
    ],
)
def test_real_scans_that_are_no_head_ct_are_refused(real_data, name, cause):
    volume = read_scan(real_data / "ct" / name).volume
    with pytest.raises(UserError, match=cause):
        analyse(volume)


def with_vessels(volume):
    places = np.random.default_rng(0).uniform(-45, 45, (8, 2))
    vessels = np.any([ball(volume, x, y, 1.5)[BASAL_GANGLIA] for x, y in places], axis=0)
    return painted(volume, vessels & (phantom("fresh").truth != Label.SKULL), 220)


@pytest.mark.parametrize(
    ("alter", "mark"),
    [
        (lambda volume: replace(volume, contrast=True), "contrast"),
        (lambda volume: replace(volume, bone_kernel=True), "bone kernel"),
        (with_vessels, "contrast"),
        (lambda volume: noisier(volume, 30), "bone kernel"),
    ],
)
def test_contrast_and_bone_kernel_give_no_findings_unless_the_user_insists(alter, mark):
    volume = alter(phantom("fresh").volume)
    cautious, forced = analyse(volume), analyse(volume, CtSettings(force_findings=True))
    assert cautious.marks == forced.marks == (mark, "synthetic")
    assert mark in cautious.not_assessable_because.lower()
    assert cautious.infarcts == cautious.blood == ()
    assert forced.assessable
    assert forced.infarcts[0].side == "left"


@pytest.mark.parametrize(("step_mm", "noise_hu"), [(5, 11), (0.5, 20)])
def test_the_noise_of_a_soft_kernel_is_no_bone_kernel(step_mm, noise_hu):
    volume = noisier(phantom().volume, noise_hu)
    assert analyse(replace(volume, geometry=regular_geometry(28, step_mm, 0.9))).marks == ("synthetic",)


def test_a_large_dense_bleed_is_no_contrast():
    volume = phantom().volume
    analysis = analyse(noisier(painted(volume, ball(volume, 25, 0, 33), 85), 6))
    assert analysis.marks == ("synthetic",)
    assert analysis.blood[0].side == "left"


def test_metal_is_mentioned():
    volume = phantom().volume
    assert "Metal lies in 1 of the slices" in analyse(painted(volume, ball(volume, 10, 0, 3), 3071)).notes[0]
