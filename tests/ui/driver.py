"""Drives the real window in tests."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox

from medclust_gui.ui.shell.main_window import MainWindow
from medclust_gui.ui.shell.theme import apply_theme


class Driver:
    """`answers` queues what the user does in the coming dialogs; `asked` collects what each one said."""

    def __init__(self, qtbot, monkeypatch):
        apply_theme(QApplication.instance())
        self.qtbot, self.answers, self.asked, self.paths, self.unexpected = qtbot, [], [], [], []
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        self.activate()
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(self.paths.pop(0)), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(self.paths.pop(0)))
        self._watch = QTimer(interval=5)
        self._watch.timeout.connect(self._answer_dialog)
        self._watch.start()

    @property
    def session(self):
        return self.window.case.session

    @property
    def study(self):
        return self.session.study

    @property
    def workspace(self):
        return self.window.case.workspace

    def settle(self):
        self.qtbot.waitUntil(lambda: self.window.workers.idle, timeout=120_000)
        QApplication.processEvents()

    def open(self, path):
        self.paths.append(path)
        self.press("Ctrl+Shift+O" if path.is_dir() else "Ctrl+O")

    def drop(self, *paths, settle=True):
        dropped = QMimeData()
        dropped.setUrls([QUrl.fromLocalFile(path) for path in paths])
        keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *keys))
        if settle:
            self.settle()

    def open_demo(self, kind, name=""):
        self.window.opener.open_demo(kind, name)
        self.settle()

    def press(self, keys):
        self.activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def sign(self, reviewer="Test reader"):
        def fill_in(dialog):
            dialog.findChild(QLineEdit).setText(reviewer)
            dialog.accept()

        self.answers.append(fill_in)
        self.press("Ctrl+Return")

    def save(self, path):
        self.paths.append(path)
        self.press("Ctrl+Shift+S")

    def export(self, parent, *ticks):
        """Export into a new folder in `parent`, with the boxes of these labels toggled, and return that folder."""

        def fill_in(dialog):
            for text in ticks:
                _button(dialog, text).click()
            dialog.accept()

        before = set(parent.iterdir())
        self.answers.append(fill_in)
        self.paths.append(parent)
        self.press("Ctrl+E")
        (made,) = set(parent.iterdir()) - before
        return made

    def close(self):
        if self.window.case is not None:
            self.session.saved_serial = self.session.history.serial
        self.window.close()
        self._watch.stop()
        self.window.deleteLater()
        assert not self.unexpected, "dialogs that the test did not expect"

    def activate(self):
        def active():
            # Asked anew each time: a job's message can take the focus meanwhile, and no window manager gives it back.
            if not self.window.isActiveWindow():
                self.window.activateWindow()
            return self.window.isActiveWindow()

        self.qtbot.waitUntil(active, timeout=60_000)

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        self.asked.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
        if not self.answers:
            self.unexpected.append(self.asked[-1])
            dialog.close()
        elif callable(answer := self.answers.pop(0)):
            answer(dialog)
        else:
            _button(dialog, answer).click()


def _button(dialog, text):
    return next(each for each in dialog.findChildren(QAbstractButton) if each.text().replace("&", "") == text)


@pytest.fixture
def driver(qtbot, monkeypatch):
    made = Driver(qtbot, monkeypatch)
    yield made
    made.close()
