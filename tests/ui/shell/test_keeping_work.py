import subprocess
import sys
from threading import Event

import pytest
from PySide6.QtWidgets import QDialog, QLineEdit

from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ui.shell.arrival import Arrival
from medclust_gui.ui.shell.autosave import abandoned_autosaves
from medclust_gui.workflows.opening import open_study, save_study
from tests.ui.driver import Driver
from tests.workflows.ct.cases import accepted, analysed, series

KILLED_WINDOW = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from medclust_gui.ui.shell.app import prepared_window

application = QApplication([])
window = prepared_window(application)

def until(done):
    while not (done() and window.workers.idle):
        application.processEvents()
        time.sleep(0.005)

window.opener.open(Path(sys.argv[1]))
until(lambda: window.case)
window.case.workspace.findings.reject.trigger()
until(window.case.autosave.path.exists)
print("autosaved", flush=True)
application.exec()
"""


@pytest.fixture
def project(tmp_path):
    save_study(analysed(tmp_path / "scan"), tmp_path / "case.medclust")
    return tmp_path / "case.medclust"


def shows(driver, name):
    return driver.window.case is not None and driver.study.origin.path.name == name


def verdicts(path):
    return [finding.verdict for finding in open_study(path).state.edits.findings]


def test_a_killed_window_is_recovered_and_saves_to_its_own_project(driver, project):
    with subprocess.Popen([sys.executable, "-c", KILLED_WINDOW, project], stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline().strip() == b"autosaved"
            assert not abandoned_autosaves(), "a running window keeps its own"
        finally:
            other.kill()
    driver.answers.append("Recover it")
    assert driver.window.opener.offer_recovery()
    driver.settle()
    assert "“scan”" in driver.asked[0] and verdicts(project) == []
    driver.press("Ctrl+S")
    assert verdicts(project) == [Verdict.REJECTED]


def test_what_another_window_saved_is_not_overwritten_unasked(driver, project, tmp_path):
    driver.open(project)
    driver.press("R")
    save_study(accepted(open_study(project)).signed("A colleague"), project)
    driver.answers.append("Save under another name…")
    driver.paths.append(tmp_path / "mine.medclust")
    driver.press("Ctrl+S")
    assert "A colleague" in open_study(project).status
    for key in ("A", "Ctrl+S"):
        driver.press(key)
    assert verdicts(tmp_path / "mine.medclust") == [Verdict.ACCEPTED]


def test_closing_straight_after_signing_keeps_the_signature_and_asks_nothing(driver, project):
    def fill_in(dialog):
        dialog.findChild(QLineEdit).setText("A reader")
        dialog.accept()

    driver.open(project)
    driver.press("A")
    driver.answers.append(fill_in)
    driver.window.case.sign.trigger()
    driver.window.case.files.settle_unsaved(driver.window.close)
    driver.settle()
    assert driver.window.case is None and open_study(project).status.startswith("Signed by A reader")


def test_a_case_that_arrives_while_another_is_being_signed_waits_its_turn(driver, project, tmp_path):
    def type_slowly(dialog):
        driver.window.opener.open(series(tmp_path / "next", "chronic"))
        driver.qtbot.waitUntil(lambda: driver.window.workers.idle, timeout=60_000)
        dialog.findChild(QLineEdit).setText("A reader")
        dialog.accept()

    driver.open(project)
    for key in ("A", "Ctrl+S"):
        driver.press(key)
    driver.answers.append(type_slowly)
    driver.press("Ctrl+Return")
    driver.qtbot.waitUntil(lambda: shows(driver, "next"), timeout=60_000)
    assert open_study(project).status.startswith("Signed by A reader")


def test_a_case_that_arrives_as_the_sign_dialog_closes_does_not_take_the_signature(driver, project, tmp_path):
    following = Arrival(analysed(tmp_path / "next", "chronic"))

    def sign_as_it_arrives(dialog):
        dialog.findChild(QLineEdit).setText("A reader")
        dialog.accept()
        driver.window.opener.opened.emit(following)

    driver.open(project)
    for key in ("A", "Ctrl+S"):
        driver.press(key)
    driver.answers.append(sign_as_it_arrives)
    driver.press("Ctrl+Return")
    driver.qtbot.waitUntil(lambda: shows(driver, "next"), timeout=60_000)
    assert open_study(project).status.startswith("Signed by A reader") and driver.study.state.signature is None


def test_a_dialog_opened_while_the_case_is_saved_for_its_successor_holds_that_back(driver, project, tmp_path):
    following, saving, seen = Arrival(analysed(tmp_path / "next", "chronic")), Event(), []

    def sign_after_the_save(dialog):
        saving.set()
        driver.settle()
        seen.append(driver.study.origin.path.name)
        dialog.findChild(QLineEdit).setText("A reader")
        dialog.accept()

    driver.open(project)
    driver.press("A")
    driver.window.workers.submit("slow disk", lambda _: saving.wait(), essential=True)
    driver.answers += ["Save", sign_after_the_save]
    driver.window.opener.opened.emit(following)
    driver.window.case.sign.trigger()
    driver.qtbot.waitUntil(lambda: shows(driver, "next"), timeout=60_000)
    assert seen == ["scan"] and open_study(project).status.startswith("Signed by A reader")


def test_the_windows_of_a_case_close_before_the_next_case_shows(driver, project, tmp_path):
    following = Arrival(analysed(tmp_path / "next", "chronic"))
    driver.open(project)
    for key in ("F1", "Ctrl+D"):
        driver.press(key)
    opened = [each for each in driver.window.findChildren(QDialog) if each.isVisible()]
    driver.window.opener.opened.emit(following)
    assert len(opened) == 2 and not any(each.isVisible() for each in opened)
    driver.settle()
    assert driver.study.origin.path.name == "next"


def test_undo_takes_back_a_decision_that_is_still_being_worked_out(driver, project):
    driver.open(project)
    driver.press("A")
    go = Event()
    driver.session.decide_slowly("Split", lambda study, _: go.wait() and study.split(1))
    driver.session.undo()
    go.set()
    driver.settle()
    assert not driver.study.state.groups and driver.session.history.undo_label == "Accept finding"


def test_undo_and_redo_among_cancelled_runs_end_on_the_result_of_the_settings_shown(driver, project):
    driver.open(project)
    session = driver.session
    for act in (
        lambda: session.change_settings(clusters=5),
        driver.window.workers.cancel,
        session.undo,
        session.redo,
        driver.workspace.findings.accept.trigger,
        lambda: session.change_settings(strength=1.5),
        session.undo,
    ):
        act()
    driver.settle()
    session.change_settings(clusters=6)
    driver.settle()
    for clusters, decided in ((6, 1), (5, 1), (5, 0), (3, 0)):
        assert (driver.study.run.clustering.n_clusters, len(driver.study.state.edits.findings)) == (clusters, decided)
        assert not driver.study.state.stale and not session.problem
        driver.press("Ctrl+Z")


def test_located_data_is_remembered_once_saved(driver, project, tmp_path):
    (tmp_path / "scan").rename(tmp_path / "moved")
    driver.answers += ["Locate its folder…", "Save"]
    driver.paths += [project, tmp_path / "moved"]
    driver.press("Ctrl+O")
    driver.press("Ctrl+W")
    assert open_study(project).origin.path == tmp_path / "moved"


def test_the_window_works_and_warns_where_its_own_folder_cannot_be_written(qtbot, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MEDCLUST_HOME", str(tmp_path / "file" / "home"))
    driver = Driver(qtbot, monkeypatch)
    try:
        assert not driver.window.opener.offer_recovery()
        driver.open(series(tmp_path / "scan"))
        driver.press("A")
        qtbot.waitUntil(driver.window.case.warning.isVisible, timeout=30_000)
        assert "Autosave is not working" in driver.window.case.warning.text()
        driver.save(tmp_path / "case.medclust")
        assert verdicts(tmp_path / "case.medclust") == [Verdict.ACCEPTED]
    finally:
        driver.close()
