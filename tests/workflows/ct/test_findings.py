"""What becomes of findings under the reader's edits and under new runs."""

from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.cluster.advice import MEANING, advise
from medclust_gui.ct.geometry import stacked_geometry
from medclust_gui.ct.labels import Label
from medclust_gui.ct.reading.edits import CtEdits, Verdict
from medclust_gui.ct.symmetry.midline import DrawnMidline
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.review.state import State
from medclust_gui.workflows.ct import decisions, narrative, wording
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.ct.source import CtSource
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.validity import adopting_count, sweep_of
from tests.workflows.ct.cases import SIZE, SLICES, accepted, first, square

MIDDLE = SIZE // 2


def with_analysis(study, **changes):
    """As if a new run had found these."""
    return study.at(replace(study.state, run=replace(study.run, prepared=replace(study.run.prepared, **changes))))


def erased(study, slices):
    for index in slices:
        study = decisions.erase_findings(study, square(index, 0, 0, SIZE))
    return study


@pytest.mark.parametrize("slices", [range(8), range(SLICES)])
def test_a_new_run_does_not_bring_back_what_was_erased(study, slices):
    edited = erased(accepted(study), slices)
    again = edited.with_settings(strength=1.4).analysed()
    assert np.array_equal(again.labels == Label.INFARCT, edited.labels == Label.INFARCT)
    assert not again.kind.undecided(again)


def test_a_finding_erased_to_nothing_is_reported_as_none(study):
    gone = erased(accepted(study), range(SLICES))
    assert (first(gone).status, first(gone).side) == ("erased", "left")
    assert gone.kind.summary(gone)["findings"] == [] and gone.kind.headline(gone).text.startswith(wording.NO_FINDING)


def test_the_eraser_and_tissue_paint_clear_every_finding_under_them(study):
    index, row, column = first(study).extent.centre
    spot = square(index, row, column)
    piled = decisions.draw_finding(decisions.draw_finding(study, spot), spot, blood=True)
    under = np.s_[index, row : row + 6, column : column + 6]
    assert Label.INFARCT not in decisions.erase_findings(piled, spot).labels[under]
    assert (decisions.paint_tissue(piled, "CSF", spot).labels[under] == Label.CSF).all()


@pytest.mark.parametrize(
    ("verdict", "strength", "statuses"),
    [
        (Verdict.REJECTED, 0.6, ["rejected"]),
        (Verdict.REJECTED, 2.0, ["suggested", "rejected"]),
        (Verdict.ACCEPTED, 0.6, ["accepted"]),
        (Verdict.ACCEPTED, 2.0, ["accepted"]),
    ],
)
def test_a_verdict_on_a_weak_candidate_holds_until_it_is_rejected_yet_strong(study, verdict, strength, statuses):
    lesion = study.run.prepared.infarcts[0]
    weak = with_analysis(study, infarcts=(replace(lesion, strength=0.5),))
    judged = decisions.judge(weak, first(weak).finding, verdict)
    again = with_analysis(judged, infarcts=(replace(lesion, strength=strength),))
    assert [each.status for each in findings_of(again)] == statuses


def test_a_finding_on_both_sides_says_so(study):
    both = decisions.paint_finding(study, first(study).finding, square(7, MIDDLE - 10, MIDDLE - 35, 20))
    assert wording.side_text(first(both)) == "left more than right"
    (record,) = both.kind.summary(both)["findings"]
    assert (record["side"], record["both_sides"]) == ("left", True)


def test_side_and_mirror_follow_a_redrawn_midline(study):
    drawn = decisions.draw_finding(study, square(7, MIDDLE, MIDDLE - 14, 4))
    moved = decisions.draw_midline(drawn, DrawnMidline(7, (20.0, MIDDLE - 24.0), (140.0, MIDDLE - 24.0))).analysed()
    before, after = (next(each for each in findings_of(case) if each.finding.by_reader) for case in (drawn, moved))
    assert (before.side, after.side) == ("right", "left")
    opposite = study.source.volume.voxels[7, MIDDLE : MIDDLE + 4, MIDDLE - 37 : MIDDLE - 33]
    assert after.extent.density.mirror_hu == pytest.approx(opposite.mean(), abs=2)
    reset = decisions.forget_corrections(moved, midlines=()).analysed()
    assert np.array_equal(reset.labels, drawn.labels)


def test_a_doubtful_midline_gives_no_certain_side_and_no_mirror(study):
    doubtful = with_analysis(study, midline=replace(study.run.prepared.midline, doubt="Unclear."), infarcts=())
    drawn = decisions.draw_finding(doubtful, square(7, MIDDLE, MIDDLE - 30))
    sentence = wording.finding_sentence(first(drawn))
    assert sentence.startswith("Infarct, probably on the right,") and "mirror" not in sentence
    assert drawn.kind.summary(drawn)["findings"][0]["side_certain"] is False


def test_metal_is_told_wherever_the_result_is(study):
    voxels = study.source.volume.voxels.copy()
    voxels[7, 22:24, 78:80] = 3070
    volume = replace(study.source.volume, voxels=voxels)
    metal = Study(study.kind, CtSource(Scan(volume)), study.origin, State(study.state.settings, CtEdits())).analysed()
    assert "metal" in metal.kind.headline(metal).text and "Its streaks" in narrative.dictation_text(metal)
    assert not wording.cautions(study)


def test_missing_brain_is_told_wherever_the_result_is(study):
    volume = study.source.volume
    lower = stacked_geometry(volume.geometry.origins[:6], volume.geometry.row_step, volume.geometry.column_step, 10.0)
    part = replace(volume, voxels=volume.voxels[:6], geometry=lower)
    cut = Study(study.kind, CtSource(Scan(part)), study.origin, State(study.state.settings, CtEdits())).analysed()
    headline = cut.kind.headline(cut)
    assert 0.2 < headline.coverage == cut.kind.summary(cut)["coverage"] < 0.7
    assert "of the brain]" in headline.text and wording.NO_FINDING not in headline.text
    assert narrative.dictation_text(cut).count("is missing from this scan") == 1
    assert study.kind.headline(study).coverage is None


def test_a_click_grows_blood_where_it_points_at_a_clot(study):
    volume, (rows, columns) = study.source.volume, np.ogrid[:SIZE, :SIZE]
    voxels, clot = volume.voxels.copy(), np.hypot(rows - 70, columns - 52) <= 5
    voxels[7:9, clot] = 54
    bled = Study(
        study.kind, CtSource(Scan(replace(volume, voxels=voxels))), study.origin, State(study.state.settings, CtEdits())
    )
    missed = with_analysis(bled.analysed(), blood=())
    grown = decisions.add_finding(missed, *decisions.grown_lesion(missed, (7, 70, 52)))
    (blood,) = grown.kind.summary(grown)["hyperdense"]
    assert blood["volume_ml"] == pytest.approx(2 * clot.sum() * volume.geometry.voxel_ml[7], rel=0.35)


def test_the_advice_gives_each_tissue_a_cluster(study):
    *_, sweep = sweep_of(study)
    advice = advise(sweep, study.kind.meaningful_count(study, sweep))
    advised = adopting_count(study, sweep, advice.choices[MEANING])
    assert [each.name for each in advised.partition.clusters] == ["CSF", "White matter", "Grey matter"]
    assert advice.headline.startswith("3 clusters")


def test_many_clusters_keep_their_tissues_and_get_colours_of_their_own(study):
    many = study.with_settings(clusters=40).analysed()
    assert len(set(many.kind.colours(many))) == len(many.partition.clusters) > 20
    assert many.labels.max() <= max(Label)


def test_a_drawn_finding_keeps_its_side_where_there_is_no_midline(study):
    drawn = decisions.draw_finding(study, square(7, MIDDLE, MIDDLE - 30))
    assert [each.side for each in findings_of(drawn.with_settings(whole_image=True).analysed())] == ["right"]
