"""A rerun redoes a case exactly when something that it depends on has changed."""

import os
from pathlib import Path

import numpy as np
import pytest

from medclust_gui.cli.main import main
from medclust_gui.workflows import examples
from medclust_gui.workflows.batch import fingerprints, folders, pools
from medclust_gui.workflows.opening import open_study, save_study
from tests.formats.ct.dicom_builder import write_series
from tests.workflows.ct.cases import phantom, series


@pytest.fixture
def run(medclust, monkeypatch):
    """Runs a command without worker processes, and returns the names of the cases that it did."""
    monkeypatch.chdir(medclust.folder)

    def command(*arguments, status=0):
        done = []

        def here(job, tasks, *_):
            done.extend(task.place.folder.name for task in tasks)
            return ((task, job(task)) for task in tasks)

        monkeypatch.setattr(pools, "in_processes", here)
        assert main(list(map(str, arguments))) == status
        return done

    return command


def test_a_changed_model_scores_every_table_again(run, medclust):
    ages = np.arange(30, 90)
    for name in ("new/a.csv", "new/b.csv"):
        medclust.table(name)
    for limit in (50, 70):
        Path("train.csv").write_text("age,poor\n" + "".join(f"{age},{int(age > limit)}\n" for age in ages))
        run("tree", "train.csv", "-o", "model", "--target", "poor", "--repeats", 1)
        assert run("tree", "new", "-o", "out", "--model", "model/train/tree.json") == ["a", "b"]
        assert run("tree", "new", "-o", "out", "--model", "model/train/tree.json") == []


def test_a_review_saved_among_the_examples_redoes_the_cases_that_follow_them(run, monkeypatch, medclust):
    monkeypatch.setattr(examples, "scheme_of", lambda *_: None)
    monkeypatch.setattr(examples, "like", lambda study, *_: study)
    run("table", medclust.table("example.csv"), "-o", "examples")
    project = Path("examples/example/example.medclust")
    arguments = ("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out", "--like", "examples")
    for name in ("Frail", "Fit"):
        save_study(open_study(project).named({0: name}).all_confirmed().signed("Reader"), project)
        assert run(*arguments) == ["a", "b"]
        assert run(*arguments) == []


def test_changed_code_or_weights_redo_every_case(run, medclust, monkeypatch, tmp_path):
    (tmp_path / "installed/finder").mkdir(parents=True)
    monkeypatch.setattr(fingerprints, "package_files", lambda _: tmp_path / "installed")
    monkeypatch.setattr(folders, "software_key", fingerprints.software_key.__wrapped__)
    arguments = ("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out")
    for weights, redone in ((b"one", ["a", "b"]), (b"one", []), (b"two", ["a", "b"])):
        (tmp_path / "installed/finder/weights.onnx").write_bytes(weights)
        assert run(*arguments) == redone


def test_a_file_swapped_for_one_of_the_same_size_and_date_is_noticed(run, medclust):
    arguments = ("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out")
    run(*arguments)
    before = Path("a.csv").stat()
    Path("a.csv").write_text(Path("a.csv").read_text().replace("1", "2"))
    os.utime("a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(*arguments) == ["a"]


def test_samples_and_sidecars_count_as_part_of_their_recording(run):
    pytest.importorskip("mne")
    channels = "".join(f"Ch{n}={name},,1,µV\n" for n, name in enumerate(("F3", "F4", "O1", "O2"), 1))
    layout = "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=4\nSamplingInterval=5000\n"
    random = np.random.default_rng(0)

    def record(name):
        random.normal(0, 20, (6000, 4)).astype("<f4").tofile(f"in/samples-{name}.bin")

    Path("in").mkdir()
    for name in "ab":
        record(name)
        Path(f"in/{name}.vhdr").write_text(
            f"Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\n"
            f"DataFile=samples-{name}.bin\n{layout}[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n"
            f"[Channel Infos]\n{channels}",
            encoding="utf-8",
        )
    assert run("eeg", "in", "-o", "out") == ["a", "b"]
    record("a")
    assert run("eeg", "in", "-o", "out") == ["a"]
    assert run("eeg", "in", "-o", "out") == []


def test_new_files_in_a_folder_that_holds_its_own_results_are_analysed(run, medclust):
    for name in ("a", "b"):
        medclust.table(f"d/{name}.csv")
    run("table", "d", "-o", "d")
    medclust.table("d/c.csv")
    assert run("table", "d", "-o", "d") == ["c"]
    assert medclust.results("d") == list(medclust.spreadsheet("d")) == ["a", "b", "c"]
    medclust.table("d/e.csv")
    assert run("table", "d", "-o", "final") == ["a", "b", "c", "e"]
    Path("final/notes.txt").write_text("Ask about b.")
    assert run("table", "final", "-o", "sent") == ["a", "b", "c", "e"]


def test_a_patient_added_to_a_shared_folder_is_the_only_one_done(run, tmp_path):
    for patient in "AB":
        write_series(phantom().volume, tmp_path / "ward", patient, PatientID=patient)
    assert run("ct", "ward", "-o", "ward") == ["ward-patient1", "ward-patient2"]
    write_series(phantom().volume, tmp_path / "ward", "C", PatientID="C")
    assert run("ct", "ward", "-o", "ward") == ["ward-patient3"]


def test_anonymous_results_hold_no_name_of_an_input_and_replace_named_ones(run, medclust, tmp_path, capsys):
    for given in ("Alpha", "Beta"):
        series(tmp_path / f"in/Specimen_{given}", PatientName=f"Specimen^{given}", PatientID=f"Specimen{given}")
    (tmp_path / "in/Specimen_Gamma.nii").write_bytes(b"not a scan")
    run("ct", "in", "-o", "out", status=2)
    assert run("ct", "in", "-o", "out", "--anonymous", "--seg", status=2) == ["case-001", "case-002", "case-003"]
    assert "case-002 (from in/Specimen_Beta)" in capsys.readouterr().out.replace(os.sep, "/")
    assert [row["status"] for row in medclust.spreadsheet().values()] == ["draft", "draft", "refused"]
    for path in Path("out").rglob("*"):
        assert "Specimen" not in str(path) and (path.is_dir() or b"Specimen" not in path.read_bytes())
    assert run("ct", "in", "-o", "out", "--anonymous", "--seg", status=2) == ["case-003"]


def test_the_slices_of_a_series_are_one_case(run, tmp_path):
    for case in ("fresh", "chronic"):
        series(tmp_path / "ward", case, PatientID=case)
    assert run("ct", "ward/*.dcm", "-o", "out") == ["chronic0000", "fresh0000"]


def test_wildcards_are_expanded_where_no_shell_has(run, medclust):
    for name in ("a [1].csv", "a [2].csv", "b.csv"):
        medclust.table(f"in/{name}")
    assert run("table", "in/a [?].*", "-o", "out") == ["a [1]", "a [2]"]
