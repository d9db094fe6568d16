import numpy as np
import pytest

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.finder.evidence import gather_evidence
from medclust_gui.ct.finder.growth import grow_lesion
from medclust_gui.ct.finder.network import load_network
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE
from medclust_gui.formats.scans import read_scan
from tests.ct.finder.simulated_expert import marked, middle_of
from tests.ct.heads import analyse, ball, depth_mm, dice, intracranial, millimetres, painted, phantom, with_voxels
from tests.ct.variants import resliced


def bleeds(analysis):
    return [lesion for lesion in analysis.blood if lesion.strength >= 1]


def millilitres(lesion, volume, cut=OUTLINE):
    return volume.geometry.millilitres(lesion.grades >= cut, lesion.corner[0])


@pytest.mark.parametrize(("x_mm", "radius_mm", "side"), [(-27, 6, "right"), (30, 20, "left")])
def test_a_haematoma_is_found_measured_and_labelled(x_mm, radius_mm, side):
    volume = phantom().volume
    clot = ball(volume, x_mm, 0, radius_mm)
    analysis = analyse(painted(volume, clot, 62))
    (bleed,) = bleeds(analysis)
    true_ml = volume.geometry.millilitres(clot)
    assert bleed.side == side
    assert millilitres(bleed, volume) == pytest.approx(true_ml, rel=0.15, abs=0.2)
    assert millilitres(bleed, volume, SURE) <= true_ml <= millilitres(bleed, volume, POSSIBLE)
    assert np.mean(analysis.codes[clot] == Label.HYPERDENSE) > 0.95


@pytest.mark.parametrize("sides", [("right",), ("left", "right")])
def test_a_subdural_is_not_explained_away_as_the_skulls_brightness(sides):
    head = phantom()
    z, _, x = millimetres(head.volume)
    brain = intracranial(head.truth)
    layer = brain & (depth_mm(brain, head.volume) < 7) & (z > 0) & (z < 45) & ((x < -25) | (x > 25) & ("left" in sides))
    assert {bleed.side for bleed in bleeds(analyse(painted(head.volume, layer, 68)))} == set(sides)


@pytest.mark.parametrize("thickness_mm", [4, 10])
def test_a_subdural_is_one_bleed_of_the_right_size_up_under_the_vault(thickness_mm):
    head = phantom()
    z, _, x = millimetres(head.volume)
    brain = intracranial(head.truth)
    layer = brain & (depth_mm(brain, head.volume) < thickness_mm) & (z > 0) & (z < 60) & (x < -20)
    analysis = analyse(painted(head.volume, layer, 68))
    (bleed,) = bleeds(analysis)
    assert millilitres(bleed, head.volume) == pytest.approx(head.volume.geometry.millilitres(layer), rel=0.15)
    assert np.mean(analysis.codes[layer] >= FIRST_FREE_LABEL) < 0.1


def test_a_thick_slice_that_grazes_the_vault_is_not_blood(real_data):
    assert bleeds(analyse(resliced(read_scan(real_data / "ct/ge-tilted").volume, 10))) == []


def test_paired_and_midline_calcium_is_hyperdense_but_not_blood():
    volume = phantom().volume
    calcium = ball(volume, -20, -3, 5) | ball(volume, 20, 0, 5) | ball(volume, -2, 28, 5)
    analysis = analyse(painted(volume, calcium, 70))
    assert bleeds(analysis) == []
    assert np.mean(analysis.codes[calcium] == Label.HYPERDENSE) > 0.9


def test_dense_calcium_on_one_side_is_not_blood():
    volume = phantom().volume
    assert bleeds(analyse(painted(volume, ball(volume, 25, 0, 6), 250))) == []


def test_the_real_haematoma_is_on_the_right(real_data):
    volume = read_scan(real_data / "ct/cq500-1").volume
    largest = analyse(volume).blood[0]
    assert largest.side == "right"
    assert millilitres(largest, volume) > 40


@pytest.mark.parametrize("slip", [0, 9])
def test_the_rim_left_by_a_removed_skull_is_not_blood(real_data, slip):
    volume = read_scan(real_data / "ct/ge-tilted").volume
    brain = find_brain(volume)
    kept = brain | np.roll(brain, slip, axis=1) | np.roll(brain, slip, axis=2)
    assert bleeds(analyse(with_voxels(volume, np.where(kept, volume.voxels, 0)))) == []


def test_a_click_on_a_faint_clot_grows_blood():
    clot = ball(phantom().volume, 30, 0, 9)
    volume = painted(phantom().volume, clot, 54)
    analysis = analyse(volume)
    evidence = gather_evidence(volume, analysis.brain_mask(), analysis.midline, load_network())
    lesion, blood = grow_lesion(evidence, middle_of(clot))
    assert blood
    assert dice(marked(clot.shape, {lesion: OUTLINE}), clot) > 0.75


@pytest.mark.parametrize("x_mm", [-35, 60])
def test_the_streaks_of_metal_are_neither_blood_nor_infarct(x_mm):
    head = phantom()
    z, y, x = millimetres(head.volume)
    angle, away = np.arctan2(y - 20, x - x_mm), np.hypot(y - 20, x - x_mm)
    rays = (np.sin(9 * angle) + np.sin(23 * angle + 1)) * 500 / (away + 10) * (np.abs(z) < 8)
    analysis = analyse(with_voxels(head.volume, head.volume.voxels + rays + 3000 * ball(head.volume, x_mm, 20, 3)))
    assert [lesion for lesion in (*analysis.blood, *analysis.infarcts) if lesion.strength >= 1] == []


def test_an_epidural_under_the_vault_of_a_rolled_head_is_found(real_data):
    (bleed,) = bleeds(analyse(read_scan(real_data / "ct-heads/head073.nii.gz").volume))
    assert bleed.corner[0] <= 27 < bleed.corner[0] + len(bleed.grades)
