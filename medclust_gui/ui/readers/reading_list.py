"""Starts a blinded reading, and lists its cases with nothing but how far this reader has come."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDockWidget, QFormLayout, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.ui.preferences import preferences
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, button, column, label, row
from medclust_gui.workflows.agreement.blinding import Assigned, BlindedReader

EXPLANATION = (
    "Your reviews go into a folder of your own, within the study's folder. Every case opens without the work of "
    "other readers, and without names from examples. Next you pick the cases, and then the study's folder."
)


def ask_reader(window: QWidget) -> BlindedReader | None:
    name = build(QLineEdit, str(preferences().value("reviewer", "")), maxLength=MAX_NAME_LENGTH)
    name.setToolTip("Your folder bears this name. Give the same one to go on with a study.")
    unaided = build(QCheckBox, "&Hide the algorithm's findings and suggested names too")
    unaided.setToolTip("For cases that you have not begun. The project and its report record it.")
    form = QFormLayout()
    form.addRow("&Reader", name)
    if not dialogs.confirmed(
        window, "Read blinded", "Pick the folders…", form, unaided, label(EXPLANATION, "muted"), required=name
    ):
        return None
    reader, hidden = " ".join(name.text().split()), unaided.isChecked()
    cases: Path | None = dialogs.pick_folder(window, "The folder of cases to read")
    study = dialogs.pick_folder(window, "The study's folder, which gets a folder for each reader") if cases else None
    if cases is None or study is None:
        return None
    preferences().setValue("reviewer", reader)
    return BlindedReader(reader, cases, study, hidden)


class ReadingList(QDockWidget):
    def __init__(
        self, reader: BlindedReader, open_case: Callable[[Assigned], object], end: Callable[[], object]
    ) -> None:
        super().__init__("Blinded reading")
        self.setObjectName("Blinded reading")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self._open = open_case
        self.assigned: Sequence[Assigned] = ()
        self.list = build(QTreeWidget, rootIsDecorated=False, accessibleName="Cases", toolTip="Enter opens a case.")
        self.list.setHeaderLabels(["Case", "Your review"])
        self.list.itemActivated.connect(lambda item: open_case(self.assigned[self.list.indexOfTopLevelItem(item)]))
        hidden = "Other readers and the algorithm are hidden." if reader.unaided else "Other readers are hidden."
        self.next = button("Next case", "Open the next case that you have not signed", self.open_next)
        content = QWidget()
        self.end = button("End", "Stop reading blinded", end)
        buttons = row(self.next, self.end)
        content.setLayout(column(label(f"{reader.name}. {hidden}", "notice"), self.list, buttons, margin=6))
        self.setWidget(content)
        self.setAllowedAreas(Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea)

    def show_cases(self, assigned: Sequence[Assigned]) -> None:
        current = self.list.currentIndex().row()
        self.assigned = assigned
        self.list.clear()
        self.list.addTopLevelItems([QTreeWidgetItem([each.name, each.status]) for each in assigned])
        self.list.resizeColumnToContents(0)
        if item := self.list.topLevelItem(current):
            self.list.setCurrentItem(item)
        self.next.setEnabled(any(each.status != "signed" for each in assigned))

    def open_next(self) -> None:
        after = self.list.currentIndex().row() + 1
        places = [*range(after, len(self.assigned)), *range(after)]
        at = next((at for at in places if self.assigned[at].status != "signed"), None)
        if at is not None and (item := self.list.topLevelItem(at)):
            self.list.setCurrentItem(item)
            self._open(self.assigned[at])
