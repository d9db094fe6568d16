"""After signing, no file beside a project tells of the draft."""

import json
import shutil

import pytest

from medclust_gui import Verdict, export_study, judge, open_study, save_study
from medclust_gui.cli.main import main
from medclust_gui.figures.reviewed_export import follow_review
from tests.exported import read_rows
from tests.workflows.ct.cases import accepted, analysed, first


def rejected_and_signed(project):
    study = open_study(project)
    study = accepted(judge(study, first(study).finding, Verdict.REJECTED)).all_confirmed().signed("Dr Reader")
    save_study(study, project)
    return study


def summary(folder):
    return json.loads((folder / "summary.json").read_bytes())


@pytest.fixture
def compared(tmp_path, qapp):
    """A result whose second reader drew just what the algorithm did."""
    other = export_study(analysed(tmp_path / "head"), tmp_path / "other") / "other.medclust"
    assert (
        main(["ct", str(tmp_path / "head"), "-o", str(tmp_path / "out"), "--compare", "--second-reader", str(other)])
        == 0
    )
    assert float(read_rows(tmp_path / "out/head/second-reader.csv")[0]["dice"]) == 1
    return tmp_path / "out/head"


def test_what_flags_added_is_worked_out_again(compared):
    (compared / "notes.txt").write_text("mine")
    study = rejected_and_signed(compared / "head.medclust")
    assert follow_review(study, compared / "head.medclust")
    assert float(read_rows(compared / "second-reader.csv")[0]["dice"]) < 0.5
    assert summary(compared)["status"] == "signed" and summary(compared)["compare"]["verdict"]
    assert (compared / "notes.txt").read_text() == "mine" and not (compared / "superseded").exists()
    assert not follow_review(study, compared / "head.medclust")


def test_what_cannot_be_worked_out_again_is_set_aside(compared, tmp_path):
    shutil.rmtree(tmp_path / "other")
    assert follow_review(rejected_and_signed(compared / "head.medclust"), compared / "head.medclust")
    assert summary(compared)["status"] == "signed" and not (compared / "second-reader.csv").exists()
    assert float(read_rows(compared / "superseded/second-reader.csv")[0]["dice"]) == 1


def test_an_export_of_the_first_release_is_kept_when_its_signed_project_is_opened(driver, tmp_path):
    folder = export_study(analysed(tmp_path / "head"), tmp_path / "old", report=True)
    unrecorded = {key: value for key, value in summary(folder).items() if key not in ("files", "exported")}
    (folder / "summary.json").write_text(json.dumps(unrecorded))
    drafts = {name: (folder / name).read_bytes() for name in ("report.pdf", "labels.nii.gz", "summary.json")}
    rejected_and_signed(folder / "old.medclust")
    driver.open(folder / "old.medclust")
    driver.qtbot.waitUntil(lambda: (folder / "superseded/summary.json").exists(), timeout=60_000)
    driver.settle()
    assert summary(folder)["status"] == "signed"
    for name, draft in drafts.items():
        assert (folder / "superseded" / name).read_bytes() == draft != (folder / name).read_bytes()


def test_an_export_holds_what_changed_while_its_dialogs_were_open(driver, tmp_path, monkeypatch):
    def pick_folder(*_):
        driver.session.change_settings(clusters=5)
        driver.settle()
        return tmp_path

    driver.open_demo("table")
    monkeypatch.setattr("medclust_gui.ui.widgets.dialogs.pick_folder", pick_folder)
    assert summary(driver.export(tmp_path))["settings"]["clusters"] == 5
