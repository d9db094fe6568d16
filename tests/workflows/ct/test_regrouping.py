"""Splitting, joining and retyping findings, and filling the slices that they skip."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medclust_gui.ct.labels import Label
from medclust_gui.ct.reading.edits import OTHER_DIAGNOSES, Verdict
from medclust_gui.ct.reading.regrouping import beyond_line, island_at
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows.ct import decisions, narrative
from medclust_gui.workflows.ct.results import counted_findings, findings_of, reported_findings
from tests.ct.heads import dice
from tests.workflows.ct.cases import SIZE, accepted, first, square


def infarct(study):
    return study.labels == Label.INFARCT


def cut_in_two(study, turn=0.0):
    _, row, column = first(study).extent.centre
    part = beyond_line(first(study).extent, (row, column), (row + np.sin(turn), column + np.cos(turn)))
    return decisions.split(study, first(study), part)


def alone(study):
    """With every proposal rejected."""
    for each in findings_of(study):
        study = decisions.judge(study, each.finding, Verdict.REJECTED)
    return study


@settings(max_examples=8, deadline=None, derandomize=True)
@given(turn=st.floats(0, 3.1), cut=st.integers(70, 180))
def test_a_split_and_a_join_move_no_voxel(study, turn, cut):
    _, row, column = first(study).extent.centre
    shaped = decisions.resize(study, first(study).finding, cut)
    shaped = decisions.paint_finding(shaped, first(shaped).finding, square(7, row, SIZE - 8))  # beyond the brain
    shaped = decisions.erase_findings(shaped, square(7, row - 3, column - 3))
    two = cut_in_two(shaped, turn)
    pieces = counted_findings(two, blood=False)
    assert len(pieces) == len(counted_findings(shaped, blood=False)) + 1
    assert np.array_equal(infarct(two), infarct(shaped))
    one = decisions.join(two, pieces[:2])
    assert np.array_equal(infarct(one), infarct(shaped))
    assert first(one).range_ml == pytest.approx(first(shaped).range_ml)


def test_a_rejected_half_stays_rejected_under_a_new_run(study):
    two = cut_in_two(study)
    kept = accepted(decisions.judge(two, findings_of(two)[1].finding, Verdict.REJECTED))
    again = kept.with_settings(strength=1.4).analysed()
    assert 0 < infarct(kept).sum() < 0.8 * infarct(study).sum()
    assert np.array_equal(infarct(again), infarct(kept))
    assert not again.kind.undecided(again)


def test_a_click_parts_a_piece_that_lies_apart(study):
    drawn = decisions.draw_finding(alone(study), square(7, 70, 50, 8), square(7, 90, 50, 5))
    (whole,) = reported_findings(drawn)
    two = decisions.split(drawn, whole, island_at(whole.extent, (7, 92, 52)))
    assert [int((each.extent.levels > 0).sum()) for each in reported_findings(two)] == [64, 25]
    piece = reported_findings(two)[0]
    with pytest.raises(UserError, match="would not divide"):
        decisions.split(two, piece, island_at(piece.extent, (7, 72, 52)))


def test_blood_is_not_joined_to_an_infarct(study):
    both = decisions.draw_finding(study, square(7, 70, 50), blood=True)
    with pytest.raises(UserError, match="one type"):
        decisions.join(both, reported_findings(both))


@pytest.mark.parametrize("what", OTHER_DIAGNOSES)
def test_another_diagnosis_is_reported_but_is_no_infarct(study, what):
    called = decisions.diagnose(study, first(study).finding, what)
    summary = called.kind.summary(called)
    assert not infarct(called)[first(study).extent.centre]
    assert [(each["type"], each["age"]) for each in summary["other_findings"]] == [(what, None)]
    assert summary["other_findings"][0]["volume_ml"] == pytest.approx(first(study).volume_ml, abs=1e-3)
    assert f"{what.capitalize()} on the left" in narrative.dictation_text(called)
    back = decisions.diagnose(called, first(called).finding, "infarct")
    assert np.array_equal(back.labels, study.labels)


def test_an_infarct_called_blood_is_blood_and_is_not_proposed_again(study):
    called = decisions.diagnose(study, first(study).finding, "blood").with_settings(strength=1.4).analysed()
    (blood,) = counted_findings(called, blood=True)
    assert blood.volume_ml == pytest.approx(first(study).volume_ml) and not blood.confidence
    assert called.labels[blood.extent.centre] == Label.HYPERDENSE
    assert not called.kind.undecided(called)


def test_skipped_slices_are_filled_with_a_cone_that_drifts(study):
    rows, columns = np.ogrid[:SIZE, :SIZE]

    def disc(index):
        return np.hypot(rows - 60 - 6 * (index - 4), columns - 55) <= 4 + 2 * (index - 4)

    drawn = decisions.draw_finding(alone(study), *(stroke_of(index, disc(index), True) for index in (4, 8)))
    filled = decisions.interpolate(drawn, reported_findings(drawn)[0])
    assert min(dice(infarct(filled)[index], disc(index)) for index in range(4, 9)) > 0.9
    assert not infarct(filled)[[3, 9]].any()
    with pytest.raises(UserError, match="skips no slice"):
        decisions.interpolate(filled, reported_findings(filled)[0])


def test_an_age_is_a_fact_only_once_confirmed(study):
    guessed = decisions.describe(
        accepted(study), first(study).finding, lesion=replace(first(study).finding.lesion, age="old")
    )
    told = narrative.statements(guessed)[0]
    assert "old" not in told.fact.lower() and told.suggestion.startswith("old")
    assert narrative.open_suggestions(guessed)[0].startswith("Finding 1: old")
    confirmed = narrative.statements(decisions.describe(guessed, first(guessed).finding, age="old"))[0]
    assert confirmed.fact.startswith("Old infarct") and "old" not in confirmed.suggestion


def test_a_drawn_infarct_has_no_age_by_its_density(study):
    drawn = decisions.draw_finding(alone(study), square(7, 70, 50))
    assert drawn.kind.summary(drawn)["findings"][0]["age"] == "undetermined"
