from copy import deepcopy
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.ct.analysis import analyse_head, asymmetry_of
from medclust_gui.ct.corrections import Corrections, Stroke
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.symmetry.midline import DrawnMidline
from medclust_gui.ct.tissue.names import suggest_names
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress
from tests.ct.heads import BASAL_GANGLIA, DEFAULTS, analyse, dice, label_map, phantom, slab, with_voxels


def test_items_account_for_every_voxel_at_its_true_size():
    volume = phantom("fresh").volume
    uneven = replace(volume, geometry=replace(volume.geometry, extents_mm=np.linspace(3, 8, 28)))
    analysis = analyse(uneven)
    values = analysis.space[:, 0]
    assert (np.diff(values) > 0).all()
    assert np.array_equal(values, values.round(1))
    for item in (0, len(values) // 2, len(values) - 1):
        true_ml = uneven.geometry.millilitres(analysis.codes == FIRST_FREE_LABEL + item)
        assert analysis.sizes[item] == pytest.approx(true_ml)
    assert analysis.codes.max() == FIRST_FREE_LABEL + len(values) - 1
    assert analysis.brain_mask()[analysis.codes >= FIRST_FREE_LABEL].all()


@pytest.mark.parametrize(("case", "sides"), [("fresh", ["left"]), ("chronic", ["right"]), ("healthy", [])])
def test_the_demo_cases_show_their_infarct(case, sides):
    analysis = analyse(phantom(case).volume)
    assert analysis.assessable
    assert [lesion.side for lesion in analysis.infarcts if lesion.strength >= 1] == sides
    assert analysis.blood == ()


def test_mirroring_the_scan_mirrors_the_tissues():
    volume = phantom().volume
    mirrored = label_map(analyse(with_voxels(volume, volume.voxels[..., ::-1])))
    assert np.mean(mirrored[..., ::-1] != label_map(analyse(volume))) < 1e-4


def test_only_what_a_change_touches_is_redone():
    volume, cache = phantom("fresh").volume, StageCache()
    first = analyse_head(volume, DEFAULTS, Corrections(), cache)
    assert analyse_head(volume, CtSettings(algorithm="hcm", clusters=6), Corrections(), cache) is first
    rougher = analyse_head(volume, CtSettings(strength=0.3), Corrections(), cache)
    assert rougher.midline is first.midline
    assert not np.array_equal(rougher.codes, first.codes)


def test_a_stored_analysis_gives_the_same_asymmetry():
    volume, cache = phantom("fresh").volume, StageCache()
    analysis = analyse_head(volume, DEFAULTS, Corrections(), cache)
    live = asymmetry_of(volume, analysis, DEFAULTS, cache).difference(BASAL_GANGLIA)
    reopened = asymmetry_of(volume, deepcopy(analysis), DEFAULTS, StageCache()).difference(BASAL_GANGLIA)
    assert np.array_equal(reopened, live)
    assert np.median(live[phantom("fresh").truth[BASAL_GANGLIA] == Label.INFARCT]) > 4


def test_strokes_apply_in_order_and_may_overhang():
    volume, square = slab(phantom().volume, BASAL_GANGLIA), np.ones((20, 20), bool)
    strokes = (
        Stroke(0, (100, 80), square, False),
        Stroke(0, (110, 80), square, True),
        Stroke(0, (-15, 250), square, True),
    )
    analysis, expected = analyse(volume, strokes=strokes), analyse(volume).brain_mask(0)
    expected[100:110, 80:100], expected[:5, 250:] = False, True
    assert np.array_equal(analysis.brain_mask(0), expected)
    assert (analysis.codes[0, 100:110, 80:100] == Label.OTHER).all()


def test_erasing_the_whole_brain_is_explained():
    with pytest.raises(UserError, match="erased"):
        analyse(slab(phantom().volume, 12), strokes=(Stroke(0, (0, 0), np.ones((256, 256), bool), False),))


def test_a_drawn_midline_is_used():
    line = DrawnMidline(0, (40, 120), (220, 120))
    front, back = analyse(slab(phantom().volume, BASAL_GANGLIA), midlines=(line,)).midline.ends(0)
    assert (front[1], back[1]) == pytest.approx((120, 120))


def test_no_side_is_claimed_without_an_orientation():
    assert analyse(replace(phantom("fresh").volume, sided=False)).infarcts[0].side == "unknown"


def as_picture(greys):
    return replace(with_voxels(slab(phantom().volume, 0), greys[None]), calibrated=False, sided=False)


@pytest.mark.parametrize(("low", "high"), [(0, 80), (-20, 120)])
def test_a_picture_of_a_head_is_segmented_in_grey_levels_and_pixels(low, high):
    head = phantom()
    greys = (head.volume.voxels[BASAL_GANGLIA].clip(low, high) - low) * (255 / (high - low))
    analysis = analyse(as_picture(greys))
    white = head.truth[BASAL_GANGLIA] == Label.WHITE_MATTER
    assert not analysis.assessable
    assert analysis.midline is None
    assert analysis.sizes.sum() == np.count_nonzero(analysis.codes >= FIRST_FREE_LABEL)
    assert greys[white].mean() < analysis.tissue_level < 1.2 * greys[white].mean()
    assert dice(label_map(analysis)[0] == Label.WHITE_MATTER, white) > 0.75


def test_any_other_picture_gets_no_tissue_names():
    analysis = analyse(as_picture(np.tile(np.arange(256), (256, 1))))
    assert np.array_equal(analysis.space[:, 0], np.arange(256))
    assert suggest_names(analysis, np.array([[40], [200]])) == ("Shade 1", "Shade 2")


@given(
    first=st.integers(0, 25),
    top=st.integers(0, 250),
    left=st.integers(0, 250),
    size=st.tuples(st.integers(1, 3), st.integers(1, 256), st.integers(1, 256)),
    pixel_mm=st.sampled_from([0.2, 0.9, 3.0]),
    calibrated=st.booleans(),
)
def test_any_fragment_of_a_scan_is_analysed_or_refused(first, top, left, size, pixel_mm, calibrated):
    volume = phantom("fresh").volume
    voxels = volume.voxels[first:, top:, left:][: size[0], : size[1], : size[2]]
    volume = replace(volume, geometry=regular_geometry(len(voxels), 5, pixel_mm), calibrated=calibrated)
    try:
        analysis = analyse(with_voxels(volume, voxels if calibrated else voxels.clip(0, 255)))
    except UserError as error:
        assert "brain" in str(error)
    else:
        assert analysis.codes.shape == voxels.shape
        assert np.isfinite(analysis.space).all()


def test_progress_only_rises_and_cancel_stops():
    volume, shares, stop = phantom("fresh").volume, [], Event()
    analyse_head(volume, DEFAULTS, Corrections(), StageCache(), Progress(lambda done, _: shares.append(done)))
    assert (np.diff(shares) > -1e-9).all()
    assert shares[-1] == pytest.approx(1)
    with pytest.raises(Cancelled):
        analyse_head(volume, DEFAULTS, Corrections(), StageCache(), Progress(lambda *_: stop.set(), stop))
