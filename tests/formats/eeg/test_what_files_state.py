"""References, bad channels, types, byte order, sidecars, pauses and local time, in each vendor's way."""

import json
import warnings
from datetime import UTC, datetime

import h5py
import mne
import numpy as np
import pytest

from medclust_gui.eeg.montage import build_montage
from medclust_gui.eeg.recording import Annotation
from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.jobs.errors import FileError
from tests.eeg.builders import write_edf
from tests.formats.eeg import writers
from tests.formats.eeg.writers import LABELS, SAMPLES


def rewritten(path, old, new, encoding="utf-8"):
    assert old in path.read_text()
    path.write_bytes(path.read_text().replace(old, new).encode(encoding))
    return path


def spans(recording):
    return [(each.start, each.end) for each in recording.stretches]


def clustered(recording):
    return [trace.name for trace in build_montage(recording).traces if trace.analysed]


def assert_whole(recording):
    np.testing.assert_allclose(recording.read([0, 1, 2], 0, 2000), SAMPLES, atol=0.1)


def saved_fif(folder, change, name="a_raw.fif"):
    raw = mne.io.RawArray(SAMPLES * 1e-6, mne.create_info(LABELS, 200, "eeg"), verbose="error")
    raw.set_meas_date(datetime(2021, 3, 4, 23, 30, tzinfo=UTC))
    change(raw)
    raw.save(folder / name, buffer_size_sec=1, verbose="error")
    return folder / name


def against_the_left_mastoid(folder, kind):
    if kind == "field":
        return rewritten(writers.write_brainvision(folder), ",,0.1", ",LM,0.1")
    if kind == "comment":
        return rewritten(
            writers.write_brainvision(folder), "Cz,,0.1,uV", "Cz,,0.1,uV\n[Comment]\nReference Channel Name = M1"
        )
    if kind == "eeglab":
        return writers.write_eeglab(folder, ref="M1")
    if kind == "fif":
        return saved_fif(folder, lambda raw: [entry["loc"].put(3, -0.07) for entry in raw.info["chs"]])
    if kind == "nihon kohden":
        (folder / "a.21E").write_text("[SYSTEM_SETUP]\nSystemReference=A1\n")
        return writers.write_nihon_kohden(folder)
    (folder / "sub-1_eeg.json").write_text(json.dumps({"EEGReference": "placed on the left mastoid"}))
    return write_edf(folder / "sub-1_eeg.edf", SAMPLES, LABELS, 200)


@pytest.mark.parametrize("kind", ["field", "comment", "eeglab", "fif", "nihon kohden", "bids"])
def test_a_one_sided_reference_is_known_wherever_the_file_states_it(tmp_path, kind):
    recording = read_recording(against_the_left_mastoid(tmp_path, kind))
    assert {channel.label.reference for channel in recording.channels} in ({"M1"}, {"A1"})
    assert any("is one-sided" in note for note in recording.notes)


def test_bad_channels_and_types_in_fif_bids_and_eeglab(tmp_path):
    assert clustered(read_recording(saved_fif(tmp_path, lambda raw: raw.info["bads"].append("C4")))) == ["C3", "Cz"]
    table = "name\ttype\tstatus\nC3\tEEG\tbad\nC4\tEEG\tgood\nCz\tHEOG\tn/a\n"
    (tmp_path / "sub-1_Channels.TSV").write_text(table, "utf-16")
    assert clustered(read_recording(write_edf(tmp_path / "sub-1_eeg.edf", SAMPLES, LABELS, 200))) == ["C4"]
    places = np.rec.fromarrays([LABELS, ["EKG", "Cap", "EEG"]], names=["labels", "type"])
    assert clustered(read_recording(writers.write_eeglab(tmp_path, chanlocs=places))) == ["C4", "Cz"]


def test_depth_contacts_have_no_side(tmp_path):
    recording = read_recording(saved_fif(tmp_path, lambda raw: raw.set_channel_types(dict.fromkeys(LABELS, "seeg"))))
    assert [(trace.analysed, trace.side) for trace in build_montage(recording).traces] == [(True, "")] * 3


def test_fif_gives_the_time_on_the_wards_clock(tmp_path):
    def offset(raw):
        with raw.info._unlock():
            raw.info["utc_offset"] = "-03:30"

    assert read_recording(saved_fif(tmp_path, offset)).started == datetime(2021, 3, 4, 20, 0)


def test_a_skip_in_fif_is_a_pause(tmp_path):
    marks = mne.Annotations([4, 7], [2, 0], ["BAD_ACQ_SKIP", "mark"])
    recording = read_recording(saved_fif(tmp_path, lambda raw: raw.set_annotations(marks)))
    assert (spans(recording), recording.annotations) == ([(0, 4), (6, 10)], (Annotation(7, 0, "mark"),))
    np.testing.assert_allclose(recording.read([1], 700, 900)[0], SAMPLES[1, np.r_[700:800, 1200:1300]], atol=0.01)


def test_brainvision_in_big_endian_order(tmp_path):
    path = rewritten(writers.write_brainvision(tmp_path), "INT_16", "INT_16\nUseBigEndianOrder=YES")
    (SAMPLES.T * 10).round().astype(">i2").tofile(tmp_path / "a.eeg")
    assert_whole(read_recording(path))
    with pytest.raises(FileError, match="byte order"):
        read_recording(rewritten(path, "INT_16", "INT_32"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_brainvision_in_any_encoding(tmp_path, encoding):
    path = rewritten(writers.write_brainvision(tmp_path), "0.1,uV", "0,1,µV", encoding)
    rewritten(tmp_path / "a.vmrk", "mark", "Augen geöffnet", encoding)
    recording = read_recording(path)
    assert_whole(recording)
    assert (recording.channels[0].microvolts, recording.annotations[0].text) == (1, "Comment/Augen geöffnet")


@pytest.mark.parametrize("rename", [str.upper, lambda name: "case 01" + name[1:]])
@pytest.mark.parametrize(
    "write", [writers.write_brainvision, writers.write_eeglab, writers.write_persyst, writers.write_fif]
)
def test_files_that_were_renamed_together(tmp_path, write, rename):
    path = write(tmp_path)
    for file in list(tmp_path.iterdir()):
        file.rename(tmp_path / rename(file.name))
    recording = read_recording(tmp_path / rename(path.name))
    assert_whole(recording)
    assert recording.annotations[0].onset == 2


def test_a_copy_is_not_read_from_the_samples_of_its_original(tmp_path):
    original = writers.write_brainvision(tmp_path)
    for file in list(tmp_path.iterdir()):
        file.with_stem("b").write_bytes(file.read_bytes())
    assert {file.stem for file in read_recording(original.with_stem("b")).files} == {"b"}


def test_v_amp_stores_one_channel_more_than_it_lists(tmp_path):
    path = writers.write_brainvision(tmp_path).rename(tmp_path / "a.ahdr")
    (np.vstack([SAMPLES, SAMPLES[0]]).T * 10).round().astype("<i2").tofile(tmp_path / "a.eeg")
    assert_whole(read_recording(path))


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(
    ("text", "encoding"), [("発作", "cp932"), ("приступ", "cp1251"), ("crise généralisée", "cp1252")]
)
def test_nihon_kohden_sidecars_in_any_case_and_encoding(tmp_path, case, text, encoding):
    path = writers.write_nihon_kohden(tmp_path, case=case)
    (tmp_path / case("a.21E")).write_text("[ELECTRODE]\n0004=C4\n\n0005=C3\n")
    writers.write_nihon_kohden_log(tmp_path / case("a.LOG"), text.encode(encoding), 3)
    recording = read_recording(path)
    assert (clustered(recording), recording.annotations) == (["C4", "C3", "CZ"], (Annotation(3, 0, text),))


def paused_for_a_minute_at_five_seconds(folder, kind):
    """With a mark a second later."""
    if kind == "brainvision":
        path = writers.write_brainvision(folder)
        rewritten(folder / "a.vmrk", ",,1201,1,0", ",,1001,1,0,20210304050712000000\nMk4=Comment,late,1201,0,0")
        return path
    if kind == "persyst":
        times = "6.0,0,0,0,late\n[SampleTimes]\n0=18367.0\n400=18369.01\n1000=18432.0"
        return rewritten(writers.write_persyst(folder), "mark", f"mark\n{times}")
    writers.write_nihon_kohden_log(folder / "a.LOG", b"late", 6)
    return writers.write_nihon_kohden(folder, ("210304050607", "210304050712"))


@pytest.mark.parametrize("kind", ["brainvision", "persyst", "nihon kohden"])
def test_pauses_keep_their_true_length(tmp_path, kind):
    path = paused_for_a_minute_at_five_seconds(tmp_path, kind)
    recording = read_recording(path)
    assert_whole(recording)
    assert spans(recording) == [(0, 5), (65, 70)]
    assert recording.clock(recording.annotations[-1].onset) == "05:07:13"
    if kind != "persyst":
        before = read_recording(path, edition=1)
        assert (spans(before), before.digest()) == ([(0, 5), (5, 10)], recording.digest())


def test_persyst_reads_as_mne_reads_it_and_follows_the_channel_numbers(tmp_path):
    path = writers.write_persyst(tmp_path)
    peer = mne.io.read_raw_persyst(path, verbose="error")
    recording = read_recording(tmp_path / "a.dat")
    np.testing.assert_allclose(recording.read([0, 1, 2], 0, 2000), peer.get_data() * 1e6, atol=1e-3)
    assert recording.started == peer.info["meas_date"].replace(tzinfo=None)
    swapped = read_recording(rewritten(path, "C3-Ref=1\nC4-Ref=2", "C3-Ref=2\nC4-Ref=1"))
    assert clustered(swapped) == ["C4-Ref", "C3-Ref", "Cz-Ref"]


def test_a_gdf_channel_without_a_range(tmp_path):
    assert clustered(read_recording(writers.write_gdf(tmp_path, ranges=(3276.8, 0, 3276.8)))) == ["C3", "Cz"]


def test_eeglab_saved_as_matlab_7_3(tmp_path):
    with h5py.File(tmp_path / "a.set", "w", userblock_size=512) as file:

        def put(group, name, values, kind):
            group.create_dataset(name, data=values).attrs["MATLAB_class"] = np.bytes_(kind)
            return group[name].ref

        for name, value in {"nbchan": 3, "pnts": 2000, "trials": 1, "srate": 200, "xmin": 0, "xmax": 9.995}.items():
            put(file, name, [[float(value)]], "double")
        put(file, "data", SAMPLES.T, "single")
        texts = file.create_group("#refs#")
        labels = [[put(texts, label, np.array([[ord(each)] for each in label], "u2"), "char")] for label in LABELS]
        file.create_group("chanlocs").create_dataset("labels", data=labels, dtype=h5py.ref_dtype)
        file["chanlocs"].attrs["MATLAB_class"] = np.bytes_("struct")
    with (tmp_path / "a.set").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    recording = read_recording(tmp_path / "a.set")
    assert_whole(recording)
    assert clustered(recording) == LABELS


def test_epochs_are_refused_in_plain_words(tmp_path):
    epochs = mne.EpochsArray(SAMPLES.reshape(1, 3, -1), mne.create_info(LABELS, 200, "eeg"), verbose="error")
    epochs.save(tmp_path / "a-epo.fif", verbose="error")
    for path in (tmp_path / "a-epo.fif", writers.write_eeglab(tmp_path, trials=4, pnts=500)):
        with pytest.raises(FileError, match="it is cut into epochs"):
            read_recording(path)


@pytest.mark.parametrize(("name", "maker"), [("a.TRC", "Micromed"), ("a.e", "Nicolet"), ("a.eeg", "Nicolet")])
def test_closed_formats_are_named_with_the_way_out(tmp_path, name, maker):
    (tmp_path / name).write_bytes(bytes(999))
    with pytest.raises(FileError, match=f"{maker}.*EDF"):
        read_recording(tmp_path / name)


@pytest.mark.parametrize(("write", "ending"), [(writers.write_brainvision, ".eeg"), (writers.write_eeglab, ".fdt")])
def test_missing_samples_are_named(tmp_path, write, ending):
    path = write(tmp_path)
    path.with_suffix(ending).unlink()
    with pytest.raises(FileError, match=f"the {ending} file with its samples is not in the same folder"):
        read_recording(path)


def test_an_unforeseen_warning_becomes_a_note_without_paths_or_library_names(tmp_path, monkeypatch):
    path, read = writers.write_fif(tmp_path), mne.io.read_raw_fif

    def warning_reader(*arguments, **options):
        warnings.warn(f"Clock of {path} jumps, see raw.fix_clock(). More", RuntimeWarning, stacklevel=1)
        return read(*arguments, **options)

    monkeypatch.setattr(mne.io, "read_raw_fif", warning_reader)
    assert read_recording(path).notes == ("The file is unusual: Clock of the file jumps, see ….",)
