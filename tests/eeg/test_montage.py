import numpy as np
import pytest

from medclust_gui.eeg.electrodes import mirrored, read_labels, side
from medclust_gui.eeg.filtering import Band
from medclust_gui.eeg.montage import build_montage, is_bipolar, own_montage, read_traces
from medclust_gui.eeg.pages import read_page, thinned
from medclust_gui.eeg.recording import Stretch
from medclust_gui.jobs.errors import UserError
from tests.eeg.builders import TEN_TWENTY, noise, recording_of

SAMPLES = noise(19, 4)
AT = dict(zip(TEN_TWENTY, SAMPLES, strict=True))


def signals(recording, name, **options):
    traces = build_montage(recording, name, **options).traces
    return dict(zip((trace.name for trace in traces), read_traces(recording, traces, 0, 512), strict=True))


@pytest.mark.parametrize(
    ("raw", "name", "kind", "electrode"),
    [
        ("EEG Fp1-REF", "Fp1-REF", "EEG", "FP1"),
        ("O1..", "O1", "EEG", "O1"),
        (" t3 ", "t3", "EEG", "T7"),
        ("EEG T6-LE", "T6-LE", "EEG", "P8"),
        ("EEG EKG1-REF", "EKG1-REF", "ECG", ""),
        ("LOC-A2", "LOC-A2", "EOG", ""),
        ("ECG ECG1", "ECG1", "ECG", ""),
        ("EOG left", "EOG left", "EOG", ""),
        ("EEG A2-A1", "A2-A1", "other", ""),
        ("Status", "Status", "status", ""),
        ("LH3", "LH3", "EEG", ""),
        ("", "unnamed", "EEG", ""),
    ],
)
def test_labels(raw, name, kind, electrode):
    label = read_labels([raw])[0]
    assert (label.name, label.kind, label.electrode) == (name, kind, electrode)


def test_odd_is_left_and_mirrors_to_even():
    assert [side(each) for each in ("FP1", "T8", "FT10", "CZ", "X1")] == ["left", "right", "right", "", ""]
    assert [mirrored(each) for each in ("FP1", "T8", "FT9", "FT10", "CZ")] == ["FP2", "T7", "FT10", "FT9", "CZ"]


def test_a_numbered_cap_is_not_taken_for_ten_twenty_positions():
    labels = read_labels([f"{bank}{number}" for bank in "ABC" for number in range(1, 33)])
    assert {(label.kind, label.electrode) for label in labels} == {("EEG", "")}


@pytest.mark.parametrize("names", [{}, {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}])
def test_the_double_banana_in_the_files_own_style_of_names(names):
    found = signals(recording_of(SAMPLES, [f"EEG {names.get(each, each)}-Ref" for each in TEN_TWENTY]), "bipolar")
    assert len(found) == 18
    np.testing.assert_allclose(found["T7-P7" if names else "T3-T5"], AT["T3"] - AT["T5"], atol=1e-4)


def test_transverse_and_ear_montages_from_a_referential_or_a_bipolar_file():
    ears = noise(2, 4, seed=1)
    found = signals(recording_of([*SAMPLES, *ears], [*TEN_TWENTY, "A1", "A2"]), "ear")
    np.testing.assert_allclose([found["T3-A1"], found["O2-A2"]], [AT["T3"] - ears[0], AT["O2"] - ears[1]], atol=1e-4)
    across = signals(recording_of(SAMPLES), "transverse")
    assert (len(across), list(across)[:3]) == (18, ["F7-Fp1", "Fp1-Fp2", "Fp2-F8"])
    banana = signals(recording_of(SAMPLES), "bipolar")
    derived = signals(recording_of(list(banana.values()), list(banana)), "transverse")
    assert "F3-Fz" not in derived  # no channel joins the midline to the rest
    np.testing.assert_allclose(derived["T3-C3"], AT["T3"] - AT["C3"], atol=1e-3)


def test_an_own_montage_has_chains_and_says_what_it_lacks():
    recording = recording_of(SAMPLES)
    made = own_montage(recording, "Mine", "fp1-F7-T7\nT4-Cz, O1-Avg, Pz, Sp1-T3")
    assert [(each.name, each.chain) for each in made.traces] == [
        *(("fp1-F7", 0), ("F7-T3", 0), ("T4-Cz", 1), ("O1-Avg", 1), ("Pz", 1))
    ]
    np.testing.assert_allclose(read_traces(recording, made.traces, 0, 512)[2], AT["T4"] - AT["Cz"], atol=1e-4)
    assert made.notes == ("This recording cannot give Sp1-T3.",)
    with pytest.raises(UserError, match="these channels: Fp1"):
        own_montage(recording, "Mine", "X1-X2")


def test_channels_with_different_references_are_never_subtracted():
    recording = recording_of(SAMPLES[:4], ["Fp1-A1", "F7-A1", "T3-A2", "Fp2-A2"])
    assert not is_bipolar(recording)
    assert list(signals(recording, "bipolar")) == ["Fp1-F7"]


def test_a_bipolar_file_is_recognised_reordered_and_not_averaged():
    recording = recording_of(SAMPLES[:4], ["P7-T7", "F7-T7", "FP1-F7", "F8-T8"])
    found = signals(recording, "bipolar")
    assert list(found) == ["Fp1-F7", "F7-T7", "T7-P7", "F8-T8"]
    np.testing.assert_array_equal(found["T7-P7"], -SAMPLES[0])
    average = build_montage(recording, "average")
    assert average.name == "recorded"
    assert "already bipolar" in average.notes[0]


def test_the_average_leaves_out_ecg_ears_flat_and_excluded_channels():
    samples = [*SAMPLES[:6], np.zeros(512)]
    found = signals(recording_of(samples, ["C3", "C4", "Cz", "T3", "A1", "ECG", "O1"]), "average", exclude=["t7"])
    assert list(found) == ["C3-Avg", "C4-Avg", "Cz-Avg", "T3-Avg", "ECG", "O1"]
    np.testing.assert_allclose(found["C3-Avg"], SAMPLES[0] - SAMPLES[:3].mean(axis=0), atol=1e-4)


def test_the_user_decides_what_is_clustered():
    late = np.append(np.zeros(511), 5)
    recording = recording_of([*SAMPLES[:3], np.full(512, 7), late], ["F7", "T3", "ECG", "T5", "O1"])

    def clustered(*arguments, **options):
        return [trace.name for trace in build_montage(recording, *arguments, **options).traces if trace.analysed]

    assert clustered() == ["F7", "T3", "O1"]
    assert build_montage(recording).notes == ("Shown but not clustered: ECG, T5 (flat).",)
    assert clustered(include=["ecg", "T5"], exclude=["F7"]) == ["T3", "ECG", "T5", "O1"]
    assert clustered("bipolar") == ["F7-T3"]
    assert clustered("bipolar", exclude=["F7"]) == []
    with pytest.raises(UserError, match=r"no channel X9\. Its channels are F7, T3"):
        clustered(exclude=["X9"])


def test_a_page_keeps_true_times_and_thinning_keeps_a_spike():
    samples = np.zeros((1, 2560))
    samples[0, 1280 + 333] = -200
    recording = recording_of(samples, ["Cz"], stretches=(Stretch(0, 10, 0), Stretch(25, 10, 10)))
    before, after = read_page(recording, build_montage(recording).traces, 8, 30, Band())
    assert (before.times[0], after.times[0], after.times[-1]) == (8, 25, 30)
    assert after.times[after.samples[0].argmin()] == 25 + 333 / 128
    coarse = thinned(after, 0.1)
    assert len(coarse.times) < 60
    assert coarse.samples.min() == after.samples.min()
