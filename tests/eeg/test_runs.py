"""Rhythmic runs: a seizure of any kind is one run, and no name that reassures hides it."""

from itertools import cycle

import numpy as np
import pytest

from medclust_gui.eeg.labelling import Place, Span
from medclust_gui.eeg.unusual import EVOLVES, RHYTHM, RUN, involved
from medclust_gui.workflows.eeg.measures import posterior_of
from medclust_gui.workflows.eeg.review import BACKGROUND_COLOUR, labelled, review_of
from tests.eeg import accuracy
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of
from tests.eeg.seizures import FIELDS, PATTERNS, Seizure

BEHIND, LEFT_TEMPLE = ("O1", "O2", "P3", "P4"), ("F7", "T3", "T5")


def added(samples, labels, wave, onset=0):
    samples[[TEN_TWENTY.index(label) for label in labels], onset * 128 : onset * 128 + len(wave)] += wave
    return samples


def alpha(amplitude, hertz, seconds):
    """It waxes and wanes."""
    return sine(amplitude, hertz, seconds) * (1 + sine(0.4, 0.3, seconds))


def sweep(amplitude, first, last, seconds):
    return amplitude * np.sin(2 * np.pi * np.cumsum(np.linspace(first, last, seconds * 128)) / 128)


def runs_of(study):
    return [(run.name, run.start, run.end) for run in study.run.prepared.runs]


def about(seconds):
    return pytest.approx(seconds, abs=3)


def names_between(study, start, end, labels=TEN_TWENTY):
    segments = study.run.prepared.segments
    chosen = np.isin(segments.trace, [TEN_TWENTY.index(label) for label in labels])
    return accuracy.suggested_shares(study, accuracy.seconds_within(segments, start, end) * chosen)


@pytest.mark.parametrize(("pattern", "place"), list(zip(PATTERNS, cycle(FIELDS))))
def test_no_kind_of_seizure_hides_in_a_lone_cluster_of_rest(pattern, place):
    rng, rest = np.random.default_rng(0), added(noise(19, 240), BEHIND, alpha(25, 10, 240))
    seizure = Seizure.drawn(pattern, place, 240, rng)
    study = study_of(recording_of(seizure.added_to(rest, 128, rng)), clusters=2)
    share, runs = accuracy.reassured(study.merged([0, 1]).named({0: "Background"}), seizure)
    assert share < 0.4
    assert runs == 1


@pytest.mark.parametrize(
    ("labels", "wave", "name"),
    [
        (TEN_TWENTY, alpha(40, 8.2, 60), "Rhythmic alpha"),
        (LEFT_TEMPLE, alpha(40, 10, 60), "Left rhythmic alpha"),
        (("O2", "T6"), alpha(40, 12, 60), "Right rhythmic alpha"),
        (BEHIND, sine(40, 10, 60), "Rhythmic alpha"),
        (BEHIND, alpha(40, 10, 60), "Alpha"),
    ],
)
def test_plain_alpha_lies_behind_on_both_sides_and_waxes_and_wanes(labels, wave, name):
    study = study_of(recording_of(added(noise(19, 60), labels, wave)), clusters=3)
    assert names_between(study, 0, 60, labels)[name] > 0.85
    assert [run.name for run in study.run.prepared.runs] == ([] if name == "Alpha" else [name])


@pytest.mark.parametrize(("amplitude", "hertz"), [(30, 12), (80, 9.5)])
def test_occipital_waves_of_another_pace_or_size_are_not_the_patients_alpha(amplitude, hertz):
    wave = np.concatenate([alpha(30, 9.5, 100), alpha(amplitude, hertz, 30), alpha(30, 9.5, 70)])
    study = study_of(recording_of(added(noise(19, 200), BEHIND, wave)), clusters=3)
    assert runs_of(study) == [("Rhythmic alpha", about(100), pytest.approx(130, abs=5))]
    assert [each.hertz for each in posterior_of(study)] == pytest.approx([9.5, 9.5], abs=0.2)


def test_a_long_left_seizure_does_not_make_the_right_look_attenuated():
    samples = added(noise(19, 150), LEFT_TEMPLE, sweep(80, 12, 7, 110))
    assert study_of(recording_of(samples), clusters=2).run.prepared.asymmetry.flags == ()


def test_every_run_is_listed_however_many_there_are(monkeypatch):
    monkeypatch.setattr("medclust_gui.eeg.unusual.LISTED", 6)
    samples = noise(19, 240)
    for onset in range(10, 240, 50):
        added(samples, LEFT_TEMPLE, sine(60, 6, 12), onset)
    unusual = study_of(recording_of(samples), clusters=2).run.prepared.unusual
    assert sum(each.reason == RHYTHM for each in unusual) == 5


def test_sleep_spindles_make_no_run():
    bursts = np.exp(-0.5 * ((np.arange(90 * 128) / 128 % 5 - 2.5) / 0.35) ** 2)
    samples = added(noise(19, 200), ("F3", "F4", "C3", "C4", "Fz", "Cz"), bursts * sine(40, 13, 90), 60)
    assert not runs_of(study_of(recording_of(samples), clusters=2))


def test_the_rhythmic_slowing_after_a_seizure_has_another_name_and_ranks_lower():
    wave = np.concatenate([sweep(150, 5, 2.5, 50), sine(45, 2, 40)])
    study = study_of(recording_of(added(noise(19, 150), TEN_TWENTY, wave, 20)), clusters=3)
    assert runs_of(study) == [("Evolving delta", about(20), about(70)), ("Rhythmic delta", about(70), about(110))]
    assert [each.reason for each in study.run.prepared.unusual if each.reason in (EVOLVES, RHYTHM)] == [EVOLVES, RHYTHM]
    assert accuracy.share_of(names_between(study, 20, 70), "Evolving") > 0.9
    assert accuracy.share_of(names_between(study, 72, 110), "Evolving") < 0.1


def test_a_seizure_that_loses_its_rhythm_under_muscle_is_one_run():
    samples = added(
        noise(19, 200), TEN_TWENTY, np.concatenate([sweep(60, 7, 5, 20), np.zeros(3840), sine(60, 3, 15)]), 60
    )
    samples[:, 80 * 128 : 110 * 128] += np.random.default_rng(1).normal(0, 150, (19, 3840))
    assert [run[1:] for run in runs_of(study_of(recording_of(samples), clusters=3))] == [(about(60), about(125))]


def test_a_rhythm_that_one_channel_always_has_hides_no_run_elsewhere():
    samples = added(added(noise(19, 240), ["Cz"], sine(25, 3, 240)), LEFT_TEMPLE, sweep(60, 7, 4, 30), 100)
    samples[TEN_TWENTY.index("T4"), 30 * 128 : 34 * 128] += np.random.default_rng(1).normal(0, 150, 512)
    study = study_of(recording_of(samples), clusters=3)
    assert ("Left evolving theta", about(100), about(130)) in runs_of(study)
    assert (RUN, about(30)) in [(each.reason, each.start) for each in study.run.prepared.unusual[:20]]


@pytest.fixture(scope="module")
def buried():
    samples = added(noise(19, 240), ["T3"], sweep(50, 7, 4, 30), 100)
    samples = added(samples, ["T5"], sweep(50, 7, 4, 30)[10 * 128 :], 110)
    study = study_of(recording_of(samples), clusters=2)
    return study.merged([0, 1]).named({0: "Background"})


def test_a_buried_run_keeps_its_suggestion_and_its_colour_in_a_confirmed_background(buried):
    review = review_of(buried)
    assert names_between(buried, 100, 130, ["T3"])["Left evolving theta"] > 0.9
    assert (review.title(1), review.colours[1] != BACKGROUND_COLOUR) == ("Left evolving theta?", True)
    assert not review.events
    assert "1 rhythmic run to name (1 evolving)" in buried.kind.headline(buried).text


@pytest.mark.parametrize(
    ("name", "is_open", "shows"),
    [
        ("Normal background", True, True),
        ("Stage 2 sleep", True, True),
        ("Muscle artefact", True, True),
        ("Grundaktivität", True, False),
        ("Focal seizure", False, False),
    ],
)
def test_a_name_in_the_readers_own_words_closes_no_run_that_it_was_not_given_to(buried, name, is_open, shows):
    review = review_of(buried.named({0: name}))
    assert (bool(review.open_runs), "Left evolving theta" in review.names) == (is_open, shows)


@pytest.mark.parametrize("name", ["Seizure", "Background"])
def test_a_label_settles_a_run_and_tells_where_it_began(buried, name):
    prepared = buried.run.prepared
    joins = involved(prepared.unusual[0], prepared.segments, prepared.prominence)
    spans = [Span(at, prepared.unusual[0].end, (Place.of(prepared.montage.traces[row]),)) for row, at in joins.items()]
    review = review_of(labelled(buried, spans, name))
    assert (review.open_runs, review.names) == ([], ["Background", name])
    found = [(event.first_channels, set(event.channels)) for event in review.events]
    assert found == ([(("T3",), {"T3", "T5"})] if name == "Seizure" else [])
