import os
from datetime import date, datetime, time
from hashlib import sha256

import edfio
import mne
import numpy as np
import pytest

from medclust_gui.eeg.montage import build_montage, read_traces
from medclust_gui.eeg.recording import Annotation
from medclust_gui.formats.eeg import annotations as edf_annotations
from medclust_gui.formats.eeg.annotations import write_annotations
from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.jobs import digests
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.workflows.opening import open_study
from tests.eeg.builders import noise, patched, study_of, with_pause, write_edf

LABELS = ["C3", "C4", "Cz"]
SAMPLES = noise(3, 9)
both_formats = pytest.mark.parametrize("name", ["a.edf", "a.bdf"])


def microvolts(recording, **options):
    traces = build_montage(recording, **options).traces
    return [read_traces(recording, [each], 0, round(recording.recorded_seconds * each.rate))[0] for each in traces]


def overwritten(path, at, text):
    data = path.read_bytes()
    path.write_bytes(data[:at] + text + data[at + len(text) :])
    return path


@pytest.fixture
def plain(tmp_path):
    return write_edf(tmp_path / "ünï 名.edf", SAMPLES, LABELS)


@both_formats
def test_any_span_of_samples_is_read(tmp_path, name):
    recording = read_recording(write_edf(tmp_path / name, SAMPLES, LABELS))
    np.testing.assert_allclose(recording.read([2, 0], 100, 700), SAMPLES[[2, 0], 100:700], atol=0.01)
    assert recording.notes == ()


def test_the_first_byte_and_not_the_name_tells_bdf_from_edf(tmp_path):
    path = write_edf(tmp_path / "a.bdf", SAMPLES, LABELS).rename(tmp_path / "a.edf")
    np.testing.assert_allclose(microvolts(read_recording(path)), SAMPLES, atol=0.01)


@both_formats
def test_pauses_keep_their_true_times(tmp_path, name):
    recording = read_recording(with_pause(tmp_path / name, SAMPLES, LABELS))
    assert [(each.start, each.end) for each in recording.stretches] == [(0, 4), (5, 10)]
    segments = study_of(recording).run.prepared.segments
    assert ((segments.end <= 4) | (segments.start >= 5)).all()
    assert segments.end.max() == 10


def test_pauses_that_cannot_be_placed_are_refused(tmp_path):
    with pytest.raises(FileError, match="pauses cannot be placed"):
        read_recording(patched(with_pause(tmp_path / "a.edf", SAMPLES, LABELS), b"+7\x14\x14", b"+1\x14\x14"))


@pytest.mark.parametrize("micro", [b"uV ", b"\xb5V ", "µV".encode(), "μV".encode()])
def test_each_channel_is_converted_from_its_own_unit(tmp_path, micro):
    path = write_edf(tmp_path / "a.edf", SAMPLES / [[1], [1e3], [1e6]], LABELS, units=["uV", "mV", "V"])
    recording = read_recording(patched(path, b"uV ", micro))
    np.testing.assert_allclose(microvolts(recording), SAMPLES, atol=1)
    assert recording.notes == ()


@pytest.mark.parametrize(("unit", "trouble"), [("?x", "no known unit"), ("uV", "implausible")])
def test_a_doubtful_unit_is_pointed_out_and_the_user_chooses(tmp_path, unit, trouble):
    path = write_edf(tmp_path / "a.edf", SAMPLES / [[1], [1e3], [1]], LABELS, units=["uV", unit, "uV"])
    recording = read_recording(path)
    assert trouble in recording.notes[0]
    assert ": C4." in recording.notes[0]
    np.testing.assert_allclose(microvolts(recording)[1], SAMPLES[1] / 1e3, atol=1e-4)
    np.testing.assert_allclose(microvolts(recording, doubtful_unit="mV"), SAMPLES, atol=0.01)


def test_mixed_rates_are_kept_and_clustered_together(tmp_path):
    signals = [noise(1, 20, rate)[0] for rate in (100, 512, 1)]
    recording = read_recording(write_edf(tmp_path / "a.edf", signals, LABELS, [100, 512, 1]))
    np.testing.assert_allclose(np.concatenate(microvolts(recording)), np.concatenate(signals), atol=0.01)
    segments = study_of(recording).run.prepared.segments
    assert np.bincount(segments.trace, segments.duration) == pytest.approx([20, 20])


def test_repeated_names_are_all_loaded_and_numbered(tmp_path):
    recording = read_recording(write_edf(tmp_path / "a.edf", SAMPLES, ["T8-P8", "T8-P8 (2)", "T8-P8"]))
    assert [channel.label.name for channel in recording.channels] == ["T8-P8", "T8-P8 (2)", "T8-P8 (3)"]


def test_accented_annotations_in_either_encoding(tmp_path):
    header = {"annotations": [edfio.EdfAnnotation(2.25, 1.5, "arrêt")], "starttime": time(23, 59, 58, 500_000)}
    path = write_edf(tmp_path / "a.edf", SAMPLES, LABELS, **header)
    recording = read_recording(path)
    assert (recording.annotations, recording.notes) == ((Annotation(2.25, 1.5, "arrêt"),), ())
    assert recording.clock(2.25, 2) == "00:00:00.75"
    recording = read_recording(patched(path, "arrêt\x14".encode(), "arrêt\x14\0".encode("latin-1")))
    assert recording.annotations[0].text == "arrêt"
    assert "not in UTF-8" in recording.notes[0]
    recording = read_recording(patched(path, b"+2.75\x15", b"?2.75\x15"))
    assert (recording.annotations, recording.notes) == ((), ("Damaged annotations were left out: 1.",))


def test_an_impossible_start_time_is_marked_unknown(plain):
    recording = read_recording(overwritten(plain, 176, b"25.61.00"))
    assert (recording.started, recording.clock(65)) == (None, "+00:01:05")
    assert "start time" in recording.notes[0]


@pytest.mark.parametrize(
    ("change", "seconds", "note"),
    [(lambda data: data[:-1000], 7, "cut off: it holds 7 of 9"), (lambda data: data + b"xx", 9, "size disagrees")],
)
def test_a_wrong_size_gives_the_whole_records_and_says_so(plain, change, seconds, note):
    plain.write_bytes(change(plain.read_bytes()))
    recording = read_recording(plain)
    assert note in recording.notes[0]
    np.testing.assert_allclose(microvolts(recording), SAMPLES[:, : seconds * 128], atol=0.01)


def test_a_file_cut_short_after_opening_gives_a_message(plain):
    recording = read_recording(plain)
    plain.write_bytes(plain.read_bytes()[:2000])
    with pytest.raises(FileError, match="cut short after"):
        microvolts(recording)


def test_a_file_that_changes_while_it_is_open_is_neither_read_nor_signed(plain):
    study = open_study(plain).analysed()
    plain.touch()
    assert study.signed("Reader").state.signature
    before = plain.stat()
    overwritten(plain, 3000, b"other")
    os.utime(plain, ns=(before.st_atime_ns, before.st_mtime_ns + 1))
    for action in (lambda: study.signed("Reader"), lambda: microvolts(study.source)):
        with pytest.raises(UserError, match="changed, moved or cut short after it was opened"):
            action()


def test_decimal_commas_are_read_as_points(plain):
    ranges = plain.read_bytes()[256 + 3 * 104 : 256 + 3 * 120]
    recording = read_recording(patched(plain, ranges, ranges.replace(b".", b",")))
    np.testing.assert_allclose(microvolts(recording), SAMPLES, atol=0.01)
    assert not recording.same_as(read_recording(plain, edition=1))


@pytest.mark.parametrize("fields", [(104, 112), (120, 128)])
def test_a_channel_without_calibration_is_neither_clustered_nor_compared(tmp_path, fields):
    path = write_edf(tmp_path / "a.edf", noise(4, 30), ["C3", "C4", "O1", "O2"])
    for field in fields:
        overwritten(path, 256 + 4 * field + 3 * 8, b"0".ljust(8))
    study = study_of(read_recording(path), clusters=2)
    sides = study.run.prepared.asymmetry
    assert (study.run.prepared.channel_names, sides.left, sides.flags) == (["C3", "C4", "O1"], ("C3",), ())
    assert study.with_settings(include=("O2",)).analysed().run.prepared.asymmetry.left == ("C3",)


def test_gaps_too_small_to_notice_one_by_one_add_up(tmp_path):
    path = write_edf(tmp_path / "a.edf", SAMPLES, LABELS, annotations=[edfio.EdfAnnotation(0, None, "room")])
    for second in range(1, 9):
        patched(path, b"+%d\x14\x14\0\0\0\0" % second, b"+%.3f\x14\x14" % (second * 1.009))
    assert read_recording(patched(path, b"EDF+C", b"EDF+D")).duration == pytest.approx(9.072, abs=0.01)
    assert read_recording(path, edition=1).duration == 9


def test_biosemi_marks_a_pause_in_its_status_channel(tmp_path):
    status = np.where(np.isin(np.arange(9 * 128) // 128, [0, 4]), 2.0**16, 0)
    signals = [
        edfio.BdfSignal(SAMPLES[0].astype(float), 128, label="C3", physical_dimension="uV"),
        edfio.BdfSignal(status, 128, label="Status", physical_range=(-(2**23), 2**23 - 1)),
    ]
    edfio.Bdf(signals).write(tmp_path / "a.bdf")
    recording = read_recording(tmp_path / "a.bdf")
    assert [(each.start, each.end) for each in recording.stretches] == [(0, 4), (4, 9)]
    assert recording.clock(5) == "+00:00:05"


def test_an_event_that_follows_the_time_stamp_without_a_zero_byte(tmp_path):
    path = write_edf(tmp_path / "a.edf", SAMPLES, LABELS, annotations=[edfio.EdfAnnotation(1.14, None, "onset")])
    patched(path, b"\x14\x14\0+1.14\x14onset\x14", b"\x14\x14+1.140\x14onset\x14")
    assert read_recording(path).annotations == (Annotation(1.14, 0, "onset"),)


def test_annotations_alone_are_no_recording(tmp_path):
    edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "Sleep stage W")]).write(tmp_path / "a.edf")
    with pytest.raises(FileError, match="only annotations and no signals"):
        read_recording(tmp_path / "a.edf")


@pytest.mark.parametrize(
    ("at", "text", "cause"),
    [
        (252, b"9999", "channels, and the limit is 1,024"),
        (244, b"0.000001", "samples a second, and the limit"),
        (244, b"99999999", "days of recording, and the limit"),
        (244, b"0       ", "header is damaged"),
        (184, b"512     ", "header is damaged"),
        (256 + 3 * 216, b"120     ", "length does not fit"),
        (0, b"%PDF", "not an EDF or BDF"),
    ],
)
def test_impossible_headers_are_refused(plain, at, text, cause):
    with pytest.raises(FileError, match=cause):
        read_recording(overwritten(plain, at, text))


@pytest.mark.parametrize("limit", ["MAX_ANNOTATIONS", "MAX_STRETCHES"])
def test_limits_on_annotations_and_pauses(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(edf_annotations, limit, 0)
    with pytest.raises(FileError, match="limit"):
        read_recording(with_pause(tmp_path / "a.edf", SAMPLES, LABELS))


@both_formats
def test_seeded_truncation_gives_a_message_or_the_true_beginning(tmp_path, name):
    path = with_pause(tmp_path / name, SAMPLES, LABELS)
    data, opened = path.read_bytes(), 0
    for length in [0, 1, 255, 256, 1280, *np.random.default_rng(0).integers(len(data), size=60)]:
        path.write_bytes(data[:length])
        try:
            recording = read_recording(path)
        except FileError as error:
            assert "cut off" in error.cause or length < 8
            continue
        opened += 1
        assert "cut off" in recording.notes[0]
        np.testing.assert_allclose(
            microvolts(recording), SAMPLES[:, : int(recording.recorded_seconds * 128)], atol=0.01
        )
    assert opened > 30


@both_formats
def test_seeded_corruption_gives_a_message_or_samples_in_their_right_places(tmp_path, name):
    """The format has no checksum, so a changed gain or label cannot be noticed. A changed layout must be."""
    path = with_pause(tmp_path / name, SAMPLES, LABELS)
    data, rng, outcomes = path.read_bytes(), np.random.default_rng(1), set()
    numbers = np.r_[168:192, 236:256, 256 + 4 * 96 : 256 + 4 * 136, 256 + 4 * 216 : 256 + 4 * 224]
    for trial in range(90):
        damaged = bytearray(data)
        for at in rng.choice(numbers, 2) if trial % 3 else rng.integers(1280, size=6):
            damaged[at] = rng.choice(list(b"0159-.e \0\xff"))
        path.write_bytes(damaged)
        try:
            recording = read_recording(path)
            study_of(recording, clusters=2, restarts=1)
        except UserError:
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert [channel.rate for channel in recording.channels] == [128] * 3
        assert abs(np.corrcoef(microvolts(recording)[1], SAMPLES[1])[0, 1]) > 0.99 or recording.notes[1:]
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("dated", [True, False])
def test_mne_reads_back_the_events(tmp_path, dated):
    header = {"recording": edfio.Recording(startdate=date(2021, 3, 4)), "starttime": time(5, 6, 7, 250_000)}
    recording = read_recording(write_edf(tmp_path / "a.edf", SAMPLES, LABELS, annotations=[], **header))
    assert recording.started == datetime(2021, 3, 4, 5, 6, 7, 250_000)
    events = [Annotation(1.5, 2.25, "Crise généralisée"), Annotation(7200.125, 0.5, "Spike")]
    write_annotations(tmp_path / "events.edf", events, recording, dated)
    found = mne.read_annotations(tmp_path / "events.edf")
    assert list(map(Annotation, found.onset, found.duration, found.description)) == events
    assert (b"2021" in (tmp_path / "events.edf").read_bytes()) == dated
    write_annotations(tmp_path / "none.edf", [], recording, dated)
    assert len(mne.read_annotations(tmp_path / "none.edf")) == 0


def test_every_public_file_reads_as_edfio_reads_it_and_clusters(real_data):
    paths = [*real_data.glob("eeg/formats/[!S]*.?df"), real_data / "eeg/resting/S001R02.edf"]
    assert len(paths) > 8
    for path in paths:
        peer = (edfio.read_bdf if path.suffix == ".bdf" else edfio.read_edf)(path)
        recording = read_recording(path)
        for at, signal in enumerate(peer.signals):
            room = 1e-6 * max(abs(signal.physical_max), abs(signal.physical_min))
            np.testing.assert_allclose(recording.read([at], 0, len(signal.data))[0], signal.data, atol=room)
        assert [(each.onset, each.text) for each in recording.annotations] == [
            (pytest.approx(each.onset), each.text) for each in peer.annotations
        ]
        assert len(study_of(recording).partition.clusters) == 8
    starts = [stretch.start for stretch in read_recording(real_data / "eeg/formats/edfPlusD.edf").stretches]
    assert starts == [0, 2, 4, 12, 15, 19]


def test_the_digest_is_the_files_sha256_or_that_of_its_pieces_hashes(tmp_path, monkeypatch):
    path = write_edf(tmp_path / "a.edf", noise(19, 10))
    data = path.read_bytes()
    assert read_recording(path).digest() == sha256(data).hexdigest()
    monkeypatch.setattr(digests, "PIECE_BYTES", 4096)
    monkeypatch.setattr(digests, "READ_BYTES", 1024)
    pieces = b"".join(sha256(data[first : first + 4096]).digest() for first in range(0, len(data), 4096))
    assert read_recording(path).digest() == sha256(pieces).hexdigest()
