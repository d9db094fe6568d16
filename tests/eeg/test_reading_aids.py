"""Trends, similar waves, the voltage map and the posterior rhythm, against signals whose content is known."""

import numpy as np
import pytest
from scipy.signal import welch

from medclust_gui.eeg import demo
from medclust_gui.eeg.montage import build_montage
from medclust_gui.eeg.posterior import in_words, posterior_rhythms
from medclust_gui.eeg.recording import Stretch
from medclust_gui.eeg.similar import find_similar
from medclust_gui.eeg.trends import TREND_HZ, compute_trends, trend_traces
from medclust_gui.eeg.voltage_map import place_of, voltage_map
from medclust_gui.jobs.errors import UserError
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine

NOTHING = np.empty((0, 2))


def trends_of(recording, columns, **options):
    sides = trend_traces(build_montage(recording, "bipolar").traces, build_montage(recording).traces)
    return compute_trends(recording, sides, columns, **options)


@pytest.mark.parametrize("glance", [False, True])
def test_trends_show_a_left_rhythm_at_its_time_frequency_and_size(glance):
    samples = noise(19, 240, sd=1)
    samples[TEN_TWENTY.index("C3"), 120 * 128 :] += sine(25, 10, 120)
    trends = trends_of(recording_of(samples), 8, glance=glance)
    assert (trends.sides, trends.aeeg_traces) == (("Left", "Right"), ("C3-P3", "C4-P4"))
    assert TREND_HZ[trends.power[0, 6].argmax()] == 10
    assert trends.aeeg[0, 6] == pytest.approx([50, 50], rel=0.1)
    assert trends.aeeg[1].max() < 8
    assert trends.asymmetry[6] > 0.7 > 0.1 > abs(trends.asymmetry[1])


def test_the_trends_of_a_part_are_that_part_of_the_whole():
    recording = recording_of(noise(2, 240), ["C3", "C4"])
    whole, part = trends_of(recording, 8), trends_of(recording, 2, span=(120, 180))
    np.testing.assert_allclose(part.power, whole.power[:, 4:6], rtol=1e-4)


def test_the_spectrogram_is_welchs_and_a_pause_stays_empty():
    samples = noise(1, 120)
    recording = recording_of(samples, ["Cz"], stretches=(Stretch(0, 60, 0), Stretch(120, 60, 60)))
    trends = trends_of(recording, 3)
    assert (trends.sides, trends.asymmetry, np.isnan(trends.power[0, 1]).all()) == (("All",), None, True)
    np.testing.assert_allclose(
        trends.power[0, 2], welch(samples[0, 60 * 128 :], 128, nperseg=256, noverlap=0)[1][1:41], rtol=0.03
    )


@pytest.mark.parametrize("montage", ["recorded", "bipolar"])
def test_one_spike_of_the_demo_finds_the_others_and_nothing_else(montage):
    recording = demo.demo_recording()
    traces = build_montage(recording, montage).traces
    rows = [row for row, trace in enumerate(traces) if "T7" in trace.sites]
    matches = find_similar(recording, traces, rows, demo.SPIKES[2] - 0.4, demo.SPIKES[2] + 0.4)
    found = matches.times[matches.scores >= matches.beyond_chance]
    between = found[(found < demo.SEIZURE[0]) | (found > sum(demo.SEIZURE))]  # the seizure is made of such spikes
    np.testing.assert_allclose(np.sort(between), demo.SPIKES, atol=0.02)
    with pytest.raises(UserError, match="Select one spike"):
        find_similar(recording, traces, rows, 0, 60)


@pytest.mark.parametrize("montage", ["recorded", "bipolar", "transverse"])
def test_the_map_finds_a_field_on_the_right_from_any_montage(montage):
    places = np.array([demo.POSITIONS[label] for label in TEN_TWENTY])
    volts = -100 * np.exp(-0.5 * np.square((places - demo.POSITIONS["F8"]) / 0.4).sum(axis=1))
    traces = build_montage(recording_of(noise(19, 2)), montage).traces
    found = voltage_map(traces, np.array([volts[list(each.channels)] @ each.weights for each in traces]))
    by_name = dict(zip(found.names, found.at_electrodes, strict=True))
    # Chains that share no electrode leave their offsets open.
    room = 0.5 if montage == "recorded" else 25
    np.testing.assert_allclose([by_name[label] for label in TEN_TWENTY], volts - volts.mean(), atol=room)
    down, across = np.unravel_index(found.field.argmin(), found.field.shape)
    assert down < len(found.field) / 2 < across


def test_places_agree_with_the_ten_twenty_layout():
    for label, electrode in (("F3", "F3"), ("T6", "P8"), ("Fp1", "FP1"), ("O2", "O2"), ("Pz", "PZ")):
        assert place_of(electrode) == pytest.approx(demo.POSITIONS[label], abs=0.04)


def test_the_posterior_rhythm_is_found_only_at_the_back_and_outside_what_is_avoided():
    def measured(labels, avoided=NOTHING):
        samples = noise(19, 120, sd=8)
        samples[[TEN_TWENTY.index(label) for label in labels], : 60 * 128] += sine(30, 9.3, 60)
        recording = recording_of(samples)
        return posterior_rhythms(recording, build_montage(recording).traces, avoided)

    for each in measured(["O1", "O2"]):
        assert (each.hertz, each.microvolts) == (pytest.approx(9.3, abs=0.1), pytest.approx(60, rel=0.1))
    assert "no clear peak on the right (T6-O2)" in in_words(measured(["O1"]))
    for found in (measured([]), measured(["F7", "F8"]), measured(["O1", "O2"], np.array([[0, 60]]))):
        assert in_words(found).startswith("None was found")
