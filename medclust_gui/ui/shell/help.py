"""The list of shortcuts, About, and what is shown after an unexpected error."""

from collections.abc import Iterator, Mapping

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui import INTENDED_USE, SOFTWARE
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import staged
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, column


def show_shortcuts(window: QWidget, menus: Mapping[str, QMenu], gestures: Mapping[str, str]) -> QDialog:
    """Read from the menus themselves, so that the list cannot fall behind."""
    sections = {"In the view": list(gestures.items())} | {name: list(_keys_in(menu)) for name, menu in menus.items()}
    tree = build(QTreeWidget, columnCount=2, headerHidden=True, rootIsDecorated=False, accessibleName="Shortcuts")
    bold = tree.font()
    bold.setBold(True)
    for title, pairs in sections.items():
        if pairs:
            section = QTreeWidgetItem(tree, [title])
            section.setFont(0, bold)
            section.addChildren([QTreeWidgetItem(list(pair)) for pair in pairs])
    tree.expandAll()
    tree.resizeColumnToContents(0)
    dialog = build(QDialog, window, windowTitle="Keys and mouse")
    dialog.setLayout(column(tree, margin=8))
    dialog.resize(720, 600)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
    return dialog


def _keys_in(menu: QMenu) -> Iterator[tuple[str, str]]:
    for entry in menu.actions():
        if isinstance(inner := QMenu.menuInAction(entry), QMenu):
            yield from _keys_in(inner)
        elif keys := [key.toString(QKeySequence.SequenceFormat.NativeText) for key in entry.shortcuts()]:
            yield " or ".join(keys), entry.iconText()


def show_about(window: QWidget) -> None:
    dialogs.tell(
        window,
        f"{SOFTWARE}\n\nClusters head CT, EEG and patient tables for an expert to judge, name and correct."
        f"\n\n{INTENDED_USE} It works offline, and sends nothing anywhere.",
    )


def show_crash(window: QWidget, report: str) -> None:
    text = (
        "MedClust met an unexpected error. Your work is still open: save it before you go on.\n\n"
        "The log says only where in the program this happened. It holds no patient details."
    )
    wanted = dialogs.ask(window, text, ["Save log…", "Carry on"], report) == "Save log…"
    if wanted and (path := dialogs.pick_new_file(window, "Save log", "medclust-error.txt")):
        try:
            with staged(path) as draft:
                draft.write_text(report + "\n", encoding="utf-8")
        except UserError as error:
            dialogs.tell(window, str(error))
