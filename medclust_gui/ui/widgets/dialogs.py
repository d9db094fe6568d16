"""The questions and messages that stop the user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.widgets.controls import build, column

CANCEL = "Cancel"
_unanswered = 0


def awaiting_answer() -> bool:
    """Whether a question or a menu is open. It stays true until the code that asked has its answer."""
    return bool(_unanswered or QApplication.activeModalWidget() or QApplication.activePopupWidget())


@contextmanager
def _asking() -> Iterator[None]:
    """Qt knows nothing of the system's own file dialogs, nor of a dialog that has closed but not yet returned."""
    global _unanswered
    _unanswered += 1
    try:
        yield
    finally:
        _unanswered -= 1


@_asking()
def accepted(dialog: QDialog) -> bool:
    """Run a modal dialog. Its controls stay readable until the event loop resumes."""
    answer = dialog.exec()
    dialog.deleteLater()
    return answer == QDialog.DialogCode.Accepted


def ask(parent: QWidget, text: str, answers: Sequence[str], details: str = "") -> str:
    """The first answer is the default, and Escape gives the last."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "MedClust", text, parent=parent, textFormat=Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    accepted(box)
    return next(
        (answer for answer, made in zip(answers, buttons, strict=True) if made is box.clickedButton()), answers[-1]
    )


def tell(parent: QWidget, text: str) -> None:
    ask(parent, text, ["OK"])


def confirmed(
    parent: QWidget,
    title: str,
    verb: str,
    *parts: QWidget | QLayout,
    width: int = 420,
    required: QLineEdit | None = None,
) -> bool:
    """Show these controls above a button that says `verb`. They stay readable until the event loop resumes."""
    dialog = build(QDialog, parent, windowTitle=title, minimumWidth=width)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
    go.setDefault(True)
    if required is not None:
        go.setEnabled(bool(required.text().strip()))
        required.textChanged.connect(lambda text: go.setEnabled(bool(text.strip())))
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, buttons, margin=14))
    return accepted(dialog)


@_asking()
def pick_file(parent: QWidget, title: str, filters: str = "All files (*)") -> Path | None:
    return _remember(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), filters)[0])


@_asking()
def pick_folder(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


@_asking()
def pick_new_file(parent: QWidget, title: str, suggestion: Path | str) -> Path | None:
    """The chosen name always ends as the suggestion does, and replacing a file is always asked about."""
    suffix = Path(suggestion).suffix
    chosen = _remember(QFileDialog.getSaveFileName(parent, title, str(_last_folder() / suggestion), f"*{suffix}")[0])
    if chosen is None or chosen.suffix.lower() == suffix:
        return chosen
    chosen = chosen.with_name(chosen.name + suffix)
    if chosen.exists() and ask(parent, f"{chosen.name} already exists.", ["Replace it", CANCEL]) == CANCEL:
        return None
    return chosen


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.cwd()))))


def _remember(name: str) -> Path | None:
    if not name:
        return None
    preferences().setValue("folder", str(Path(name).parent))
    return Path(name)
