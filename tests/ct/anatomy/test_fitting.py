from dataclasses import replace

import cv2
import numpy as np
import pytest

from medclust_gui import open_study
from medclust_gui.ct.anatomy import structures
from medclust_gui.ct.anatomy.compartments import Compartment, sort_blood
from medclust_gui.ct.anatomy.fitted import cells_of
from medclust_gui.ct.anatomy.fitting import NoAnatomyError, fit_anatomy
from medclust_gui.ct.anatomy.names import RIGHT, Lobe, Region, Territory, on_side
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import Label
from medclust_gui.ct.lesion import OUTLINE
from medclust_gui.ct.symmetry.midline import DrawnMidline
from tests.ct import variants
from tests.ct.anatomy.fitted_heads import anatomy_of, drawn, fit, on_voxels
from tests.ct.heads import dice, intracranial, millimetres, painted, phantom, with_voxels


def regions_of(anatomy, shape=(28, 256, 256)):
    return on_voxels(anatomy, anatomy.regions, shape)


def mean_dice(first, second):
    return np.mean([dice(first == value, second == value) for value in range(1, 21)])


@pytest.mark.parametrize("side", ["left", "right"])
def test_structures_are_found_where_they_were_drawn(side):
    anatomy = anatomy_of()
    lobes = on_voxels(anatomy, anatomy.lobes)
    assert dice(regions_of(anatomy) == on_side(Region.L, side), drawn(structures.LENTIFORM, side=side)) > 0.65
    assert dice(lobes == on_side(Lobe.THALAMUS, side), drawn(structures.THALAMUS, side=side)) > 0.7
    territories = on_voxels(anatomy, anatomy.territories)[drawn(structures.CEREBELLAR_WHITE, side=side)]
    assert np.mean(territories == on_side(Territory.VERTEBROBASILAR, side)) > 0.9


@pytest.mark.parametrize("case", ["healthy", "chronic"])
def test_the_caudate_lies_in_grey_matter_however_wide_the_ventricles(case):
    head = phantom(case)
    caudate = regions_of(anatomy_of(case)) % RIGHT == Region.C
    assert head.volume.geometry.millilitres(caudate) > 2.5
    assert np.mean(head.truth[caudate] == Label.GREY_MATTER) > 0.5
    assert np.mean(head.volume.voxels[caudate] < 12) < 0.01


def test_the_ventricles_volume():
    head, parts = phantom(), (*structures.LATERAL_VENTRICLE, structures.THIRD_VENTRICLE, structures.FOURTH_VENTRICLE)
    room = drawn(*(part.grown(2) for part in parts)) | drawn(*(part.grown(2) for part in parts), side="right")
    true_ml = head.volume.geometry.millilitres(room & (head.truth == Label.CSF))
    assert anatomy_of().ventricles_ml == pytest.approx(true_ml, rel=0.2)
    assert anatomy_of("chronic").ventricles_ml > 1.4 * true_ml


def test_the_ventricles_hold_the_clot_that_distends_them(real_data):
    study = open_study(real_data / "ct" / "cq500-1").analysed()
    analysis = study.run.prepared
    blood = [each for each in analysis.blood if each.strength >= 1]
    anatomy = fit_anatomy(study.source.volume, analysis.brain_mask(), analysis.midline, blood=blood)
    cells = cells_of(anatomy.grid, blood[0].grades >= OUTLINE, blood[0].corner)
    clot_ml = anatomy.millilitres(sort_blood(anatomy, cells), cells)[Compartment.VENTRICULAR]
    assert anatomy.ventricles_ml > clot_ml + 5 > 25  # both frontal horns still hold fluid


def test_a_mirrored_scan_gives_the_mirrored_anatomy():
    anatomy, mirror = anatomy_of("fresh"), fit(variants.mirrored(phantom("fresh").volume))
    back = regions_of(mirror)[..., ::-1]
    assert mean_dice(np.where(back > RIGHT, back - RIGHT, (back + RIGHT) * (back > 0)), regions_of(anatomy)) > 0.99
    assert (anatomy.shift.towards, mirror.shift.towards) == ("right", "left")
    assert mirror.shift.mm == pytest.approx(anatomy.shift.mm, abs=0.3)


def test_a_turned_head_has_its_regions_turned():
    back = cv2.getRotationMatrix2D((127.5, 127.5), -25, 1)
    found = regions_of(fit(variants.turned(phantom().volume, 25)))
    found = np.stack([cv2.warpAffine(plane, back, (256, 256), flags=cv2.INTER_NEAREST) for plane in found])
    assert mean_dice(found, regions_of(anatomy_of())) > 0.85


def test_a_childs_head_has_the_same_regions_smaller():
    volume = phantom().volume
    child = fit(replace(volume, geometry=regular_geometry(28, 3.75, 0.75 * volume.geometry.pixel_mm[0])))
    assert mean_dice(regions_of(child), regions_of(anatomy_of())) > 0.8


@pytest.mark.parametrize("degrees", [-20, 15])
def test_a_nodding_head_has_its_regions_in_the_same_tissue(degrees):
    volume = phantom().volume
    slope = np.tan(np.radians(degrees))
    _, y, _ = millimetres(volume)
    # Slices that are sheared like this are those of a tilted gantry.
    source = np.rint(np.arange(28)[:, None] + slope * y[0, :, 0] / 5).astype(int).clip(0, 27)
    geometry = regular_geometry(28, 5 * np.cos(np.radians(degrees)), volume.geometry.pixel_mm[0])
    row_step = geometry.row_step / np.cos(np.radians(degrees))
    origins = geometry.origins + np.outer(np.arange(28), [0, 5 * np.sin(np.radians(degrees)), 0])
    geometry = replace(geometry, origins=origins, row_step=row_step)
    found = regions_of(fit(replace(volume, voxels=volume.voxels[source, np.arange(256)], geometry=geometry)))
    assert mean_dice(found, regions_of(anatomy_of())[source, np.arange(256)]) > 0.7


def pushed(volume, shift_mm):
    """The middle of the brain moved to the patient's left, within a skull that stays."""
    z, y, x = millimetres(volume)
    move = shift_mm * np.exp(-((np.maximum(np.hypot(x, y + 15) - 20, 0) / 14) ** 2) - (np.maximum(z - 25, 0) / 15) ** 2)
    rows, columns = np.indices((256, 256), np.float32)
    moves = (move * intracranial(phantom().truth) / volume.geometry.pixel_mm[0]).astype(np.float32)
    planes = [
        cv2.remap(plane, columns - by, rows, cv2.INTER_LINEAR) for plane, by in zip(volume.voxels, moves, strict=True)
    ]
    return with_voxels(volume, np.stack(planes))


@pytest.mark.parametrize("shift_mm", [0, 4, -8, 13])
def test_the_shift_is_measured_from_the_skull_not_from_the_displaced_brain(shift_mm):
    shift = fit(pushed(phantom().volume, shift_mm)).shift
    assert shift.mm * (1 if shift.towards == "left" else -1) == pytest.approx(shift_mm, abs=1.5)
    assert np.hypot(*np.subtract(shift.end, shift.start)) * 230 / 256 == pytest.approx(shift.mm, abs=0.01)


def test_the_shift_follows_a_drawn_midline():
    anatomy = anatomy_of()
    front, back = np.array(anatomy.midline.ends(anatomy.shift.index)) + np.array([0, 5 * 256 / 230])
    shift = fit(phantom().volume, (DrawnMidline(anatomy.shift.index, tuple(front), tuple(back)),)).shift
    assert (shift.mm, shift.towards) == (pytest.approx(5, abs=1.2), "right")


def test_no_shift_is_proposed_without_ventricles():
    head = phantom()
    _, y, x = millimetres(head.volume)
    assert fit(painted(head.volume, (head.truth == Label.CSF) & (abs(x) < 22) & (abs(y + 20) < 30), 29)).shift is None


def test_a_scan_that_stops_at_the_basal_ganglia_does_not_cover_the_regions():
    assert anatomy_of().covers_regions
    assert not fit(variants.part(phantom().volume, slice(16))).covers_regions


@pytest.mark.parametrize(
    ("spoilt", "reason"),
    [
        (lambda volume: variants.part(volume, slice(10, 16)), "Too little"),
        (lambda volume: replace(volume, sided=False), "which side"),
        (lambda volume: painted(volume, intracranial(phantom().truth), 32), "does not fit"),
        (lambda volume: with_voxels(volume, volume.voxels[:, ::-1]), "does not fit"),
    ],
)
def test_nothing_is_laid_on_a_scan_that_it_would_not_fit(spoilt, reason):
    with pytest.raises(NoAnatomyError, match=reason):
        fit(spoilt(phantom().volume))
