import numpy as np
import pytest

from medclust_gui.eeg import demo
from medclust_gui.eeg.unusual import EVOLVES, SHARP
from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.workflows.eeg.review import review_of
from tests.eeg import accuracy
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of


@pytest.fixture(scope="module")
def study():
    return study_of(demo.demo_recording())


def test_the_demos_spikes_and_seizure_lead_the_unusual_events(study):
    prepared = study.run.prepared
    leading = prepared.unusual[:14]
    for at in demo.SPIKES:
        (event,) = (event for event in leading if event.start - 0.05 < at < event.end + 0.05)
        assert (event.reason, prepared.trace_of(event.segment).side) == (SHARP, "left")
    assert leading[0].reason == EVOLVES
    assert (leading[0].start, leading[0].end - leading[0].start) == pytest.approx(demo.SEIZURE, abs=1.5)


def test_the_demos_seizure_has_a_cluster_and_its_slowing_is_on_the_left(study):
    segments = study.run.prepared.segments
    inside = accuracy.seconds_within(segments, demo.SEIZURE[0], sum(demo.SEIZURE))
    assert (np.bincount(study.labels, inside) / np.bincount(study.labels, segments.duration)).max() > 0.8
    assert [(flag.pattern, flag.side) for flag in study.run.prepared.asymmetry.flags] == [("slowing", "left")]


def test_the_demos_clusters_are_told_apart_by_name_and_side(study):
    names = study.run.suggested
    assert len(set(names)) == 8
    assert {name.partition(" · ")[0] for name in names} >= {
        "Background",
        "Alpha",
        "Muscle",
        "Left delta",
        "Left evolving theta",
    }


def test_a_focal_seizure_leaves_the_quiet_side_out_of_its_event(study):
    runs = {at: "Seizure" for at, name in enumerate(study.run.suggested) if name.startswith("Left evolving")}
    seizure = max(review_of(study.named(runs)).events, key=lambda event: event.duration)
    assert (seizure.onset, seizure.duration) == pytest.approx(demo.SEIZURE, abs=1.5)
    assert set(seizure.channels[:2]) == {"T3", "F7"}
    assert not {"T4", "T6", "F8", "O2"} & set(seizure.channels)


def test_namesakes_are_counted_together_and_the_seizure_leads(study):
    run = next(at for at, name in enumerate(study.run.suggested) if name.startswith("Left evolving"))
    names = [burden.name for burden in review_of(study.named({run: "seizure"}).all_confirmed()).burdens]
    assert (names[0], set(names[-2:])) == ("seizure", {"Muscle", "Alpha"})
    assert not any(" · " in name or "Background" in name for name in names)


def test_a_run_on_the_right_is_called_so():
    samples = noise(19, 120)
    samples[[TEN_TWENTY.index(name) for name in ("F8", "T4", "T6")], 40 * 128 : 50 * 128] += sine(200, 5, 10)
    assert sorted(study_of(recording_of(samples), clusters=2).run.suggested) == ["Background", "Right rhythmic theta"]


@pytest.mark.parametrize("microvolts", [25, 150])
def test_a_rhythm_is_never_suggested_as_background_even_when_it_is_usual(microvolts):
    samples = noise(19, 120) + sine(microvolts, 3, 120) * (np.arange(120 * 128) < 95 * 128)
    study = study_of(recording_of(samples), clusters=4)
    during = study.labels[study.run.prepared.segments.end < 95]
    assert np.mean([study.run.suggested[at].startswith("Rhythmic delta") for at in during]) > 0.9
    first = study.run.prepared.unusual[0]
    assert (first.reason, first.start, first.end) == ("Rhythmic run", 0, pytest.approx(95, abs=5))


def test_a_steady_fast_rhythm_is_no_background_but_fast_noise_is():
    white = np.random.default_rng(0).normal(0, 15, (19, 60 * 128))
    for samples, name in ((noise(19, 60) + sine(40, 18, 60), "Rhythmic beta"), (white, "Background")):
        assert all(each.startswith(name) for each in study_of(recording_of(samples), clusters=2).run.suggested)


@pytest.mark.parametrize("channels", [1, 4, 19])
def test_noise_has_no_rhythm_and_stays_background(channels):
    study = study_of(recording_of(noise(channels, 200, seed=channels), TEN_TWENTY[:channels]), clusters=2)
    assert study.run.prepared.segments.rhythm.notable.mean() < 0.05
    assert all(name.startswith("Background") for name in study.run.suggested)


def test_a_sweep_evolves_at_its_true_frequency_and_a_steady_rhythm_does_not():
    time = np.arange(60 * 128) / 128
    sweep = 40 * np.sin(2 * np.pi * (7 * time - 0.04 * time**2))
    for wave, hertz, octaves in ((sweep, 4.6, np.log2(5.24 / 3.96)), (sine(40, 4.5, 60), 4.5, 0)):
        segments = study_of(recording_of(noise(1, 60) + wave, ["C3"]), clusters=2).run.prepared.segments
        (at,) = segments.at(0, np.array([30.0]))
        assert segments.rhythm.notable[at]
        assert (segments.rhythm.hertz[at], segments.rhythm.evolution[at]) == pytest.approx((hertz, octaves), abs=0.2)


def test_frequent_spikes_on_one_channel_all_rank_above_the_background():
    samples, times = noise(19, 300), np.arange(5, 295, 7.3)
    for time in times:
        samples[6, round(time * 128) :][:9] -= 120 * np.bartlett(9)
    leading = study_of(recording_of(samples), clusters=2).run.prepared.unusual[: len(times) + 10]
    assert all(any(event.start - 0.1 < time < event.end for event in leading) for time in times)


@pytest.mark.usefixtures("real_data")
class TestPublicRecordings:
    def test_clusters_separate_seizures(self):
        assert accuracy.seizure_separation().mean() > 0.93

    def test_seizures_are_not_suggested_as_background_and_rest_is(self):
        background, evolving, afterwards, runs, _ = accuracy.suggested_in_clips(accuracy.SET_ASIDE).T
        assert background.mean() < 0.15
        assert background.max() < 0.5
        assert evolving.mean() > 0.7
        assert afterwards.mean() < 0.15
        assert 1 <= runs.min() <= runs.mean() < 1.2
        assert accuracy.resting_background("Subject01_1") == (pytest.approx(1, abs=0.1), 0)

    @pytest.mark.parametrize(("name", "focal", "size"), [("S001R01", True, 250), ("Subject01_1", False, 100)])
    def test_rare_events_in_an_hour_of_rest_are_found(self, name, focal, size):
        found = accuracy.inserted_hour(name, focal, size)
        assert found.purity > 0.9
        assert found.coverage > 0.5
        assert found.quiet < 0.1
        assert found.spikes_in_first_50 >= 9

    def test_closing_the_eyes_shows_as_an_occipital_alpha_cluster(self):
        occipital, closed = accuracy.alpha_cluster()
        assert occipital > 3 * 2 / 19
        assert closed > 0.9

    def test_by_themselves_only_the_closed_eyes_give_an_alpha_cluster(self, real_data):
        opened, closed = (study_of(read_recording(real_data / f"eeg/resting/S001R0{run}.edf")) for run in (1, 2))
        assert not any(name.startswith("Alpha") for name in opened.run.suggested)
        prepared = closed.run.prepared
        alpha = [at for at, cluster in enumerate(closed.partition.clusters) if cluster.name.startswith("Alpha")]
        seconds = np.array([prepared.segments.per_trace(prepared.sizes * (closed.labels == at)) for at in alpha])
        assert prepared.channel_names[seconds.max(axis=0).argmax()] in ("O1", "Oz", "O2", "Po7", "Po8")
        assert seconds.max() > 30
