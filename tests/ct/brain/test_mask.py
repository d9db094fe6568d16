from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import Label
from medclust_gui.formats.scans import read_scan
from tests.ct.heads import depth_mm, dice, intracranial, millimetres, painted, phantom, slab, with_voxels


@pytest.mark.parametrize("slices", [14, 28, 70])
def test_the_mask_is_the_intracranial_space_at_any_thickness(slices):
    head = phantom("fresh", slices)
    brain = find_brain(head.volume)
    assert dice(brain, intracranial(head.truth)) > 0.98
    assert not (brain & (head.truth == Label.OTHER)).any()


@pytest.mark.parametrize("index", range(1, 27, 2))
def test_a_single_slice_at_any_level(index):
    head = phantom()
    assert dice(find_brain(slab(head.volume, index))[0], intracranial(head.truth[index])) > 0.93


@given(index=st.integers(2, 22), left=st.integers(0, 70), right=st.integers(190, 256), pixel_mm=st.floats(0.3, 1.2))
def test_mirroring_the_scan_mirrors_the_mask_exactly(index, left, right, pixel_mm):
    voxels = phantom().volume.voxels[index : index + 2, :, left:right]
    volume = replace(phantom().volume, geometry=regular_geometry(2, 5, pixel_mm))
    brain = find_brain(with_voxels(volume, voxels))
    assert brain.any()
    assert np.array_equal(find_brain(with_voxels(volume, voxels[..., ::-1])), brain[..., ::-1])


@pytest.mark.parametrize(("degrees", "shift"), [(60, 0), (-35, 70)])
def test_a_head_that_is_rolled_or_partly_out_of_view(degrees, shift):
    head = phantom()
    matrix = cv2.getRotationMatrix2D((128, 128), degrees, 1) + np.array([[0, 0, shift], [0, 0, 0]])
    voxels = np.stack([cv2.warpAffine(plane, matrix, (256, 256), borderValue=-1000) for plane in head.volume.voxels])
    truth = np.stack([cv2.warpAffine(plane, matrix, (256, 256), flags=cv2.INTER_NEAREST) for plane in head.truth])
    assert dice(find_brain(with_voxels(head.volume, voxels)), intracranial(truth)) > 0.97


@pytest.mark.parametrize("round_field", [False, True])
def test_a_field_of_view_that_lies_within_the_skull(round_field):
    head, box = phantom(), np.s_[:, 58:198, 58:198]
    _, y, x = millimetres(head.volume)
    seen = np.hypot(x, y) < (63 if round_field else 200)
    brain = find_brain(with_voxels(head.volume, np.where(seen, head.volume.voxels, -1000)[box]))
    assert dice(brain, (intracranial(head.truth) & seen)[box]) > 0.98


def test_the_brain_goes_on_beyond_slices_that_metal_has_spoilt():
    head = phantom()
    z, y, x = millimetres(head.volume)
    spoilt = (z >= -15) & (z < -5)
    streaked = with_voxels(head.volume, head.volume.voxels + spoilt * 400 * np.sin(40 * np.arctan2(y, x)))
    assert dice(find_brain(streaked) & ~spoilt, intracranial(head.truth) & ~spoilt) > 0.98


def test_air_in_the_skull_does_not_cost_the_brain_beneath_it():
    head = phantom()
    _, y, _ = millimetres(head.volume)
    brain = intracranial(head.truth)
    air = brain & (depth_mm(brain, head.volume) < 9) & (y < 40)
    assert dice(find_brain(slab(painted(head.volume, air, -1000), 18))[0], (brain & ~air)[18]) > 0.97


def test_an_infants_thin_skull_with_open_sutures():
    head = phantom()
    _, y, x = millimetres(head.volume)
    brain = intracranial(head.truth)
    beyond, sutures = depth_mm(~brain, head.volume), (abs(x) < 12) & (y < 0) | (abs(abs(y) - 35) < 3)
    layers = [brain, (beyond < 2) & ~sutures, beyond < 3, beyond < 5, beyond < 6]
    hu = np.select(layers, [head.volume.voxels - 8, 400, 40, -60, 45], -1000)
    assert dice(find_brain(with_voxels(head.volume, hu)), brain) > 0.97


def test_a_craniectomy_neither_loses_the_brain_nor_takes_the_whole_scalp():
    head = phantom()
    z, _, x = millimetres(head.volume)
    flap = (depth_mm(~intracranial(head.truth), head.volume) < 8) & (head.volume.voxels > 70) & (x > 25) & (z > -15)
    brain = find_brain(painted(head.volume, flap, 35))
    assert brain[intracranial(head.truth)].mean() > 0.97
    assert not (brain & (head.truth == Label.OTHER) & (x < 10)).any()


@pytest.mark.parametrize("background", [0, -1000])
def test_a_stripped_scan_keeps_its_mask(background):
    head = phantom()
    brain = find_brain(head.volume)
    assert dice(find_brain(with_voxels(head.volume, np.where(brain, head.volume.voxels, background))), brain) > 0.999


def test_a_scan_stripped_with_a_rim_of_skull_left_on():
    head = phantom()
    brain = intracranial(head.truth)
    rimmed = np.where(depth_mm(~brain, head.volume) < 3, head.volume.voxels, 0)
    assert dice(find_brain(with_voxels(head.volume, rimmed)), brain) > 0.98


@pytest.mark.parametrize(("low", "high"), [(-10, 90), (0, 255)])
def test_a_slice_that_was_saved_through_a_window(low, high):
    head = phantom("chronic")
    for index in (4, 12, 22):
        volume = slab(head.volume, index)
        voxels = np.where(volume.voxels >= high, 1000, np.maximum(volume.voxels, low))
        assert dice(find_brain(with_voxels(volume, voxels))[0], intracranial(head.truth[index])) > 0.95


def test_real_neck_muscle_is_not_taken_for_a_brain_without_its_skull(real_data):
    neck = slab(read_scan(real_data / "ct/cq500-0").volume, 2)
    assert find_brain(neck).sum() * np.prod(neck.geometry.pixel_mm) < 800


def dorsum_and_plate(slices_above):
    head = phantom()
    _, y, x = millimetres(head.volume)
    plate = ((abs(x) < 8) & (abs(y + 14) < 2))[0]
    floor = int(np.argmax(intracranial(head.truth)[:, plate].all(axis=1)))
    dorsum, above = np.zeros((2, *head.truth.shape), bool)
    dorsum[: floor + 2, plate], above[floor + 1 + slices_above, plate] = True, True
    return head, dorsum, above


def test_the_dorsum_sellae_is_skull_but_free_calcium_is_not():
    head, dorsum, calcium = dorsum_and_plate(slices_above=4)
    brain = find_brain(painted(head.volume, dorsum | calcium, 400))
    assert not brain[dorsum].any()
    assert brain[calcium].all()


@pytest.mark.parametrize(("hu", "is_skull"), [(92, True), (68, False)])
def test_the_thinly_cut_top_of_the_dorsum_is_skull_but_a_clot_on_it_is_not(hu, is_skull):
    head, dorsum, top = dorsum_and_plate(slices_above=1)
    brain = find_brain(painted(painted(head.volume, dorsum, 400), top, hu))
    assert brain[top].mean() == (0 if is_skull else 1)
