from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_closing

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.finder.evidence import gather_evidence
from medclust_gui.ct.finder.growth import grow_lesion
from medclust_gui.ct.finder.lesions import find_infarcts
from medclust_gui.ct.finder.network import load_network
from medclust_gui.ct.labels import Label
from medclust_gui.ct.lesion import OUTLINE, POSSIBLE, SURE
from medclust_gui.ct.reading.density import measure_density
from medclust_gui.ct.symmetry.asymmetry import measure_asymmetry
from medclust_gui.ct.symmetry.midline import find_midline
from tests.ct import variants
from tests.ct.finder.simulated_expert import findings_mask, marked, middle_of
from tests.ct.heads import (
    BASAL_GANGLIA,
    analyse,
    ball,
    dice,
    intracranial,
    painted,
    phantom,
    slab,
    with_voxels,
)


def evidence_in(volume):
    brain = find_brain(volume)
    return gather_evidence(volume, brain, find_midline(volume, brain), load_network())


def asymmetry_in(evidence):
    return measure_asymmetry(evidence.grid, evidence.brain, evidence.inside, evidence.excess)


@cache
def analysed(case):
    return analyse(phantom(case).volume)


def tissue_ball(x_mm, y_mm, radius_mm):
    head = phantom()
    return ball(head.volume, x_mm, y_mm, radius_mm) & np.isin(head.truth, [Label.WHITE_MATTER, Label.GREY_MATTER])


def changed(where, hu):
    return with_voxels(phantom().volume, phantom().volume.voxels + hu * where)


@pytest.mark.parametrize(("case", "side", "age"), [("fresh", "left", "recent"), ("chronic", "right", "old")])
def test_an_infarct_is_outlined_with_its_range_and_age(case, side, age):
    head, analysis = phantom(case), analysed(case)
    (lesion,) = (lesion for lesion in analysis.infarcts if lesion.strength >= 1)
    # The sulci within a cavity cannot be told from it.
    truth = binary_closing(head.truth == Label.INFARCT, np.ones((1, 5, 5)))
    lower, outline, upper = (marked(truth.shape, {lesion: cut}) for cut in (SURE, OUTLINE, POSSIBLE))
    assert dice(outline, truth) > 0.8
    assert 0.9 * lower.sum() < truth.sum() < upper.sum()
    assert not (marked(truth.shape, {lesion: 1}) & ~analysis.brain_mask()).any()
    assert (lesion.side, lesion.age) == (side, age)


def test_mirroring_the_scan_mirrors_the_finding():
    volume = phantom("fresh").volume
    mirrored = analyse(variants.mirrored(volume)).infarcts
    masks = [findings_mask(volume.voxels.shape, lesions) for lesions in (analysed("fresh").infarcts, mirrored)]
    assert mirrored[0].side == "right"
    assert dice(masks[0], masks[1][..., ::-1]) > 0.995


CHANGES = {
    "turned": (partial(variants.turned, degrees=15), 0.05),
    "turned far": (partial(variants.turned, degrees=-55), 0.05),
    "brighter": (partial(variants.brighter, hu=3), 0.02),
    "noisier": (partial(variants.noisier, hu=4), 0.1),
    "rolled": (partial(variants.rolled, degrees=30), 0.2),
    "thin": (partial(variants.resliced, step_mm=1), 0.1),
    "thick": (partial(variants.resliced, step_mm=10), 0.2),
    "stripped": (partial(variants.stripped, brain=intracranial(phantom("fresh").truth)), 0.1),
    "skull defect": (partial(variants.with_skull_defect, brain=intracranial(phantom("fresh").truth)), 0.1),
}


@pytest.mark.parametrize("name", CHANGES)
def test_how_the_head_was_scanned_changes_little(name):
    change, tolerance = CHANGES[name]
    ((_, millilitres),) = variants.findings(analysed("fresh"))
    found = variants.findings(analyse(change(phantom("fresh").volume)))
    assert found == [("left", pytest.approx(millilitres, rel=tolerance))]
    assert variants.findings(analyse(change(phantom().volume))) == []


def test_a_wide_ventricle_is_no_infarct():
    plain = analysed("healthy")
    volume = variants.with_wider_ventricle(phantom().volume, plain.brain_mask(), plain.midline, 5)
    assert np.count_nonzero(volume.voxels < phantom().volume.voxels - 15) > 1000
    assert variants.findings(analyse(volume)) == []


@pytest.mark.parametrize("hu", [8, 15, 40])
@pytest.mark.parametrize("slices", [slice(None), slice(BASAL_GANGLIA, BASAL_GANGLIA + 1)])
def test_a_bright_mirror_side_makes_no_finding(hu, slices):
    volume = variants.part(changed(tissue_ball(38, 10, 22), hu), slices)
    assert [lesion for lesion in find_infarcts(evidence_in(volume)) if lesion.strength >= 1] == []


def test_the_rim_of_a_bleed_is_no_infarct_but_a_distant_one_is():
    rim, distant = tissue_ball(36, -10, 25), tissue_ball(-30, 35, 16)
    volume = painted(changed(rim | distant, -11), ball(phantom().volume, 36, -10, 16), 70)
    assert [side for side, _ in variants.findings(analyse(volume))] == ["right"]


def test_findings_are_ranked_and_share_no_voxel():
    volume = changed(tissue_ball(38, -22, 20) | tissue_ball(-30, 35, 16), -12)
    lesions = find_infarcts(evidence_in(volume))
    strengths = [lesion.strength for lesion in lesions]
    assert strengths == sorted(strengths, reverse=True)
    masks = [marked(volume.voxels.shape, {lesion: OUTLINE}) for lesion in lesions if lesion.strength >= 1]
    assert (len(masks), np.sum(masks, axis=0).max()) == (2, 1)


@pytest.mark.parametrize("index", range(BASAL_GANGLIA - 1, BASAL_GANGLIA + 2))
def test_a_wide_faint_loss_is_found(index):
    where = tissue_ball(45, -15, 42) & ~tissue_ball(-50, 0, 55)
    lesion = find_infarcts(evidence_in(slab(changed(where, -4), index)))[0]
    assert (lesion.side, lesion.strength >= 1) == ("left", True)


def test_a_lacune_beside_the_ventricles_is_found():
    where = tissue_ball(-22, -5, 5)
    volume = slab(changed(where, -14), BASAL_GANGLIA)
    assert dice(findings_mask(volume.voxels.shape, find_infarcts(evidence_in(volume)))[0], where[BASAL_GANGLIA]) > 0.6


@pytest.mark.parametrize(("turn", "finding"), [(10, True), (60, False)])
def test_a_doubted_midline_leaves_a_clear_finding_only_if_the_sides_cannot_be_swapped(turn, finding):
    evidence = evidence_in(phantom("fresh").volume)
    doubted = replace(evidence.midline, turns=np.full(28, turn), doubt="Uncertain.")
    lesions = find_infarcts(replace(evidence, midline=doubted))
    assert (lesions[0].side, lesions[0].strength >= 1) == ("left", finding)


def test_the_difference_map_and_the_densities_show_the_loss():
    where = tissue_ball(38, 10, 18)
    volume = changed(where, -12)
    evidence, core = evidence_in(volume), tissue_ball(38, 10, 12)
    difference = asymmetry_in(evidence).difference(BASAL_GANGLIA)
    assert np.median(difference[core[BASAL_GANGLIA]]) == pytest.approx(12, abs=2)
    assert np.median(evidence.midline.mirror(difference, BASAL_GANGLIA)[core[BASAL_GANGLIA]]) < -9
    assert not difference[~evidence.brain[BASAL_GANGLIA]].any()
    measure = partial(measure_density, volume, evidence.brain, evidence.midline, (0, 0, 0))
    assert measure(where).mean_hu == pytest.approx(volume.voxels[where].mean())
    assert measure(where).mirror_hu == pytest.approx(phantom().volume.voxels[where].mean(), abs=2)
    assert measure(np.zeros_like(where)) is None


def test_the_mirror_density_of_a_rolled_head_is_read_at_the_same_level():
    volume = variants.rolled(changed(tissue_ball(40, 10, 14) | tissue_ball(-40, 14, 22), -15), 30)
    mask = variants.rolled(with_voxels(phantom().volume, 100 * tissue_ball(40, 10, 10)), 30).voxels > 50
    brain = find_brain(volume)
    density = measure_density(volume, brain, find_midline(volume, brain), (0, 0, 0), mask)
    assert density.mirror_hu == pytest.approx(density.mean_hu, abs=3)


@pytest.mark.parametrize(("both_sides", "hu"), [(False, -5), (True, -14)])
def test_a_click_grows_a_lesion_that_symmetry_shows_poorly(both_sides, hu):
    where = tissue_ball(36, 25, 15)
    evidence = evidence_in(changed(where | tissue_ball(-33, 30, 19) & both_sides, hu))
    lesion, blood = grow_lesion(evidence, middle_of(where))
    assert (lesion.side, blood) == ("left", False)
    assert dice(marked(where.shape, {lesion: OUTLINE}), where) > 0.65


@cache
def healthy_evidence():
    return evidence_in(phantom().volume)


@settings(max_examples=60)
@given(st.integers(0, 27), st.integers(30, 225), st.integers(45, 210))
def test_a_click_in_the_brain_always_gives_something_to_slide(index, row, column):
    evidence, voxel = healthy_evidence(), (index, row, column)
    grown = grow_lesion(evidence, voxel)
    assert (grown is not None) == evidence.brain[voxel]
    if grown:
        lesion = grown.lesion
        assert marked(evidence.brain.shape, {lesion: OUTLINE})[voxel]
        assert (lesion.grades >= SURE).sum() < (lesion.grades >= OUTLINE).sum() < (lesion.grades >= 1).sum()


@given(st.integers(0, 27), st.integers(1, 9), st.integers(0, 250), st.integers(0, 250), st.integers(0, 90))
def test_any_hand_painted_mask_is_compared_without_fault(first, count, top, left, size):
    volume = phantom("fresh").volume
    brain = np.zeros(volume.voxels.shape, bool)
    brain[first : first + count : 2, top : top + size, left : left + size] = True
    with np.errstate(divide="raise", invalid="raise"):
        evidence = gather_evidence(volume, brain, find_midline(volume, brain), load_network())
        lesions = find_infarcts(evidence)
    assert np.isfinite(asymmetry_in(evidence).difference(first)).all()
    assert not (marked(brain.shape, dict.fromkeys(lesions, 1)) & ~brain).any()


def test_a_large_infarct_that_has_bled_is_still_a_finding():
    head = phantom("fresh")
    index, row, column = middle_of(head.truth == Label.INFARCT)
    clot = np.zeros(head.truth.shape, bool)
    clot[index, row - 6 : row + 6, column - 6 : column + 6] = True
    analysis = analyse(painted(head.volume, clot, 70))
    assert [side for side, _ in variants.findings(analysis)] == ["left"]


def test_an_old_infarct_has_no_hole_where_it_narrows():
    truth = phantom("chronic").truth == Label.INFARCT
    found = findings_mask(truth.shape, analysed("chronic").infarcts)
    assert min(found[index][plane].mean() for index, plane in enumerate(truth) if plane.sum() > 300) > 0.85


@pytest.mark.parametrize("under_an_infarct", [False, True])
def test_what_shows_on_one_slab_of_a_scan_is_no_finding(under_an_infarct):
    evidence = healthy_evidence()
    logits, (row, column) = np.full_like(evidence.excess, -12), np.array(evidence.grid.shape) // 2
    logits[11, row - 40 : row + 40, column + 15 : column + 25] = 8
    if under_an_infarct:
        logits[11:15, row - 8 : row + 8, column + 12 : column + 28] = 8
    lesion = find_infarcts(replace(evidence, infarct=replace(evidence.infarct, logits=logits)))[0]
    assert (lesion.strength >= 1) == under_an_infarct
    if under_an_infarct:
        sections = (lesion.grades >= OUTLINE).sum(axis=(1, 2))
        assert sections.max() < 2 * np.median(sections[sections > 0])
