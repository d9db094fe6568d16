from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.eeg.electrodes import read_labels, reference_named, side
from medclust_gui.eeg.filtering import Band
from medclust_gui.eeg.montage import build_montage
from medclust_gui.eeg.pages import read_page
from medclust_gui.workflows.eeg.prepared import display_band
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine, study_of


@pytest.mark.parametrize(("rate", "hertz"), [(128, 50), (128, 60), (200, 59.8), (256, 50.2), (500, 60)])
def test_mains_noise_is_found_and_filtered_from_the_pages(rate, hertz):
    clean = noise(19, 30, rate)
    hum = sine(150, hertz, 30, rate) + (sine(40, 2 * hertz, 30, rate) if rate > 4 * hertz else 0)
    study = study_of(recording_of(clean + hum, rate=rate), clusters=2, restarts=1)
    assert study.kind.summary(study)["mains_hz"] == round(hertz, -1)
    assert f"{round(hertz, -1):.0f} Hz mains noise, which is filtered out" in study.notes[0]
    traces = study.run.prepared.montage.traces
    shown, wanted = (
        read_page(each, traces, 10, 20, display_band(study))[0].samples
        for each in (study.source, recording_of(clean, rate=rate))
    )
    assert np.abs(shown - wanted).max() < 1
    assert display_band(study.with_settings(mains="off")).notch is None


def test_mains_noise_leaves_no_burst_where_a_recording_begins_and_ends():
    clean, band = noise(19, 10, 256), Band(0.5, 70, 50)
    recordings = [recording_of(clean + sine(size, 49.9, 10, 256), rate=256) for size in (300, 0)]
    shown, wanted = (read_page(each, build_montage(each).traces, 0, 10, band)[0].samples for each in recordings)
    assert np.abs(shown - wanted).max() < 10


def test_mains_noise_on_one_electrode_counts_and_chance_does_not():
    assert {
        recording_of(noise(19, seconds, 256, seed), rate=256).mains_hz for seed in range(8) for seconds in (1, 30)
    } == {None}
    samples = noise(19, 30, 256)
    samples[3] += sine(20, 50, 30, 256)
    assert recording_of(samples, rate=256).mains_hz == 50


def test_a_copy_is_clustered_once_and_a_channel_that_differs_for_a_moment_is_none():
    first, second = noise(2, 200)
    spiked = first.copy()
    spiked[128 * 101 + 5] = 300
    recording = recording_of([first, second, 7 - first, second, spiked], ["T7-P7", "C3", "P7-T7", "C4", "O1"])
    assert build_montage(recording).notes == ("Shown but not clustered: P7-T7 (copy), C4 (copy).",)


def test_a_derived_montage_leaves_a_copy_out():
    first, second = noise(2, 20)
    recording = recording_of([first, second, -first], ["T7-P7", "P7-O1", "P7-T7"])
    assert [trace.name for trace in build_montage(recording, "bipolar").traces] == ["T7-P7", "P7-O1"]


@pytest.mark.parametrize(
    ("raw", "its_side"),
    [("Sp1", "left"), ("EEG SP2-REF", "right"), ("LSp", "left"), ("T1", "left"), ("T2", "right"), ("Zy2", "right")],
)
def test_sphenoidal_and_anterior_temporal_leads_are_eeg(raw, its_side):
    label = read_labels([*TEN_TWENTY, raw])[-1]
    assert (label.kind, side(label.electrode)) == ("EEG", its_side)


@pytest.mark.parametrize(
    "raw", ["Temp body", "Light", "Sound", "ERG left", "MEG 001", "MCG 1", "EP C3", "SaO2", "Spare"]
)
def test_other_signal_types_are_no_eeg(raw):
    assert read_labels(["EEG Fpz-Cz", "EEG Pz-Oz", raw])[-1].kind == "other"


@pytest.mark.parametrize("raw", ["C3-A1", "C3 - A1", "EEG C3:A1", "C3/A1", "C3_A1", "C3A1", "C3 (A1)", "C3-left ear"])
def test_the_ways_in_which_a_label_names_its_reference(raw):
    label = read_labels([raw])[0]
    assert (label.electrode, label.reference) == ("C3", "A1")


@pytest.mark.parametrize("text", ["linked mastoids", "A1+A2", "C3,C4", "left and right ear", "average", "LE"])
def test_a_shared_reference_has_no_side(text):
    assert not side(reference_named(text))


@pytest.mark.parametrize("shafts", [("TP", "OF"), ("F", "T"), ("SEEG C", "SEEG P")])
def test_contacts_along_a_shaft_have_no_side_even_where_no_type_says_so(shafts):
    labels = read_labels([f"{shaft}{contact}" for shaft in shafts for contact in range(1, 9)])
    assert {(label.kind, label.electrode) for label in labels} == {("EEG", "")}


def test_a_printed_recording_names_nobody():
    assert repr(replace(recording_of(noise(19, 2)), patient="Jane Doe")) == "<Recording: 19 channels, 2 s>"
