import numpy as np
import pytest

from medclust_gui.eeg.asymmetry import Flag, compare_sides
from medclust_gui.eeg.montage import build_montage
from medclust_gui.formats.eeg.recordings import read_recording
from tests.eeg.builders import TEN_TWENTY, noise, recording_of, sine


def compared(recording):
    return compare_sides(recording, build_montage(recording).traces)


def changed(labels, change):
    samples = noise(19, 80)
    rows = [TEN_TWENTY.index(label) for label in labels]
    samples[rows] = change(samples[rows])
    return compared(recording_of(samples))


@pytest.mark.parametrize(("side", "labels"), [("left", ("F7", "T3")), ("right", ("F8", "T4"))])
def test_slowing_and_attenuation_are_flagged_on_their_own_side_only(side, labels):
    assert changed(labels, lambda x: x + sine(35, 2, 80)).flags == (Flag("slowing", side, labels),)
    assert changed(labels, lambda x: x * 0.45).flags == (Flag("attenuation", side, labels),)


def test_band_power_is_in_square_microvolts_and_positive_means_left():
    found = compared(recording_of([sine(20, 10, 40), sine(10, 10, 40)], ["O1", "O2"]))
    assert found.power[:, 0, 2] == pytest.approx([200, 50], rel=1e-3)
    assert found.decibels[0, 2] == pytest.approx(6.02, abs=0.01)


def test_a_passing_or_two_sided_change_is_not_flagged():
    assert not changed(["T3", "T5"], lambda x: x + sine(200, 2, 80) * (np.arange(80 * 128) < 25 * 128)).flags
    assert not changed(["T3", "T4"], lambda x: x + sine(60, 2, 80)).flags


def test_muscle_on_one_side_does_not_make_the_other_attenuated():
    assert not changed(["F7", "T3"], lambda x: x + sine(30, 21, 80) + sine(30, 27, 80)).flags


def test_weak_slow_waves_on_one_side_do_not_make_good_alpha_slowing():
    left, right = noise(2, 80, sd=10) * [[1], [0.5]] + sine(30, 10, 80)
    assert not compared(recording_of([left, right], ["O1", "O2"])).flags


def test_the_electrode_next_to_an_unnamed_reference_is_not_attenuated_but_a_weak_one_is():
    samples = noise(19, 80)
    assert not compared(recording_of(samples - 0.8 * samples[TEN_TWENTY.index("T4")])).flags
    assert changed(["T4"], lambda x: x * 0.45).flags == (Flag("attenuation", "right", ("T4",)),)


def test_electrodes_that_came_off_are_not_attenuated():
    assert not changed(["T4", "T6"], lambda x: x * (np.arange(80 * 128) < 8 * 128)).flags


def test_a_flat_ear_is_the_reference_unless_both_are_flat():
    samples = np.vstack([noise(19, 40), np.zeros((2, 40 * 128))])
    one, both = recording_of(samples[:20], [*TEN_TWENTY, "A1"]), recording_of(samples, [*TEN_TWENTY, "A1", "A2"])
    assert (len(compared(one).left), len(compared(both).left)) == (0, 8)
    assert "The reference, A1, is one-sided" in one.notes[1]


def test_a_reference_on_one_side_makes_no_pairs_of_unlike_channels():
    recording = recording_of(noise(4, 40), ["T3-A1", "T4-A1", "C3-A1", "C4-A2"])
    assert compared(recording).left == ("C3-A1",)


def test_without_mirrored_channels_nothing_is_claimed():
    assert "could not be compared" in compared(recording_of(noise(2, 40), ["Fz", "C3"])).statements[0]


@pytest.mark.parametrize("name", ["Subject00_1", "Subject00_2", "Subject01_1", "Subject01_2", "S001R01", "S001R02"])
def test_healthy_volunteers_are_not_flagged(real_data, name):
    found = compared(read_recording(real_data / f"eeg/resting/{name}.edf"))
    assert len(found.left) >= 8
    assert not found.flags
