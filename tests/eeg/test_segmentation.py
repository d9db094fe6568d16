import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, find_peaks, sosfiltfilt

from medclust_gui.eeg import segmentation, segments
from medclust_gui.eeg.filtering import ANALYSIS_BAND, Band, filtered
from medclust_gui.eeg.montage import build_montage
from medclust_gui.eeg.recording import Stretch
from medclust_gui.eeg.segmentation import change_measure, segment_borders
from medclust_gui.eeg.segments import cut_segments, denoising_levels
from medclust_gui.jobs.errors import UserError
from medclust_gui.wavelets.settings import DenoiseSettings
from tests.eeg.builders import noise, recording_of, sine


def cut(samples, rate=128, stretches=None, **options):
    recording = recording_of(samples, ["C3", "C4", "Cz"][: len(samples)], rate, stretches)
    return cut_segments(recording, build_montage(recording).traces, **options)


def whole(signal, rate, band, step=1):
    span = range(len(signal))
    return filtered(lambda first, end: signal[None, first:end], span, span, rate, band, step)[0]


def test_change_measure_of_the_worked_example():
    signal = np.array([1, -1, 1, -1, 1, -1, 3, -3, 3, -3, 3, -3], float)
    assert change_measure(signal, 2, 7).tolist() == [7, 0, 0, 8, 23, 22, 7, 0, 0]


def test_change_measure_is_the_same_across_its_blocks(monkeypatch):
    signal = noise(1, 20)[0]
    expected = change_measure(signal, 64, 7)
    monkeypatch.setattr(segmentation, "BLOCK", 100)
    np.testing.assert_allclose(change_measure(signal, 64, 7), expected, atol=1e-4)


@pytest.mark.parametrize("rate", [128, 256])
def test_a_change_of_amplitude_and_one_of_frequency_are_the_only_borders(rate):
    signal = np.concatenate([sine(20, 10, 4, rate), sine(80, 10, 4, rate), sine(80, 3, 4, rate)])
    borders = segment_borders(signal, np.array([len(signal)]), rate, 0.5) / rate
    np.testing.assert_allclose(borders, [0, 4, 8, 12], atol=0.01)


@given(st.integers(0, 999), st.sampled_from([0, 1]))
def test_borders_are_the_peaks_that_scipy_finds(seed, growth):
    signal = noise(1, 60, seed=seed)[0] * np.linspace(1, 1 + growth, 60 * 128)
    change = change_measure(signal, 64, 7)
    expected = find_peaks(change, height=change.mean(), distance=64)[0] + 64
    assert segment_borders(signal, np.array([len(signal)]), 128, 0.5)[1:-1].tolist() == expected.tolist()


def test_equal_peaks_of_a_test_signal_stay_a_window_apart():
    signal = np.tile(np.repeat([0, 100, 0, 30], [7, 9, 11, 13]), 200).astype(float)
    assert np.diff(segment_borders(signal, np.array([len(signal)]), 128, 0.5)).min() >= 64


def test_steady_signal_is_split_evenly_and_a_short_stretch_is_one_segment():
    assert segment_borders(np.zeros(1636), np.array([1536, 1636]), 128, 0.5).tolist() == [0, 512, 1024, 1536, 1636]


@given(st.lists(st.integers(1, 900), min_size=1, max_size=4), st.sampled_from([64, 100, 256, 500, 1000]))
def test_segments_tile_the_recorded_time_and_cross_no_gap(lengths, rate):
    lengths = np.array([rate, *lengths]) / rate
    stored = np.cumsum(lengths) - lengths
    stretches = tuple(
        Stretch(at + 3 * k, length, at) for k, (at, length) in enumerate(zip(stored, lengths, strict=True))
    )
    found = cut(noise(2, lengths.sum(), rate), rate, stretches)
    assert np.isfinite(found.features).all()
    assert 0 < found.duration.min() <= found.duration.max() <= 5
    for rows in found.rows.values():
        start, end = found.start[rows], found.end[rows]
        breaks = np.flatnonzero(start[1:] != end[:-1])
        np.testing.assert_allclose(start[np.append(0, breaks + 1)], [each.start for each in stretches])
        np.testing.assert_allclose(end[np.append(breaks, -1)], [each.end for each in stretches])


def test_no_filter_carries_a_jump_across_a_gap():
    stretches = (Stretch(0, 10, 0), Stretch(60, 10, 10))
    plain = noise(1, 20)
    shifted = plain + np.repeat([0, 5000], 1280)
    before, after = cut(plain, stretches=stretches), cut(shifted, stretches=stretches)
    np.testing.assert_allclose(after.features[:, :3], before.features[:, :3], rtol=1e-3)


def test_the_filter_equals_butterworth_run_both_ways():
    signal = noise(1, 40, 1024)[0].astype(float)
    expected = sosfiltfilt(
        np.vstack([butter(2, 1, "high", fs=1024, output="sos"), butter(2, 15, fs=1024, output="sos")]), signal
    )
    inner = slice(5000, -5000)
    np.testing.assert_allclose(whole(signal, 1024, Band(1, 15))[inner], expected[inner], atol=0.05)


@pytest.mark.parametrize(("band", "hum"), [(Band(0.5, None, 50), 50), (Band(0.5, None, 60), 60), (ANALYSIS_BAND, 50)])
def test_mains_hum_goes_and_alpha_stays_in_phase(band, hum):
    alpha = sine(30, 10, 20, 256)
    np.testing.assert_allclose(whole(alpha + sine(100, hum, 20, 256), 256, band)[800:-800], alpha[800:-800], atol=0.6)


def test_fast_recordings_are_thinned_without_aliasing_or_delay():
    thinned = whole(sine(30, 10, 20, 512) + sine(100, 118, 20, 512), 512, ANALYSIS_BAND, step=4)
    np.testing.assert_allclose(thinned[400:-400], sine(30, 10, 20)[400:-400], atol=0.05)


def test_blocks_and_groups_of_channels_change_nothing(monkeypatch):
    samples = noise(3, 60, 256)
    expected = cut(samples, 256)
    monkeypatch.setattr(segments, "BLOCK_S", 13.0)
    monkeypatch.setattr(segments, "HELD_SAMPLES", 1)
    found = cut(samples, 256)
    assert np.isin(found.start + 100 * found.trace, expected.start + 100 * expected.trace).mean() > 0.97


def test_denoising_touches_only_fast_activity():
    assert [denoising_levels(rate) for rate in (50, 128, 256, 500)] == [1, 2, 3, 3]
    samples = sine(40, 5, 30, 256) + np.random.default_rng(0).normal(0, 10, (1, 30 * 256))
    plain, denoised = cut(samples, 256), cut(samples, 256, denoising=DenoiseSettings("soft"))
    theta, beta = (np.median(denoised.features[:, at]) / np.median(plain.features[:, at]) for at in (0, 10))
    assert theta == pytest.approx(1, abs=0.05)
    assert beta < 0.3


def test_too_many_channel_hours_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(segments, "MAX_CHANNEL_HOURS", 0.001)
    with pytest.raises(UserError, match="channel-hours"):
        cut(noise(1, 10))
