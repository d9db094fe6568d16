import json
from datetime import date

import edfio
import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.eeg.event_rules import merge_spans
from medclust_gui.eeg.features import FEATURES
from medclust_gui.eeg.labelling import Place, Span, spans_of
from medclust_gui.eeg.montage import build_montage
from medclust_gui.eeg.recording import Stretch
from medclust_gui.figures.case_export import export_case
from medclust_gui.jobs.errors import UserError
from medclust_gui.review.partition import Cluster
from medclust_gui.workflows.eeg.review import cluster_colours, labelled, review_of
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.opening import open_study, save_study
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of, write_edf
from tests.exported import read_rows

T3 = (Place("T3", ("T7",)),)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two minutes, with a rhythm on the left side from 40 to 50 s and from 80 to 85 s."""
    samples = noise(19, 120)
    for onset, length in ((40, 10), (80, 5)):
        for label, size in (("F7", 120), ("T3", 250), ("T5", 120)):
            samples[TEN_TWENTY.index(label), onset * 128 :][: length * 128] += sine(size, 5, length)
    header = {
        "patient": edfio.Patient(code="ID4711", name="Zyx"),
        "recording": edfio.Recording(startdate=date(2019, 5, 6)),
    }
    path = write_edf(tmp_path_factory.mktemp("eeg") / "case.edf", samples, ["EEG =1+1", *TEN_TWENTY[1:]], **header)
    return open_study(path).with_settings(clusters=3).analysed()


@pytest.fixture(scope="module")
def named(study):
    prepared = study.run.prepared
    return study.named({int(study.labels[prepared.segments.at(6, np.array([45.0]))[0]]): "Seizure"})


def timings(study):
    return [(event.name, round(event.onset, 3), round(event.duration, 3)) for event in review_of(study).events]


def test_suggestions_and_background_make_no_events(study):
    assert timings(study) == timings(study.named({0: "background", 1: "Background · 9 Hz"})) == []


def test_a_named_cluster_becomes_events_with_count_and_burden(named):
    events, (burden,) = review_of(named).events, review_of(named).burdens
    np.testing.assert_allclose([(event.onset, event.duration) for event in events], [(40, 10), (80, 5)], atol=1)
    assert events[0].channels[0] == "T3"
    assert set(events[0].channels) <= {"F7", "T3", "T5"}
    assert (burden.count, burden.per_hour) == (2, 60)
    assert burden.share == pytest.approx(15 / 120, abs=0.015)


def test_a_dragged_span_keeps_its_exact_times_and_later_labels_lie_on_top(study):
    study = labelled(study, [Span(10.123, 20)], "Chewing")
    study = labelled(study, [Span(13, 16)], "")
    study = labelled(study, [Span(18, 18.07, T3), Span(119, 500, T3)], "Spike")
    assert timings(study) == [("Chewing", 10.123, 2.877), ("Chewing", 16, 4), ("Spike", 18, 0.07), ("Spike", 119, 1)]


def test_clusters_of_one_name_share_a_colour(study):
    colours = study.kind.colours(study.named({0: "Seizure", 1: "Eye", 2: "seizure · 5 Hz"}))
    assert colours[0] == colours[2] != colours[1]


def test_one_relabelled_segment_changes_no_other(named):
    prepared = named.run.prepared
    spans = spans_of(prepared.segments, prepared.montage.traces, np.array([77]))
    assert np.flatnonzero(labelled(named, spans, "Spike").labels != named.labels).tolist() == [77]


@pytest.mark.parametrize("montage", ["bipolar", "average"])
def test_names_and_labels_survive_clustering_another_montage(named, montage):
    before = labelled(named, [Span(5, 7, T3)], "Spike")
    after = before.with_settings(montage=montage).analysed()
    spike, *seizures = review_of(after).events
    assert (spike.onset, spike.duration) == (5, 2)
    assert set(spike.channels) == ({"F7-T3", "T3-T5"} if montage == "bipolar" else {"T3-Avg"})
    np.testing.assert_allclose([(event.onset, event.duration) for event in seizures], [(40, 10), (80, 5)], atol=1.5)
    assert timings(after.with_settings(montage="recorded").analysed()) == timings(before)


def test_a_label_outlives_the_clustering_of_its_channel(study):
    without = labelled(study, [Span(5, 7, T3)], "Spike").with_settings(exclude=("T3",)).analysed()
    assert timings(without) == [("Spike", 5, 2)]


def test_another_montage_shows_each_name_at_its_electrodes(named):
    review, traces = review_of(named), build_montage(named.source, "bipolar").traces
    codes = [review.on(traces).codes_at(row, np.array([45.0]))[0] for row in range(len(traces))]
    seizing = {trace.name for trace, code in zip(traces, codes, strict=True) if review.names[code] == "Seizure"}
    assert {"F7-T3", "T3-T5"} <= seizing <= {"F7-T3", "T3-T5", "T5-O1"}


def test_no_event_lies_in_a_pause():
    study = study_of(recording_of(noise(19, 20), stretches=(Stretch(0, 10, 0), Stretch(10.5, 10, 10))))
    assert timings(labelled(study, [Span(8, 12)], "A")) == [("A", 8, 2), ("A", 10.5, 1.5)]
    with pytest.raises(UserError, match="recorded time"):
        labelled(study, [Span(10.1, 10.4)], "A")


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 9)), max_size=12))
def test_merged_spans_cover_exactly_what_their_parts_cover(spans):
    starts, lengths = np.array(spans, float).reshape(-1, 2).T
    onsets, ends, joined = merge_spans(starts, starts + lengths, within=0)
    assert (ends - onsets).sum() == len({at for start, length in spans for at in range(start, start + length)})
    assert (onsets[1:] > ends[:-1]).all()
    assert (onsets[joined] <= starts).all()


def test_a_signed_review_reopens_as_it_was(named, tmp_path):
    signed = labelled(named, [Span(5, 7, T3)], "Spike").with_settings(montage="bipolar").analysed().signed("Reader")
    save_study(signed, tmp_path / "a.medclust")
    reopened = open_study(tmp_path / "a.medclust")
    assert timings(reopened) == timings(signed)
    np.testing.assert_array_equal(reopened.labels, signed.labels)
    np.testing.assert_array_equal(reopened.run.prepared.space, signed.run.prepared.space)


def test_the_export_holds_segments_and_events_and_no_identity(named, tmp_path):
    study = labelled(named, [Span(5, 9, T3)], "=cmd()")
    export_case(study, tmp_path, tmp_path, ExportSettings(anonymous=True))
    rows = read_rows(tmp_path / "segments.csv")
    assert list(rows[0])[:4] == ["channel", "start_s", "end_s", "cluster"]
    assert set(FEATURES) < set(rows[0])
    assert rows[0]["channel"] == "'=1+1"
    assert {("Seizure", "confirmed"), ("'=cmd()", "labelled")} < {(row["name"], row["name_is"]) for row in rows}
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["n_clusters"] == 3
    found = mne.read_annotations(tmp_path / "events.edf")
    assert list(found.description) == ["DRAFT, not signed", "=cmd()", "Seizure", "Seizure"]
    np.testing.assert_allclose(found.onset[1:], [event.onset for event in review_of(study).events], atol=1e-4)
    for file in tmp_path.iterdir():
        assert not any(word in file.read_bytes() for word in (b"Zyx", b"ID4711", b"MAY-2019", b"2019-05"))


def test_the_papers_scaling_and_the_plane_are_options(study):
    paper = study.with_settings(scaling="paper").analysed().run.prepared
    assert (paper.space.shape[1], paper.space.min(), paper.space.max(), paper.weights) == (24, 0, 1, None)
    assert study.with_settings(in_plane=True).analysed().run.clustering.centres.shape == (3, 2)


def test_the_denoising_preview_shows_the_trace_and_time_in_view(study):
    wanted = study.with_settings(denoiser="soft").state.settings
    sample = study.kind.denoising_sample(study, ("T3", 40.0), wanted)
    assert sample.caption.startswith("T3 from 00:00:40")
    assert sample.after.std() == pytest.approx(250 / 2**0.5, rel=0.05)
    assert 1 < (sample.before - sample.after).std() < 15


def test_unnamed_clusters_share_a_colour_only_if_they_look_alike():
    looks = ("Evolving theta · 400 µV", "Evolving theta · 900 µV", "Muscle")
    one, alike, other = cluster_colours([Cluster("Unnamed", each, 1, at, fit=0.0) for at, each in enumerate(looks)])
    assert one == alike != other


def test_a_rhythmic_cluster_is_listed_at_its_own_pace_and_not_that_of_its_harmonics():
    samples = noise(19, 90)
    wave = sine(200, 3, 30) + sine(130, 6, 30) + sine(110, 9, 30)
    samples[:, 30 * 128 : 60 * 128] += np.outer(np.linspace(1.2, 0.3, 19), wave)
    study = study_of(recording_of(samples), clusters=3)
    at = [each.name for each in study.partition.clusters].index("Rhythmic delta")
    assert study.kind.cluster_facts(study)["Hz"][at] == pytest.approx(3, abs=0.3)
    assert study.kind.summary(study)["clusters"][at]["mean_frequency_hz"] > 4.5
