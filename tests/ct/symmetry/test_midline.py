from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.symmetry.midline import DrawnMidline, find_midline
from medclust_gui.ct.symmetry.search import Fit
from medclust_gui.ct.volume import Volume
from medclust_gui.jobs.errors import UserError
from tests.ct import variants
from tests.ct.heads import BASAL_GANGLIA, intracranial, phantom, slab, with_voxels

COVERAGES = {"whole": slice(None), "slab": slice(10, 14), "slice": slice(BASAL_GANGLIA, BASAL_GANGLIA + 1)}


def symmetric_head():
    """Exactly its own mirror image about the middle of the picture, so the true midline is known."""
    upright = variants.turned(phantom().volume, -midline_of(phantom().volume).turns[0])
    right = upright.voxels[..., : round(midline_of(upright).centres[BASAL_GANGLIA, 1])][..., -128:]
    right = np.pad(right, [(0, 0), (0, 0), (128 - right.shape[2], 0)], constant_values=-1000)
    return with_voxels(upright, np.concatenate([right, right[..., ::-1]], axis=2))


def midline_of(volume, *drawn):
    return find_midline(volume, find_brain(volume), drawn)


@pytest.fixture(scope="module")
def head():
    return symmetric_head()


def distance_to_line(midline, index, point):
    front, back = np.array(midline.ends(index))
    (down, across), (rows, columns) = back - front, point - front
    return abs(down * columns - across * rows) / np.hypot(down, across)


@pytest.mark.parametrize("coverage", COVERAGES)
@pytest.mark.parametrize("degrees", [-60, -15, 0, 37, 60])
def test_a_turned_head_gives_its_angle_and_its_sides(head, coverage, degrees):
    midline = midline_of(variants.turned(variants.part(head, COVERAGES[coverage]), degrees))
    assert midline.trusted
    assert midline.turns[0] == pytest.approx(degrees, abs=1.5)
    assert distance_to_line(midline, 0, (127.5, 127.5)) < 1.5
    # Where a point on the patient's left, towards the front, has been carried by the turn.
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    for across, side in ((15, "left"), (-15, "right")):
        assert midline.side((0, 127.5 - 60 * cos - across * sin, 127.5 + across * cos - 60 * sin)) == side


@pytest.mark.parametrize("degrees", [-30, 12, 55])
def test_a_rolled_head_gives_its_roll(head, degrees):
    midline = midline_of(variants.rolled(head, degrees))
    assert midline.trusted
    assert (midline.roll, midline.turns[0]) == pytest.approx((degrees, 0), abs=2)


@pytest.mark.parametrize("coverage", COVERAGES)
def test_a_head_partly_outside_the_picture(head, coverage):
    whole = variants.part(head, COVERAGES[coverage])
    shift = 70
    cut = with_voxels(whole, np.pad(whole.voxels[..., shift:], [(0, 0), (0, 0), (0, shift)], constant_values=-1000))
    assert find_brain(cut)[..., 0].any()
    midline = midline_of(cut)
    assert midline.trusted
    assert max(distance_to_line(midline, 0, (row, 127.5 - shift)) for row in (60, 200)) < 2.5


def test_oblong_pixels_do_not_bend_the_angle(head):
    turned = variants.turned(slab(head, BASAL_GANGLIA), 30)
    geometry = replace(turned.geometry, row_step=2 * turned.geometry.row_step)
    squat = replace(turned, voxels=turned.voxels[:, ::2].copy(), geometry=geometry)
    midline = midline_of(squat)
    assert midline.turns[0] == pytest.approx(30, abs=1.5)
    brain = find_brain(squat)[0]
    assert midline.mirror(brain.view(np.uint8), 0)[brain].mean() > 0.96


@pytest.mark.parametrize("coverage", COVERAGES)
def test_a_head_on_its_side_or_half_a_head_is_doubted(head, coverage):
    volume = variants.part(head, COVERAGES[coverage])
    assert "turned too far" in midline_of(variants.turned(volume, 90)).doubt
    half = find_brain(volume)
    half[..., :135] = False
    assert not find_midline(volume, half).trusted


def test_a_featureless_disc_or_no_brain_is_doubted():
    disc = np.hypot(*np.ogrid[-80:80, -80:80])[None] < 60
    volume = Volume(np.where(disc, 30, -1000).astype(np.int16), regular_geometry(1, 5, 1))
    assert "uncertain" in find_midline(volume, disc).doubt
    assert "Too little" in find_midline(volume, np.zeros_like(disc)).doubt


@given(st.floats(40, 215), st.floats(40, 215), st.booleans())
def test_a_drawn_line_wins_on_its_slice_from_either_end(front, back, backwards):
    head = phantom()
    volume, brain = slab(head.volume, BASAL_GANGLIA), intracranial(head.truth[BASAL_GANGLIA : BASAL_GANGLIA + 1])
    points = [(50.0, front), (200.0, back)]
    midline = find_midline(volume, brain, (DrawnMidline(0, *points[:: -1 if backwards else 1]),))
    assert midline.trusted
    assert max(distance_to_line(midline, 0, point) for point in points) < 1e-6
    assert (midline.side((0, 50, front + 1)), midline.side((0, 200, back - 1))) == ("left", "right")


def test_drawn_lines_blend_between_slices_and_give_the_roll(head):
    midline = midline_of(head, DrawnMidline(6, (50, 120), (200, 120)), DrawnMidline(18, (50, 132), (200, 132)))
    assert midline.centres[[0, 6, 12, 18, 24], 1] == pytest.approx([114, 120, 126, 132, 138])
    assert np.tan(np.radians(midline.roll)) == pytest.approx(head.geometry.pixel_mm[1] / 5)


def test_a_dot_is_no_midline(head):
    with pytest.raises(UserError, match="too short"):
        midline_of(slab(head, BASAL_GANGLIA), DrawnMidline(0, (100, 100), (102, 100)))


@pytest.mark.parametrize("degrees", [-20, 9])
def test_the_falx_gives_the_midline_where_no_plane_mirrors_the_brain(head, degrees, monkeypatch):
    monkeypatch.setattr("medclust_gui.ct.symmetry.midline.best_plane", lambda *_: Fit(degrees + 15, 6, 10, 0.9, 0.05))
    midline, wanted = midline_of(variants.turned(head, degrees)), abs(degrees)
    assert midline.trusted and abs(midline.turns[0]) == pytest.approx(wanted, abs=1.5) and abs(midline.roll) < 2
    assert distance_to_line(midline, BASAL_GANGLIA, np.array([127.5, 127.5])) < 1.5
