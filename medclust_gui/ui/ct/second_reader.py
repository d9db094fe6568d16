"""Shows where a second reader's labels differ, with Dice and the difference in volume."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.jobs.wording import number_text
from medclust_gui.ui.ct.viewing import Difference, Viewing
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, column, label
from medclust_gui.workflows.ct.second_reader import Agreement, SecondReading, agreements, load_second_reading


def ask_second_reader(parent: QWidget, viewing: Viewing) -> None:
    filters = "Reviews and masks (*.medclust *.nii *.nii.gz *.dcm);;All files (*)"
    if path := dialogs.pick_file(parent, "The second reader's project, NIfTI mask or DICOM SEG", filters):
        study = viewing.session.study
        viewing.session.submit(
            "second reader",
            lambda progress: load_second_reading(study, path, progress),
            lambda second: SecondReaderDialog(parent, viewing, path, second).show(),
        )


class SecondReaderDialog(QDialog):
    """Follows the reader's edits while it is open, and takes its overlay away when it closes."""

    def __init__(self, parent: QWidget, viewing: Viewing, path: Path, second: SecondReading) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("Second reader")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._viewing, self._second = viewing, second
        self.rows: list[Agreement] = []
        unit = "mL" if viewing.volume.calibrated else "pixels"
        self.table = build(
            QTreeWidget, rootIsDecorated=False, toolTip="Select a row to see on the slices where you differ."
        )
        self.table.setHeaderLabels(["Structure", "Dice", f"Yours, {unit}", f"Theirs, {unit}", "Difference"])
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.setLayout(column(label(f"{path.name}\n{second.note}".strip(), "muted"), self.table, margin=10))
        self.table.header().setStretchLastSection(False)
        self.resize(410, 230)
        self.move(parent.window().mapToGlobal(QPoint(4, parent.window().height() - 290)))  # clear of the head
        self.table.itemSelectionChanged.connect(self._show_difference)
        self.finished.connect(self._end)
        viewing.session.changed.connect(self._compare)
        self._compare()

    def _compare(self) -> None:
        study, second = self._viewing.session.study, self._second
        self._viewing.session.submit(self, lambda _: agreements(study, second), self._fill, quiet=True)

    def _fill(self, rows: list[Agreement]) -> None:
        current = max(self.table.currentIndex().row(), 0)
        self.table.clear()
        self.rows = rows
        for each in rows:
            dice = number_text(each.dice, ".2f")
            QTreeWidgetItem(
                self.table,
                [each.name, dice, f"{each.own_ml:.1f}", f"{each.their_ml:.1f}", f"{each.difference_ml:+.1f}"],
            )
        if item := self.table.topLevelItem(current):
            self.table.setCurrentItem(item)

    def _show_difference(self) -> None:
        for item in self.table.selectedItems():
            shown = self.rows[self.table.indexOfTopLevelItem(item)]
            self._viewing.set(
                difference=Difference(self._second.labels, shown.their_labels, shown.own_label, shown.name),
                overlay=True,
            )

    def _end(self) -> None:
        self._viewing.session.drop(self)
        self._viewing.set(difference=None)
