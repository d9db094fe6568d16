import numpy as np
import pytest

from medclust_gui.eeg import demo
from medclust_gui.eeg.unusual import RUN, SHARP
from medclust_gui.formats.eeg import read_recording
from tests.eeg import accuracy
from tests.eeg.builders import noise, recording_of, sine, study_of


@pytest.fixture(scope="module")
def study():
    return study_of(demo.demo_recording())


def test_the_demos_spikes_and_seizure_lead_the_unusual_events(study):
    prepared = study.run.prepared
    leading = prepared.unusual[:14]
    for at in demo.SPIKES:
        (event,) = (event for event in leading if event.start - 0.05 < at < event.end + 0.05)
        assert (event.reason, prepared.trace_of(event.segment).side) == (SHARP, "left")
    assert leading[0].reason == RUN
    assert (leading[0].start, leading[0].end - leading[0].start) == pytest.approx(demo.SEIZURE, abs=1.5)


def test_the_demos_seizure_has_a_cluster_and_its_slowing_is_on_the_left(study):
    segments = study.run.prepared.segments
    inside = accuracy.seconds_within(segments, demo.SEIZURE[0], sum(demo.SEIZURE))
    assert (np.bincount(study.labels, inside) / np.bincount(study.labels, segments.duration)).max() > 0.8
    assert [(flag.pattern, flag.side) for flag in study.run.prepared.asymmetry.flags] == [("slowing", "left")]
    assert {"Alpha", "Muscle"} <= set(study.run.suggested)


def test_large_waves_are_never_suggested_as_background_even_when_they_are_usual():
    samples = noise(19, 60) + sine(150, 3, 60) * (np.arange(60 * 128) < 45 * 128)
    found = study_of(recording_of(samples), clusters=2)
    assert set(found.run.suggested) == {"High-voltage delta", "Low voltage"}


@pytest.mark.usefixtures("real_data")
class TestPublicRecordings:
    def test_clusters_separate_seizures(self):
        assert accuracy.seizure_separation().mean() > 0.93

    @pytest.mark.parametrize(("name", "focal"), [("Subject00_1", True), ("Subject01_1", False)])
    def test_rare_events_in_an_hour_of_rest_are_found(self, name, focal):
        found = accuracy.inserted_hour(name, focal)
        assert found.purity > 0.9
        assert found.coverage > 0.5
        assert found.spikes_in_first_50 >= 9

    def test_closing_the_eyes_shows_as_an_occipital_alpha_cluster(self):
        occipital, closed = accuracy.alpha_cluster()
        assert occipital > 3 * 2 / 19
        assert closed > 0.9

    def test_by_themselves_only_the_closed_eyes_give_an_alpha_cluster(self, real_data):
        opened, closed = (study_of(read_recording(real_data / f"eeg/resting/S001R0{run}.edf")) for run in (1, 2))
        assert "Alpha" not in opened.run.suggested
        prepared = closed.run.prepared
        alpha = [at for at, cluster in enumerate(closed.partition.clusters) if cluster.suggested == "Alpha"]
        seconds = np.array([prepared.segments.per_trace(prepared.sizes * (closed.labels == at)) for at in alpha])
        assert prepared.channel_names[seconds.max(axis=0).argmax()] in ("O1", "Oz", "O2", "Po7", "Po8")
        assert seconds.max() > 30
