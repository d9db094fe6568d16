import csv
import json
from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest

from medclust_gui import export_study, open_study, save_study
from medclust_gui.ct.anatomy import fitting, structures
from medclust_gui.ct.anatomy.aspects import Call, propose_aspects
from medclust_gui.ct.anatomy.compartments import Compartment, without_slivers
from medclust_gui.ct.anatomy.names import Region, on_side
from medclust_gui.ct.anatomy.solids import oval
from medclust_gui.ct.corrections import Stroke
from medclust_gui.ct.labels import Label
from medclust_gui.ct.lesion import Lesion
from medclust_gui.ct.phantom import make_phantom
from medclust_gui.ct.phantom.first_brain import FIRST_BRAIN
from medclust_gui.ct.reading.edits import Aspects, Verdict
from medclust_gui.ct.symmetry.midline import DrawnMidline
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows.ct import anatomy, anatomy_exports, anatomy_scoring, decisions, narrative, wording
from medclust_gui.workflows.ct.results import findings_of
from tests.ct import heads, variants
from tests.ct.anatomy.fitted_heads import anatomy_of, drawn, on_voxels
from tests.formats.ct.dicom_builder import write_series
from tests.workflows.ct.cases import accepted, first


def opened(folder, volume):
    return anatomy.fit(open_study(write_series(volume, folder)).analysed())


@pytest.fixture(scope="module")
def stroke(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("stroke"), heads.phantom("fresh").volume)


def proposed(study):
    return {each.side: each for each in anatomy.proposal_of(study).aspects}


def test_nothing_is_fitted_or_proposed_until_it_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "fit_anatomy", None)
    study = open_study(write_series(heads.phantom("fresh").volume, tmp_path)).analysed().warmed()
    assert not anatomy.is_ready(study)
    assert anatomy_exports.aspects_lines(study) == anatomy_exports.shift_lines(study) == []


def test_the_demos_infarct_is_scored_and_placed(stroke):
    left, right = proposed(stroke)["left"], proposed(stroke)["right"]
    assert {"I", "M2", "M5"} <= set(left.called(Call.AFFECTED))
    assert {"C", "M1", "M4"} <= set(left.called(Call.CLEAR))
    assert (right.score, right.lowest) == (10, 10)
    insula = left.regions[Region.I - 1]
    assert insula.share > 0.6 and insula.other_hu - insula.mean_hu > 4
    place = anatomy.place_of(stroke, first(stroke))
    assert place.territory == "MCA" and "insula" in place.words


@pytest.mark.parametrize(
    ("side", "regions"), [("right", ("L",)), ("left", ("C", "M4")), ("right", ("I", "M1", "M6")), ("left", ())]
)
def test_darkened_regions_are_the_ones_proposed(tmp_path, side, regions):
    volume = heads.phantom().volume
    dark = np.isin(on_voxels(anatomy_of(), anatomy_of().regions), [on_side(Region[name], side) for name in regions])
    scores = proposed(opened(tmp_path, heads.with_voxels(volume, volume.voxels - 6 * dark)))
    assert scores.pop(side).called(Call.AFFECTED) == regions
    assert [each.score for each in scores.values()] == [10]


@pytest.mark.parametrize(("capsule_hu", "call"), [(2, Call.DOUBTFUL), (6, Call.AFFECTED)])
def test_a_capsule_that_only_borders_on_a_dark_lentiform_nucleus_is_doubtful(capsule_hu, call):
    hu = np.full(21, 30.0)
    hu[[Region.L, Region.IC]] -= 7, capsule_hu
    head = replace(anatomy_of(), region_hu=hu)
    outline = np.isin(head.regions, [Region.L, Region.IC])
    _, left = propose_aspects(head, outline, outline, np.zeros_like(outline))
    assert [left.regions[region - 1].call for region in (Region.L, Region.IC)] == [Call.AFFECTED, call]


@pytest.mark.parametrize("change", [{"age": "old"}, {"verdict": Verdict.REJECTED}])
def test_an_old_or_rejected_infarct_costs_no_point(stroke, change):
    assert proposed(decisions.describe(stroke, first(stroke).finding, **change))["left"].score == 10


def with_only(study, age):
    """Its infarct rejected, and listed again with the age that the finder is to have suggested."""
    finding = first(study).finding
    study = decisions.judge(study, finding, Verdict.REJECTED)
    return decisions.add_finding(study, replace(finding.lesion, age=age))


def test_an_infarct_of_undetermined_age_counts_and_one_only_suggested_to_be_old_is_doubtful(stroke):
    held = {each.name for each in proposed(stroke)["left"].regions if each.share > 0.5}
    assert held and held <= set(proposed(with_only(stroke, "undetermined"))["left"].called(Call.AFFECTED))
    left = proposed(with_only(stroke, "old"))["left"]
    assert left.score == 10 and held <= set(left.called(Call.DOUBTFUL))


@pytest.mark.parametrize(("blood", "left_out"), [(False, "Finding 1 holds too little"), (True, "Blood is not scored")])
def test_a_score_of_ten_says_which_finding_it_leaves_out(tmp_path, blood, left_out):
    occipital = drawn(oval((-6, 14, -88, 9, 9, 0), (12, 14, -88, 9, 9, 0))) * np.uint8(255)
    healthy = opened(tmp_path, heads.phantom().volume)
    assert healthy.kind.headline(healthy).score == "ASPECTS 10?"
    study = decisions.add_finding(healthy, Lesion((0, 0, 0), occipital, "left", 1.0), blood)
    ((text, _),) = anatomy_exports.aspects_lines(study)
    assert text.startswith(f"Proposed ASPECTS 10 on both sides. {left_out}")
    assert study.kind.headline(study).score == ""


@pytest.mark.parametrize(("age", "reason"), [("", "if it is old."), ("old", "being old.")])
def test_an_age_that_costs_no_point_is_a_fact_only_once_confirmed(stroke, age, reason):
    study = with_only(stroke, "old")
    study = decisions.describe(
        study, next(each.finding for each in findings_of(study) if each.finding.by_reader), age=age
    )
    assert anatomy_exports.aspects_lines(study)[-1][0].endswith(f"costs no point, {reason}")


@pytest.mark.parametrize("change", [{"age": "old"}, {"verdict": Verdict.REJECTED}, {"diagnosis": "oedema"}])
def test_a_score_left_over_from_a_dismissed_infarct_is_questioned(stroke, change):
    scored = stroke.edited(aspects=(Aspects("left", ("I", "M2")),))
    (doubt,) = anatomy_scoring.signing_doubts(decisions.describe(scored, first(scored).finding, **change))
    assert doubt.startswith("ASPECTS 8 stands on the left")


def test_a_confirmed_place_lasts_only_while_the_outline_involves_those_structures(stroke):
    words = anatomy.place_of(stroke, first(stroke)).words
    study = decisions.describe(stroke, first(stroke).finding, territory="MCA", place=words)
    listed, whole = first(study), np.ones(stroke.source.volume.voxels.shape[1:], bool)
    speck = Stroke(listed.extent.centre[0], listed.extent.centre[1:], whole[:2, :2], False)
    assert first(decisions.erase_findings(study, speck)).finding.place == words
    upper = [Stroke(index, (0, 0), whole, False) for index in listed.extent.slices.tolist() if index >= 14]
    cut = first(decisions.erase_findings(study, *upper)).finding
    assert "M5" in words and (cut.territory, cut.place) == ("MCA", "")


def score_rows(study, folder):
    export_study(study, folder, report=False)
    with (folder / "scores.csv").open(encoding="utf-8-sig") as file:
        return {(row["measure"], row["side"], row["status"]): float(row["value"]) for row in csv.DictReader(file)}


def test_the_spreadsheet_tells_confirmed_scores_from_proposed_ones(stroke, tmp_path):
    study = anatomy_scoring.toggle_region(decisions.measure(stroke, anatomy.proposed_shift(stroke)), "left", "C")
    rows, score = score_rows(study, tmp_path / "out"), proposed(stroke)["left"].score
    assert (rows["aspects", "left", "proposed"], rows["aspects", "left", "confirmed"]) == (score, score - 1)
    assert ("aspects", "right", "confirmed") not in rows
    assert rows["midline_shift_mm", "right", "confirmed"] == anatomy_exports.summary(study)["midline_shift_proposed_mm"]


def test_the_readers_score_is_in_the_spreadsheet_where_none_was_proposed(tmp_path):
    study = opened(tmp_path / "scan", variants.part(heads.phantom("fresh").volume, slice(11, 14)))
    rows = score_rows(anatomy_scoring.toggle_region(study, "left", "I"), tmp_path / "out")
    assert rows == {("aspects", "left", "confirmed"): 9}


@pytest.mark.parametrize(("right_mm", "words"), [(11, "on both sides"), (6, "left more than right")])
def test_a_side_is_said_to_hold_more_only_if_it_plainly_does(stroke, right_mm, words):
    index, row, column = 14, *np.mean(anatomy.true_midline(stroke).ends(14), axis=0)
    voxels, mm = stroke.source.volume.voxels, stroke.source.volume.geometry.pixel_mm[0]
    down, across = np.ogrid[: voxels.shape[1], : voxels.shape[2]]
    grades = np.zeros(voxels.shape, np.uint8)
    for centre, radius in ((22, 12), (-22, right_mm)):
        grades[index][np.hypot((down - row) * mm, (across - column) * mm - centre) < radius] = 255
    study = decisions.add_finding(stroke, Lesion((0, 0, 0), grades, "left", 1.0), blood=True)
    assert wording.finding_sentence(first(study)).startswith(f"Blood, {words}, ")


def test_rejecting_a_finding_of_high_confidence_is_questioned(stroke):
    doubt = narrative.open_suggestions(decisions.judge(stroke, first(stroke).finding, Verdict.REJECTED))[0]
    assert doubt.startswith("Finding 1 is rejected") and doubt.endswith("mL of infarct with high confidence.")


def test_a_sliver_joins_the_compartment_that_it_touches():
    cells = np.zeros(anatomy_of().regions.shape, np.uint8)
    cells[8:14, 40:80, 20:50], cells[8:14, 40:80, 50:70] = Compartment.PARENCHYMAL, Compartment.VENTRICULAR
    cells[2, 5:8, 5:8] = Compartment.PARENCHYMAL  # touches nothing
    wanted = cells.copy()
    cells[9, 50:60, 70:73], wanted[9, 50:60, 70:73] = Compartment.PARENCHYMAL, Compartment.VENTRICULAR
    assert np.array_equal(without_slivers(anatomy_of(), cells), wanted)


def test_a_verdict_that_could_not_be_reopened_is_refused(stroke):
    with pytest.raises(UserError, match="no verdict 'accept'"):
        decisions.judge(stroke, first(stroke), "accept")
    assert first(decisions.judge(stroke, first(stroke), "accepted")).finding.verdict is Verdict.ACCEPTED


def test_a_toggle_makes_that_side_the_readers(stroke):
    before = proposed(stroke)["left"]
    study = anatomy_scoring.toggle_region(stroke, "left", "C")
    assert study.state.edits.aspects == (Aspects("left", ("C", *before.called(Call.AFFECTED))),)
    assert anatomy_exports.aspects_lines(study)[0] == (
        f"ASPECTS {before.score - 1}, left (C, {', '.join(before.called(Call.AFFECTED))}).",
        True,
    )
    assert anatomy_exports.summary(study)["aspects_confirmed"] == {"left": before.score - 1}
    assert anatomy_exports.aspects_lines(stroke)[0][0].startswith(f"Proposed ASPECTS {before.score}")


def test_a_score_on_the_wrong_side_is_questioned(stroke):
    (doubt,) = anatomy_scoring.signing_doubts(anatomy_scoring.toggle_region(stroke, "right", "M2"))
    assert doubt == "ASPECTS 9 is for the right side, but the infarct is on the left."
    assert anatomy_scoring.signing_doubts(anatomy_scoring.confirm_scores(stroke)) == []


def test_a_confirmed_shift_keeps_its_direction(stroke):
    (text, confirmed), _ = anatomy_exports.shift_lines(decisions.measure(stroke, anatomy.proposed_shift(stroke)))
    assert confirmed and text.startswith("Midline shift") and "to the right" in text


def test_a_confirmed_shift_follows_a_redrawn_midline_or_is_questioned(stroke):
    shift, geometry = anatomy.proposed_shift(stroke), stroke.source.volume.geometry
    measured = decisions.measure(stroke, replace(shift, start=shift.end, end=shift.start))

    def redrawn(index):
        ends = np.add(anatomy.true_midline(stroke).ends(index), (0, 3 / geometry.pixel_mm[1]))  # 3 mm to the left
        return decisions.draw_midline(measured, DrawnMidline(index, *map(tuple, ends.tolist())))

    (moved,) = redrawn(shift.index).state.edits.measurements
    assert moved.end == shift.end
    assert moved.length_mm(geometry) == pytest.approx(shift.length_mm(geometry) + 3, abs=0.1)
    (doubt,) = anatomy.shift_doubts(anatomy.fit(redrawn(shift.index + 1).analysed()))
    assert doubt.endswith("mm beside the midline that you drew.")


def test_a_signed_case_reopens_with_what_was_proposed_and_fits_nothing(stroke, tmp_path, monkeypatch):
    signed = accepted(stroke).signed("Test reader")
    save_study(signed, tmp_path / "case.medclust")
    monkeypatch.setattr(fitting, "fit_anatomy", None)
    again = open_study(tmp_path / "case.medclust")
    assert anatomy.proposal_of(again).aspects == anatomy.proposal_of(stroke).aspects != ()
    assert anatomy.place_of(again, first(again)) == anatomy.place_of(stroke, first(stroke))
    assert anatomy_exports.summary(again) == anatomy_exports.summary(stroke)
    assert np.array_equal(*(anatomy_exports.maps(each)["aspects.nii.gz"] for each in (again, stroke)))


def test_the_exported_maps_have_the_patients_left_on_the_left(stroke, tmp_path):
    export_study(stroke, tmp_path / "out", anatomy=True, report=False)
    assert json.loads((tmp_path / "out/summary.json").read_text())["aspects_proposed"]["right"] == 10
    for name, count in (("aspects", 10), ("territories", 5)):
        image = nib.load(tmp_path / f"out/{name}.nii.gz")
        values = np.asarray(image.dataobj)
        assert image.shape == nib.load(tmp_path / "out/labels.nii.gz").shape
        for value in range(1, count + 1):
            left, right = (
                nib.affines.apply_affine(image.affine, np.argwhere(values == each).mean(axis=0))
                for each in (value, value + 10)
            )
            assert left[0] < right[0], "NIfTI's x runs to the patient's right"


@pytest.mark.parametrize(("slices", "reason"), [(slice(16), "cover"), (slice(11, 14), "Too little")])
def test_no_score_is_proposed_for_part_of_a_head(tmp_path, slices, reason):
    summary = anatomy_exports.summary(opened(tmp_path, variants.part(heads.phantom("fresh").volume, slices)))
    assert summary["aspects_proposed"] is None
    assert reason in summary["aspects_not_proposed_because"]


def test_an_unaided_reader_is_offered_nothing(stroke):
    unaided = stroke.at(replace(stroke.state, unaided=True))
    assert not proposed(unaided) and anatomy.proposed_shift(unaided) is None


def test_demo_projects_of_the_first_release_get_the_head_they_were_signed_on(stroke):
    voxels = stroke.kind.demo_as_of(1, "fresh").volume.voxels
    assert np.array_equal(voxels, make_phantom("fresh", brain=FIRST_BRAIN).volume.voxels)
    assert not np.array_equal(voxels, stroke.kind.demo_as_of(2, "fresh").volume.voxels)


def test_a_bleed_that_broke_into_a_ventricle_is_split_there(tmp_path):
    head = heads.phantom()
    ventricle = drawn(structures.VENTRICLE_BODY, structures.ATRIUM) & (head.truth == Label.CSF)
    clot = drawn(oval((12, 32, -10, 12, 14, 0), (36, 32, -10, 15, 18, 0))) & ~ventricle
    study = opened(tmp_path, heads.painted(head.volume, ventricle | clot, 65))
    grades = (ventricle | clot) * np.uint8(255)
    study = decisions.add_finding(study, Lesion((0, 0, 0), grades, "left", 1.0), blood=True)
    parts = anatomy.compartment_parts(study, next(each for each in findings_of(study) if each.finding.by_reader))
    assert list(parts) == ["parenchymal", "ventricular"]
    assert np.array_equal(parts["parenchymal"] ^ parts["ventricular"], ventricle | clot)
    assert parts["ventricular"][ventricle].mean() > 0.8 and parts["parenchymal"][clot].mean() > 0.8
