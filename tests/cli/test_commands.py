"""Each command on one input: the names that scripts rely on, the exit status, and unfriendly terminals."""

import os
import re
import shutil
import sys

import nibabel
import numpy as np
import pydicom
import pytest

from medclust_gui import __version__
from medclust_gui.ct.phantom.head import make_phantom
from tests.formats.ct.dicom_builder import compress, write_series


def test_ct_writes_its_fixed_names_from_compressed_dicom_without_the_network(medclust, tmp_path):
    for path in write_series(make_phantom(size=256).volume, tmp_path / "head").iterdir():
        compress(path, "JPEGLosslessProcess14_1")
    said = medclust("ct", "head", "-o", "out", "--algorithm", "fcm", "--clusters", 3, "--seg", "--report")
    summary, folder = medclust.summary("head"), tmp_path / "out" / "head"
    (finding,) = summary["findings"]
    assert finding["side"] == "left" and finding["lower_ml"] <= finding["volume_ml"] <= finding["upper_ml"]
    assert summary["assessable"] is True and summary["hyperdense"] == []
    assert summary["volumes_ml"]["Infarct"] == pytest.approx(finding["volume_ml"])
    labels, upper = (nibabel.load(folder / f"{name}.nii.gz") for name in ("labels", "infarct-upper"))
    voxel_ml = np.prod(labels.header.get_zooms()) / 1000
    assert np.sum(labels.get_fdata() == 5) * voxel_ml == pytest.approx(finding["volume_ml"], abs=0.01)
    assert np.count_nonzero(upper.get_fdata()) * voxel_ml == pytest.approx(finding["upper_ml"], abs=0.01)
    assert pydicom.dcmread(folder / "seg.dcm").Modality == "SEG"
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")
    assert "left" in said and "Testperson" not in said
    assert medclust.hosts_reached == set()


def test_eeg_writes_its_fixed_names(medclust):
    medclust("eeg", "demo", "-o", "out", "--algorithm", "hcm", "--clusters", 5)
    segments = medclust.rows("out/demo/segments.csv")
    assert list(segments[0])[:4] == ["channel", "start_s", "end_s", "cluster"]
    assert medclust.summary("demo")["n_clusters"] == len({row["cluster"] for row in segments}) == 5
    assert medclust.hosts_reached == set()


def test_table_writes_its_fixed_names(medclust):
    medclust("table", medclust.table("trial.v2.csv"), "-o", "out", "--clusters", 2, "--columns", "age,glucose")
    rows, summary = medclust.rows("out/trial.v2/clusters.csv"), medclust.summary("trial.v2")
    assert list(rows[0])[:2] == ["row", "cluster"] and [int(row["row"]) for row in rows] == list(range(1, 41))
    assert (summary["n_rows"], summary["n_columns"], summary["n_clusters"]) == (40, 2, 2)
    assert medclust.hosts_reached == set()


def test_risk_and_tree_write_their_fixed_names(medclust, tmp_path):
    for command in ("risk", "tree"):
        medclust(command, "demo", "-o", command, "--target", "Poor outcome", "--ignore", "Subtype", "--repeats", 1)
    risk, tree = (medclust.summary("demo", command) for command in ("risk", "tree"))
    assert 0.5 <= risk["majority_accuracy"] == tree["majority_accuracy"] < 1
    for scores in (tree, *risk["models"].values()):
        assert 0 < scores["accuracy"] <= 1 and 0 < scores["auc"] <= 1
    assert "IF " in (tmp_path / "tree/demo/rules.txt").read_text(encoding="utf-8")
    assert medclust.hosts_reached == set()


def test_data_of_another_kind_is_sent_to_its_own_command(medclust, tmp_path):
    head = write_series(make_phantom(size=64).volume, tmp_path / "head")
    shutil.copy(next(head.iterdir()), tmp_path / "IM1")
    shutil.make_archive(tmp_path / "disc", "zip", head)
    assert medclust("table", "head", "IM1", "disc.zip", "-o", "out", status=2).count("`medclust ct`") == 3
    medclust.table("sites/one.csv")
    assert medclust("ct", medclust.table("trial.csv"), "sites", "-o", "out", status=2).count("`medclust table`") == 2
    (tmp_path / "empty.csv").touch()
    assert "`medclust" not in medclust("table", "empty.csv", "missing.nii", "-o", "out", status=2)


def test_help_imports_no_library(medclust):
    said = medclust("--help", PYTHONPROFILEIMPORTTIME="1")
    imported = set(re.findall(r"\d \| +([A-Za-z_]\w*)", said.split("| site\n")[1]))
    assert {"argparse", "medclust_gui"} <= imported
    assert imported - sys.stdlib_module_names - {"org"} == {"medclust_gui"}  # copy looks for Jython's `org`
    assert all(f"\n  {command} " in said for command in ("ct", "eeg", "table", "risk", "tree"))
    assert __version__ in medclust("--version")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("table demo", "-o"),
        ("table demo -o out --clusters 0", "must be from"),
        ("table demo -o out --workers 0", "--workers"),
        ("table gone.csv -o out", "gone.csv: no such file"),
        ("table  -o out", "name is empty"),
        (f"table {'x' * 300} -o out", "too long"),
        ("tree demo -o out", "target"),
        ("tabel demo -o out", "ct, eeg, table"),
    ],
    ids=lambda text: text[:32],
)
def test_a_mistake_exits_2_with_its_cause_and_leaves_no_folder(medclust, arguments, cause):
    assert cause in medclust(*arguments.split(" "), status=2)
    assert medclust.results() == []


@pytest.mark.skipif(sys.platform != "linux", reason="the others always have a display")
def test_without_a_display_the_window_says_what_to_do(medclust):
    assert "medclust ct demo" in medclust(status=2, DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")


def test_an_output_that_cannot_be_written_is_refused_once(medclust, tmp_path):
    (tmp_path / "file").touch()
    (medclust.watch / "read-only").write_text(str(tmp_path / "disc"))
    for output in ("file/out", "disc"):
        said = medclust("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", output, status=2)
        assert said.count(f"{output}: could not be used for the results") == len(said.splitlines()) == 1


@pytest.mark.parametrize(
    "terminal",
    [{"PYTHONIOENCODING": "cp437"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
    ids=["old Windows console", "ASCII locale"],
)
def test_names_in_any_script_work_on_a_terminal_that_cannot_show_them(medclust, terminal):
    medclust("table", medclust.table("Öztürk 患者/İnme ő.csv"), "-o", "résultats", **terminal)
    assert medclust.summary("İnme ő", "résultats")["n_rows"] == 40
    assert "usage" in medclust("table", "--help", **terminal)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_batch_takes_names_that_are_not_text_or_are_very_long(medclust):
    names = [os.fsdecode(b"M\xfcller.csv"), "\x1b[2Jwiped.csv", "ü" * 125 + ".csv", "=1+1.csv"]
    said = medclust("table", *map(medclust.table, names), "gone" + names[0], "-o", "out", "--workers", 1, status=2)
    assert sorted(row["status"] for row in medclust.spreadsheet().values()) == ["draft"] * 4 + ["refused"]
    assert "\x1b" not in said and "=1+1" not in medclust.spreadsheet()


def test_a_reader_that_leaves_early_stops_no_case(medclust):
    process = medclust.start("table", medclust.table("a.csv"), medclust.table("b.csv"), "-o", "out", "--workers", 1)
    process.stdout.close()
    assert process.stderr.read() == "" and process.wait() == 0
    assert list(medclust.spreadsheet()) == ["a", "b"]
