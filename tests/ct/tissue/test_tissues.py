from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.ct.labels import Label
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.tissue.names import suggest_names
from medclust_gui.formats.scans import read_scan
from tests.ct.heads import (
    BASAL_GANGLIA,
    analyse,
    depth_mm,
    dice,
    intracranial,
    label_map,
    millimetres,
    painted,
    phantom,
    with_voxels,
)


def tissues(volume):
    """The labels, whatever the finder makes of the scan."""
    return label_map(replace(analyse(volume), infarcts=()))


def assert_tissues_match(labels, head, where=True):
    for label in (Label.WHITE_MATTER, Label.GREY_MATTER):
        assert dice((labels == label) & where, (head.truth == label) & where) > 0.8
    wide_fluid = (depth_mm(head.truth == Label.CSF, head.volume) > 2) & where
    assert np.mean(labels[wide_fluid] == Label.CSF) > 0.9


@pytest.mark.parametrize("case", ["healthy", "fresh", "chronic"])
def test_labels_match_the_truth(case):
    head = phantom(case)
    labels = label_map(analyse(head.volume))
    assert_tissues_match(labels, head)
    assert dice(labels == Label.SKULL, head.truth == Label.SKULL) > 0.9
    assert dice(labels == Label.OTHER, head.truth == Label.OTHER) > 0.9
    assert np.mean(labels[head.truth == Label.GREY_MATTER] == Label.HYPERDENSE) < 0.001


def test_sulci_count_as_csf():
    head = phantom()
    found, true = label_map(analyse(head.volume)) == Label.CSF, head.truth == Label.CSF
    assert dice(found, true) > 0.6
    assert found.sum() == pytest.approx(true.sum(), rel=0.15)


def test_diseased_white_matter_is_not_csf():
    head = phantom()
    depth = depth_mm(head.truth == Label.WHITE_MATTER, head.volume)
    labels = label_map(analyse(with_voxels(head.volume, head.volume.voxels - 1.3 * depth.clip(max=9))))
    assert np.mean(labels[depth > 8] == Label.CSF) < 0.05


@pytest.mark.parametrize("offset_hu", [-8, 12])
def test_a_scanners_offset_changes_no_label(offset_hu):
    head = phantom()
    shifted = label_map(analyse(with_voxels(head.volume, head.volume.voxels + offset_hu)))
    assert np.mean((shifted == label_map(analyse(head.volume)))[intracranial(head.truth)]) > 0.98


def test_cupping_and_a_bright_vertex_do_not_turn_white_matter_grey():
    head = phantom()
    z, _, _ = millimetres(head.volume)
    shading = 14 * np.exp(-depth_mm(intracranial(head.truth), head.volume) / 7) + (z.clip(20) - 20) / 6
    assert_tissues_match(label_map(analyse(with_voxels(head.volume, head.volume.voxels + shading))), head)


def test_the_deep_nuclei_stay_grey_at_the_bottom_of_a_wide_cup():
    head = phantom()
    _, y, x = millimetres(head.volume)
    cup = -7 * np.exp(-((np.hypot(x, y) / 50) ** 2))
    labels = label_map(analyse(with_voxels(head.volume, head.volume.voxels + cup)))[BASAL_GANGLIA]
    nuclei = (head.truth[BASAL_GANGLIA] == Label.GREY_MATTER) & (np.hypot(x, y)[0] < 32)
    assert np.mean(labels[nuclei] == Label.GREY_MATTER) > 0.7


def test_dark_tissue_that_symmetry_cannot_find_steals_no_cluster():
    head = phantom()
    z, y, _ = millimetres(head.volume)
    front = (y < -25) & (z > -10)
    dark = painted(head.volume, front & np.isin(head.truth, [Label.WHITE_MATTER, Label.GREY_MATTER]), 18)
    assert_tissues_match(label_map(analyse(dark)), head, where=~front)


def test_without_denoising_the_labels_are_grainy_but_still_the_tissues():
    head = phantom()
    labels = label_map(analyse(head.volume, CtSettings(denoiser="none")))
    for label in (Label.WHITE_MATTER, Label.GREY_MATTER):
        assert dice(labels == label, head.truth == label) > 0.7


def test_a_head_rest_is_background():
    volume = phantom().volume
    _, y, x = millimetres(volume)
    shell = np.broadcast_to((abs(np.hypot(x, y) - 110) < 1.5) & (abs(x) > 50), volume.voxels.shape)
    assert (analyse(painted(volume, shell, 400)).codes[shell] == Label.BACKGROUND).all()


@pytest.mark.parametrize(
    ("centres", "names"),
    [
        ([31], "G"),
        ([8, 31], "CG"),
        ([34, 8, 26], "GCW"),
        ([8, 31, 35], "CWG"),
        ([4, 13, 21, 27, 33, 38], "CCWWGG"),
    ],
)
def test_any_number_of_clusters_is_named_and_none_as_infarct(centres, names):
    suggested = suggest_names(analyse(phantom("fresh", 7).volume), np.array(centres)[:, None])
    assert "".join(name[0] for name in suggested) == names


@pytest.mark.parametrize("clusters", [5, 6])
def test_the_whole_image_mode_finds_the_papers_regions(clusters):
    head, settings = phantom("fresh"), CtSettings(whole_image=True, clusters=clusters)
    analysis = analyse(head.volume, settings)
    labels = label_map(analysis, settings)
    assert not analysis.assessable
    for label in (Label.BACKGROUND, Label.SKULL, Label.WHITE_MATTER, Label.GREY_MATTER):
        assert np.bincount(labels[head.truth == label]).argmax() == label


@pytest.mark.parametrize("name", ["ge-tilted", "cq500-0", "cq500-295"])
def test_real_heads_have_plausible_volumes_and_no_blood(real_data, name):
    volume = read_scan(real_data / "ct" / name).volume
    analysis = analyse(volume)
    labels, total = label_map(analysis), volume.geometry.millilitres(analysis.brain_mask())
    share = {label: volume.geometry.millilitres(labels == label) / total for label in Label}
    assert 1000 < total < 1700
    assert 0.08 < share[Label.CSF] < 0.2
    assert 0.3 < share[Label.WHITE_MATTER] < 0.5
    assert 0.42 < share[Label.GREY_MATTER] < 0.6
    assert share[Label.HYPERDENSE] < 0.005
    assert analysis.marks == ()
    assert all(lesion.strength < 1 for lesion in analysis.blood)


def test_a_horn_with_bloody_fluid_is_not_white_matter():
    head = phantom("subtle")
    z, y, x = millimetres(head.volume)
    horn = (depth_mm(head.truth == Label.CSF, head.volume) > 2) & (x > -12) & (x < 0) & (abs(y + 25) < 10) & (z > 0)
    fluid = (head.truth == Label.CSF) & (x > -24) & (x < 1) & (abs(y + 25) < 25) & (z > -5) & (z < 30)
    clot = (np.hypot(x + 24, y - 15) < 12) & (z > 0) & (z < 25)
    labels = tissues(painted(painted(head.volume, fluid, 19), clot, 65))
    assert np.mean(labels[horn & fluid] == Label.CSF) > 0.9


@pytest.mark.parametrize("background", [0, -1000])
def test_what_skull_stripping_emptied_is_not_csf(background):
    head = phantom()
    _, y, x = millimetres(head.volume)
    emptied = ~intracranial(head.truth) | (np.hypot(x - 40, y - 10) < 6)
    labels = label_map(analyse(with_voxels(head.volume, np.where(emptied, background, head.volume.voxels))))
    assert (labels[emptied & (depth_mm(emptied, head.volume) > 1)] == Label.BACKGROUND).all()
    assert np.mean(labels[depth_mm(head.truth == Label.CSF, head.volume) > 2] == Label.CSF) > 0.9


@pytest.mark.parametrize("end", ["roof", "tip"])
def test_the_faint_end_of_a_ventricle_is_not_white_matter(end):
    head, level = phantom(), analyse(phantom().volume).tissue_level
    z, y, x = millimetres(head.volume)
    room, body = (abs(z - 25) < 8) & (np.hypot(x - 28, y) < 22), (abs(x - 28) < 4.5) & (y > 0) & (y < 16)
    faint = body & (z == 25) if end == "roof" else (z == 20) & (abs(x - 28) < 2.3) & (y > -14) & (y <= 0)
    hu = np.select([body & (z == 20), faint], [level - 25, level - 16], level - 5)
    labels = tissues(with_voxels(head.volume, np.where(room, hu, head.volume.voxels)))
    assert np.mean(labels[faint] == Label.CSF) > 0.75
    assert np.mean(labels[room & ~body & ~faint] == Label.CSF) < 0.02
