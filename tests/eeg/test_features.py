import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import periodogram

from medclust_gui.eeg.features import BANDS, FEATURES, segment_features
from medclust_gui.eeg.scaling import Neighbours, centred, emphasis, log_feature, min_max, with_context
from medclust_gui.eeg.segments import Segments
from tests.eeg.builders import noise

WORKED = (
    "35.355 49.999 49.999 0.002 0.008 0.031 0.53 35.351 0.188 0.016 0.002 2804.0 157302 1791.7 99718 9.000 1250.0 "
    "56.198 0.9926 3569.4 457.01 18 9 8.5"
)


def one_at_a_time(x, rate):
    x = x - x.mean()
    slope, turn = np.diff(x) * rate, np.diff(x, 2) * rate**2
    padded = max(len(x), 4 * rate)
    frequencies, density = periodogram(x, rate, "hann", padded, detrend=False)
    frequencies, power = frequencies.round(9), density * rate / padded
    span = (frequencies >= 0.5) & (frequencies < 30)
    return [
        *(x.std(), x.max(), -x.min()),
        *(np.sqrt(power[(frequencies >= low) & (frequencies < high)].sum()) for low, high in BANDS.values()),
        *(abs(slope).max(), abs(turn).max(), abs(slope).mean(), abs(turn).mean()),
        np.average(frequencies[span], weights=power[span]),
        *(x.var(), slope.std() / x.std(), turn.std() / slope.std() / (slope.std() / x.std())),
        *(abs(np.diff(x)).sum(), (x[1:-1] ** 2 - x[:-2] * x[2:]).mean()),
        np.count_nonzero(np.diff(x >= 0)) * rate / len(x),
        frequencies[span][power[span].argmax()],
        np.count_nonzero((x[1:-1] > x[:-2]) & (x[1:-1] >= x[2:])) * rate / len(x),
    ]


def segments_of(features, channels):
    """One-second segments, with the channels one after another."""
    count = len(features) // channels
    start = np.tile(np.arange(count, dtype=float), channels)
    return Segments(np.repeat(np.arange(channels), count), start, start + 1, features, np.zeros(len(features)))


def test_the_24_features_of_the_worked_example():
    signal = 50 * np.cos(2 * np.pi * 9 * np.arange(256) / 128 + 0.3)
    found = segment_features(signal, np.array([0, 256]), 128)[0]
    for name, value, text in zip(FEATURES, found, WORKED.split(), strict=True):
        assert f"{value:.{len(text.partition('.')[2])}f}" == text, name


@given(st.lists(st.integers(8, 640), min_size=1, max_size=6))
def test_segments_side_by_side_equal_each_by_itself(lengths):
    borders = np.cumsum([0, *lengths])
    signal = noise(1, 30)[0].astype(float) + 40
    expected = [one_at_a_time(piece, 128) for piece in np.split(signal, borders)[1:-1]]
    np.testing.assert_allclose(segment_features(signal, borders, 128), expected, rtol=1e-3, atol=1e-4)


def test_flat_and_tiny_segments_give_zeros_and_never_nan():
    found = segment_features(np.concatenate([np.full(100, 3.0), [1, 5, -2]]), np.array([0, 100, 101, 103]), 128)
    assert not found[:2].any()
    assert np.isfinite(found).all()


def test_logs_centring_and_context_of_the_worked_example():
    segments = segments_of(np.array([[10], [10], [40], [20], [20], [80]], np.float32), 2)
    departure = centred(log_feature(segments.features[:, 0], floor=0), segments)
    context = Neighbours(segments.middle, segments.duration).mean(departure)
    assert departure == pytest.approx([0, 0, 1.3863] * 2, abs=1e-4)
    assert context == pytest.approx([0, 0.4621, 0.6931] * 2, abs=1e-4)


def test_time_is_no_coordinate_and_context_ends_at_one_second():
    features = np.random.default_rng(0).lognormal(size=(80, 24)).astype(np.float32)
    features[0::10] = features[9::10] = 1  # so that every block of ten seconds has the same neighbours
    order = np.r_[0:10, 20:30, 10:20, 30:40]  # swap two blocks, on both channels
    order = np.concatenate([order, order + 40])
    before, after = (with_context(segments_of(each, 2)) for each in (features, features[order]))
    np.testing.assert_allclose(after.space, before.space[order], atol=1e-4)


def test_the_papers_scaling_is_min_max_with_constants_at_zero():
    assert min_max(np.array([[1, 7], [3, 7], [5, 7]], np.float32)).tolist() == [[0, 0], [0.5, 0], [1, 0]]


def test_a_constant_feature_is_zero_in_our_scaling_too():
    assert not with_context(segments_of(np.full((20, 24), 3.3, np.float32), 2)).space.any()


def test_prominent_segments_count_for_more_but_never_outweigh_the_rest():
    assert emphasis(np.array([0.5] * 998 + [1.5, 3.0]))[-3:].tolist() == [1, 1, 64]
    assert emphasis(np.array([0.5] * 900 + [9.0] * 100)).sum() == 1500
