import re
import sys

import numpy as np
import pytest

from medclust_gui.eeg.montage import build_montage, read_traces
from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.workflows.eeg.kind import KIND
from tests.eeg.builders import study_of
from tests.formats.eeg.writers import (
    SAMPLES,
    write_brainvision,
    write_eeglab,
    write_fif,
    write_gdf,
    write_neuroscan,
    write_nihon_kohden,
    write_persyst,
)

every_format = pytest.mark.parametrize(
    "write", [write_fif, write_brainvision, write_eeglab, write_nihon_kohden, write_persyst, write_gdf, write_neuroscan]
)


@every_format
def test_samples_come_in_microvolts_and_marks_at_their_times(tmp_path, write):
    recording = read_recording(write(tmp_path))
    assert [channel.label.electrode for channel in recording.channels] == ["C3", "C4", "CZ"]
    found = read_traces(recording, build_montage(recording).traces, 50, 1900)
    np.testing.assert_allclose(found, SAMPLES[:, 50:1900], atol=0.1)
    if write not in (write_nihon_kohden, write_neuroscan):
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
        for length in [0, *rng.integers(len(data), size=6)]:
            file.write_bytes(data[:length])
            try:
                recording = read_recording(path)
                found = recording.read([0], 0, round(recording.duration * 200))
            except FileError as error:
                assert not re.search(r"Errno|mne|Error|_", error.cause)
                continue
            np.testing.assert_allclose(found[0], SAMPLES[0, : found.shape[1]], atol=0.1)
        file.write_bytes(data)


@every_format
def test_seeded_corruption_gives_a_message_or_a_result(tmp_path, write):
    path, rng = write(tmp_path), np.random.default_rng(0)
    data = path.read_bytes()
    for _ in range(12):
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
