import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.eeg.event_rules import event_spans
from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.recording import Stretch
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows.eeg.event_edits import deleted, joined, trimmed
from medclust_gui.workflows.eeg.review import labelled, review_of
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of

O1 = (Place("O1", ("O1",)),)


@pytest.fixture(scope="module")
def named():
    """A rhythm from 20 to 50 s with a lull of 4 s, spreading from T3 to F7 at 26 s, and another from 90 to 100 s."""
    samples = noise(19, 120)
    for label, onset, length in (("T3", 20, 12), ("F7", 26, 6), ("T3", 36, 14), ("F7", 36, 14), ("T3", 90, 10)):
        samples[TEN_TWENTY.index(label), onset * 128 :][: length * 128] += sine(250, 5, length)
    study = study_of(recording_of(samples), clusters=2)
    study = study.named({int(study.labels[study.run.prepared.segments.at(6, np.array([45.0]))[0]]): "Seizure"})
    return labelled(study, [Span(40, 40.1, O1)], "Spike")


def seizures(study):
    return [event for event in review_of(study).events if event.name == "Seizure"]


def edges(study):
    return np.array([(event.onset, event.end) for event in seizures(study)])


def test_a_seizure_bridges_its_lull_and_says_where_it_begins(named):
    np.testing.assert_allclose(edges(named), [(20, 50), (90, 100)], atol=1.2)
    first = seizures(named)[0]
    assert (first.first_channels, set(first.channels)) == (("T3",), {"T3", "F7"})
    assert len(seizures(named.edited(events_by_name=False))) == 3


def test_strays_neither_make_a_seizure_nor_draw_one_out_and_each_spike_counts():
    starts = np.array([0, 5, 10, 20, 26, 29, 45, 80.0])
    ends = starts + np.array([1, 1, 1, 4, 0.5, 10, 1, 2])
    assert event_spans("Focal seizure", starts, ends) == [(20, 39)]
    assert len(event_spans("Spike", np.array([1, 1.6]), np.array([1.1, 1.7]))) == 2


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 6)), max_size=20))
def test_seizures_are_long_enough_far_enough_apart_and_hold_every_long_span(spans):
    starts, lengths = np.array(spans, float).reshape(-1, 2).T
    found = np.array(event_spans("Seizure", starts, starts + lengths)).reshape(-1, 2)
    assert (np.diff(found) >= 3).all()
    assert (found[1:, 0] - found[:-1, 1] > 10).all()
    assert all(((found[:, 0] <= at) & (at + length <= found[:, 1])).any() for at, length in spans if length >= 3)


def test_a_label_is_kept_however_short_and_background_on_all_channels_parts_an_event(named):
    assert edges(labelled(named, [Span(70, 70.5)], "Seizure"))[1].tolist() == [70, 70.5]
    parted = labelled(named, [Span(42, 44)], "Background")
    assert (edges(parted)[0, 1], edges(parted)[1, 0]) == (42, 44)
    assert len(seizures(joined(parted, seizures(parted)[:2]))) == 2


@pytest.mark.parametrize(("start", "end"), [(22.5, 47.25), (15, 58), (33.5, None), (None, 21.5), (48.5, None)])
def test_a_trimmed_event_has_exactly_its_new_edges(named, start, end):
    first, second = seizures(named)
    wanted = [(start or first.onset, end or first.end), (second.onset, second.end)]
    np.testing.assert_allclose(edges(trimmed(named, first, start, end)), wanted)


def test_deleting_an_event_leaves_what_else_lies_in_its_time(named):
    after = deleted(named, seizures(named)[:1])
    assert [(event.name, event.onset > 85) for event in review_of(after).events] == [
        ("Spike", False),
        ("Seizure", True),
    ]


def test_joining(named):
    np.testing.assert_allclose(edges(joined(named, seizures(named))), [edges(named).ravel()[[0, -1]]])
    with pytest.raises(UserError, match="of one name"):
        joined(named, review_of(named).events)
    paused = study_of(recording_of(noise(19, 20), stretches=(Stretch(0, 10, 0), Stretch(15, 10, 10))), clusters=2)
    paused = labelled(paused, [Span(8, 17)], "Seizure")
    with pytest.raises(UserError, match="pauses between them"):
        joined(paused, seizures(paused))


def test_no_first_channels_are_stated_for_an_onset_that_nobody_saw(named):
    review = review_of(labelled(named, [Span(0, 4, O1), Span(70, 75), Span(95, 99)], "Seizure"))
    assert [review.begins_on(event, 6) for event in review.events if event.name == "Seizure"] == [
        "Onset not recorded; first seen on O1",
        "T3",
        "Marked on all channels",
        "T3",
    ]
