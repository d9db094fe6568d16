import sys

import mne
import numpy as np
import pytest
from scipy.io import savemat

from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.workflows.eeg.kind import KIND
from tests.eeg.builders import noise, study_of

LABELS = ["C3", "C4", "Cz"]
SAMPLES = (noise(3, 10, 200) * 10).round() / 10


def write_fif(folder):
    raw = mne.io.RawArray(SAMPLES * 1e-6, mne.create_info(LABELS, 200, "eeg"), first_samp=400, verbose="error")
    raw.set_annotations(mne.Annotations([2.0], [0.5], ["mark"]))
    raw.save(folder / "a.fif", verbose="error")
    return folder / "a.fif"


def write_brainvision(folder):
    (folder / "a.eeg").write_bytes((SAMPLES.T * 10).round().astype("<i2").tobytes())
    (folder / "a.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n"
        "Mk1=New Segment,,1,1,0,20210304050607000000\nMk2=Comment,mark,401,100,0\nMk3=New Segment,,1201,1,0\n"
    )
    (folder / "a.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile=a.eeg\nMarkerFile=a.vmrk\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=3\nSamplingInterval=5000\n"
        "[Binary Infos]\nBinaryFormat=INT_16\n[Channel Infos]\nCh1=C3,,0.1,uV\nCh2=C4,,0.1,uV\nCh3=Cz,,0.1,uV\n"
    )
    return folder / "a.vhdr"


def write_eeglab(folder):
    (folder / "a.fdt").write_bytes(SAMPLES.T.astype("<f4").tobytes())
    fields = {"nbchan": 3, "pnts": 2000, "trials": 1, "srate": 200.0, "xmin": 0.0, "xmax": 9.995, "data": "a.fdt"}
    fields["chanlocs"] = np.rec.fromarrays([LABELS], names=["labels"])
    fields["event"] = np.rec.fromarrays([["mark"], [401.0], [100.0]], names=["type", "latency", "duration"])
    savemat(folder / "a.set", fields)
    return folder / "a.set"


def write_nihon_kohden(folder):
    """One control block that points to one waveform block, whose last column holds the marks."""
    head = bytearray(0x1900)
    head[:16], head[0x40:0x4E], head[0x81:0x91] = b"EEG-1100A V01.00", b"20210304050607", b"EEG-1100A V01.00"
    head[0x91:0x96], head[0x411:0x416] = b"\1\0\4\0\0", b"\1\xfe\x17\0\0"
    head[0x17FE] = 1
    head[0x1818:0x181E], head[0x1824] = b"\xc8\0\x64\0\0\0", 3
    head[0x1825:0x1843:10] = bytes([4, 5, 17])
    digital = np.column_stack([SAMPLES.T / (6400 / 65536), np.zeros(2000)]).round() + 0x8000
    (folder / "a.EEG").write_bytes(head[:0x1843] + digital.astype("<u2").tobytes())
    return folder / "a.EEG"


every_format = pytest.mark.parametrize("write", [write_fif, write_brainvision, write_eeglab, write_nihon_kohden])


@every_format
def test_samples_come_in_microvolts_and_marks_at_their_times(tmp_path, write):
    recording = read_recording(write(tmp_path))
    assert [channel.label.electrode for channel in recording.channels] == ["C3", "C4", "CZ"]
    np.testing.assert_allclose(recording.read([2, 0], 50, 1900), SAMPLES[[2, 0], 50:1900], atol=0.1)
    if write is not write_nihon_kohden:
        assert (recording.annotations[0].onset, recording.annotations[0].duration) == (2, 0.5)


@every_format
def test_the_digest_does_not_depend_on_how_the_path_is_spelt(tmp_path, monkeypatch, write):
    path = write(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert KIND.digest(read_recording(path.relative_to(tmp_path))) == KIND.digest(read_recording(path))


@pytest.mark.parametrize(
    ("write", "sidecar", "line"),
    [(write_brainvision, "a.vmrk", "Mk4=New Segment,,1601,1,0"), (write_nihon_kohden, "a.21E", "[ELECTRODE]\n0004=C4")],
)
def test_the_digest_notices_changed_markers_and_labels(tmp_path, write, sidecar, line):
    path = write(tmp_path)
    before = KIND.digest(read_recording(path))
    with (tmp_path / sidecar).open("a") as file:
        file.write(f"{line}\n")
    assert KIND.digest(read_recording(path)) != before


def test_brainvision_is_one_case_whose_pieces_are_kept_apart(tmp_path):
    header = write_brainvision(tmp_path)
    recording = read_recording(tmp_path / "a.eeg")
    assert [(each.start, each.end) for each in recording.stretches] == [(0, 6), (6, 10)]
    assert recording.clock(7) == "+00:00:07"  # the time of day is not known after the join
    assert recording.files == (header, tmp_path / "a.eeg", tmp_path / "a.vmrk")
    assert KIND.cases_in(tmp_path, None) == [(header, None)]


def test_without_mne_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    path = write_brainvision(tmp_path)
    monkeypatch.setitem(sys.modules, "mne", None)
    with pytest.raises(FileError, match=r"pip install .*\[mne\]"):
        read_recording(path)


def test_an_absurd_number_of_channels_is_refused_before_mne_makes_room(tmp_path):
    path = write_brainvision(tmp_path)
    path.write_text(path.read_text().replace("Channels=3", "Channels=3000000000"))
    with pytest.raises(FileError, match="the limit is 1,024"):
        read_recording(path)


def test_missing_samples_are_named_and_never_taken_for_signal(tmp_path):
    path = write_eeglab(tmp_path)
    (tmp_path / "a.fdt").write_bytes(np.where(SAMPLES > 40, np.nan, SAMPLES).T.astype("<f4").tobytes())
    with pytest.raises(FileError, match="missing"):
        read_recording(path)


@every_format
def test_seeded_truncation_gives_a_message_or_the_true_beginning(tmp_path, write):
    path, rng = write(tmp_path), np.random.default_rng(0)
    for file in read_recording(path).files:
        data = file.read_bytes()
        for length in [0, *rng.integers(len(data), size=12)]:
            file.write_bytes(data[:length])
            try:
                recording = read_recording(path)
                found = recording.read([0], 0, round(recording.duration * 200))
            except FileError:
                continue
            np.testing.assert_allclose(found[0], SAMPLES[0, : found.shape[1]], atol=0.1)
        file.write_bytes(data)


@every_format
def test_seeded_corruption_gives_a_message_or_a_result(tmp_path, write):
    path, rng = write(tmp_path), np.random.default_rng(0)
    data = path.read_bytes()
    for _ in range(25):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(min(len(data), 0x1843), size=4)] = rng.integers(256, size=4)
        path.write_bytes(damaged.tobytes())
        try:
            study = study_of(read_recording(path), clusters=2, restarts=1)
        except UserError:
            continue
        assert np.isfinite(study.run.prepared.space).all()


@pytest.mark.parametrize(("name", "clustered"), [("test", 26), ("test_old_layout_latin1_software_filter", 25)])
def test_public_brainvision_files(real_data, name, clustered):
    study = study_of(read_recording(real_data / f"eeg/formats/brainvision/{name}.vhdr"))
    assert len(study.run.prepared.segments.rows) == clustered
