import gc
import os
import shutil
import stat
import weakref

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QScrollBar,
    QTreeWidget,
)

from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ui.shell.autosave import abandoned_autosaves
from medclust_gui.ui.shell.main_window import MainWindow
from medclust_gui.workflows.kinds import KINDS
from medclust_gui.workflows.opening import open_study
from tests.workflows.ct.cases import series


@pytest.fixture
def edited(driver, tmp_path):
    driver.open(series(tmp_path / "scan"))
    driver.press("A")
    return driver


def verdicts(study):
    return [finding.verdict for finding in study.state.edits.findings]


def test_a_dropped_folder_opens_and_is_listed_as_recent(driver, tmp_path):
    driver.drop(series(tmp_path / "a & b"))
    driver.press("Ctrl+W")
    driver.window.recent.aboutToShow.emit()
    driver.window.recent.actions()[0].trigger()
    driver.settle()
    assert driver.study.origin.path == tmp_path / "a & b"


def test_a_bad_file_is_named_and_the_open_case_stays(edited, tmp_path):
    (tmp_path / "broken.nii").write_bytes(b"not a scan")
    edited.answers.append("OK")
    edited.open(tmp_path / "broken.nii")
    assert "broken.nii" in edited.asked[0]
    assert verdicts(edited.study) == [Verdict.ACCEPTED]


def test_closing_or_opening_another_case_asks_about_unsaved_work(edited, tmp_path):
    edited.answers += ["Cancel", "Cancel"]
    assert not edited.window.close()
    edited.open(series(tmp_path / "other", "chronic"))
    assert edited.study.origin.path.name == "scan"
    edited.answers.append("Save")
    edited.paths += [tmp_path / "other", tmp_path / "kept.medclust"]
    edited.press("Ctrl+Shift+O")
    assert edited.study.origin.path.name == "other"
    assert verdicts(open_study(tmp_path / "kept.medclust")) == [Verdict.ACCEPTED]


def test_a_failed_save_offers_another_place_and_only_then_quits(edited, tmp_path):
    edited.answers += ["Save", "Save elsewhere…"]
    edited.paths += [tmp_path / "gone" / "case.medclust", tmp_path / "case.medclust"]
    edited.press("Ctrl+Q")
    edited.qtbot.waitUntil(edited.window.isHidden)
    assert "could not be written" in edited.asked[1]
    assert verdicts(open_study(tmp_path / "case.medclust")) == [Verdict.ACCEPTED]


def test_autosave_is_private_and_recovers_after_a_kill(edited, tmp_path):
    path = edited.window.case.autosave.path
    edited.qtbot.waitUntil(path.exists, timeout=30_000)
    assert os.name != "posix" or (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (
        0o600,
        0o700,
    )
    assert not abandoned_autosaves()
    shutil.copytree(path.parent, path.parent.with_name("left-by-a-kill"))
    edited.answers += ["Discard", "Recover it"]
    edited.press("Ctrl+W")
    assert not path.exists()
    assert edited.window.opener.offer_recovery()
    edited.settle()
    assert verdicts(edited.study) == [Verdict.ACCEPTED] and edited.session.unsaved
    edited.save(tmp_path / "case.medclust")
    assert not list(path.parent.parent.rglob("*.medclust"))


def test_moved_data_is_located_from_the_window(edited, tmp_path):
    edited.save(tmp_path / "case.medclust")
    edited.press("Ctrl+W")
    (tmp_path / "scan").rename(tmp_path / "moved")
    edited.answers.append("Locate its folder…")
    edited.paths += [tmp_path / "case.medclust", tmp_path / "moved"]
    edited.press("Ctrl+O")
    assert verdicts(edited.study) == [Verdict.ACCEPTED]


def test_an_unexpected_error_keeps_the_work_and_offers_a_clean_log(edited, tmp_path):
    edited.answers.append("Save log…")
    edited.paths.append(tmp_path / "log.txt")
    edited.window.report_crash(KeyError("Testperson"))
    edited.settle()
    assert "KeyError" in (tmp_path / "log.txt").read_text() and "Testperson" not in (tmp_path / "log.txt").read_text()
    assert verdicts(open_study(edited.window.case.autosave.path)) == [Verdict.ACCEPTED]


def test_the_view_is_saved_as_png(edited, tmp_path):
    edited.paths.append(tmp_path / "view")
    edited.press("Ctrl+Shift+E")
    picture, view = QImage(str(tmp_path / "view.png")), edited.workspace.picture().toImage()
    assert picture.copy(view.rect()).convertToFormat(view.format()) == view
    caption = {picture.pixel(x, y) for x in range(200) for y in range(view.height(), picture.height())}
    assert len(caption) > 1, "the status is written under the view"


def test_tab_goes_from_left_to_right_and_never_to_a_control_out_of_sight(edited):
    edited.press("Ctrl+0")
    start, visited = QApplication.focusWidget(), []
    while len(visited) < 80 and start not in visited:
        edited.press("Tab")
        visited.append(QApplication.focusWidget())
    assert [each for each in visited if each.visibleRegion().isEmpty()] == []
    stops = [edited.workspace.findings.list, start]
    assert [each for each in visited if each in stops] == stops


def test_the_layout_is_remembered_and_can_be_reset(driver, qtbot):
    driver.window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, driver.window.docks.docks["Clusters"])
    driver.window.close()
    later = MainWindow()
    qtbot.addWidget(later)
    assert later.dockWidgetArea(later.docks.docks["Clusters"]) == Qt.DockWidgetArea.LeftDockWidgetArea
    later.docks.reset()
    assert later.dockWidgetArea(later.docks.docks["Clusters"]) == Qt.DockWidgetArea.RightDockWidgetArea


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_small_screen_explains_itself_and_lets_go(driver, kind):
    driver.open_demo(kind)
    window = driver.window
    assert window.isActiveWindow(), "no widget may flash up as a window of its own"
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
    controls = [
        each
        for sort in (QAbstractButton, QComboBox, QAbstractSlider, QAbstractSpinBox)
        for each in window.findChildren(sort)
    ]
    ours = [
        each
        for each in controls
        if not isinstance(each, QScrollBar) and not each.objectName().startswith(("qt_", "Scroll"))
    ]
    assert [each for each in ours if each.isVisible() and not each.toolTip()] == []
    in_menus = [
        entry
        for entry in window.findChildren(QAction) + driver.window.case.findChildren(QAction)
        if entry.associatedObjects()
    ]
    keys = [
        key.toString()
        for entry in in_menus
        if entry.shortcutContext() == Qt.ShortcutContext.WindowShortcut
        for key in entry.shortcuts()
    ]
    assert len(keys) == len(set(keys))
    driver.press("F1")
    listed = next(tree for tree in window.findChildren(QTreeWidget) if tree.accessibleName() == "Shortcuts")
    assert listed.findItems("Sign", Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchRecursive, 1)
    listed.window().close()

    held = [weakref.ref(each) for each in (driver.study.source, driver.study.run.prepared)]
    del controls, ours, in_menus
    driver.press("Ctrl+W")
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert [reference() for reference in held] == [None, None]
