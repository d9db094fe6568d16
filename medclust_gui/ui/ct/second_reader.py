"""Shows where a second reader's labels differ, with Dice and the difference in volume."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import capitalised, number_text
from medclust_gui.ui.ct.viewing import Difference, Viewing
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, action_button, build, button, column, label, row
from medclust_gui.workflows.ct.second_reader import Agreement, SecondReading, agreements, load_second_reading

WHOSE = ("yours", "theirs")


class SecondReaderPanel(QWidget):
    """Follows the reader's edits until it is cleared."""

    loaded = Signal()

    def __init__(self, viewing: Viewing) -> None:
        super().__init__()
        self._viewing = viewing
        self._second: SecondReading | None = None
        self._whose = WHOSE
        self.rows: list[Agreement] = []
        self.load = action(self, "Sec&ond reader…", "Compare with another review or mask of this scan", self._ask)
        self.clear = button("Clear", "Take the second reader's labels away.", self._clear)
        self.source = label(tone="muted")
        self.table = build(
            QTreeWidget, rootIsDecorated=False, toolTip="Select a row to see on the slices where you differ."
        )
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setStretchLastSection(False)
        self.setLayout(
            column(row(action_button(self.load, "Second reader…"), self.clear, None), self.source, self.table)
        )
        self.table.itemSelectionChanged.connect(self._show_difference)
        viewing.session.changed.connect(self._compare)
        self._clear()

    def _ask(self) -> None:
        filters = "Reviews and masks (*.medclust *.nii *.nii.gz *.dcm *.nrrd *.nhdr *.mha *.mhd *.hdr);;All files (*)"
        if not self._refuses() and (
            path := dialogs.pick_file(self, "The second reader's project, mask or DICOM SEG", filters)
        ):
            self.open(path)

    def open(self, path: Path, whose: tuple[str, str] = WHOSE) -> None:
        session = self._viewing.session
        if self._refuses():
            return
        session.submit(
            "second reader", partial(load_second_reading, session.study, path), partial(self._take, path, whose)
        )

    def _refuses(self) -> bool:
        session = self._viewing.session
        if session.blinded:
            session.refused.emit(UserError("Other readers stay hidden while you read blinded."))
        return session.blinded

    def _take(self, path: Path, whose: tuple[str, str], second: SecondReading) -> None:
        self._second, self._whose = second, whose
        unit = "mL" if self._viewing.volume.calibrated else "pixels"
        self.table.setHeaderLabels(
            ["Structure", "Dice", f"{capitalised(whose[0])}, {unit}", capitalised(whose[1]), "±"]
        )
        self.source.setText(f"{path.name}\n{second.note}".strip())
        for part in (self.clear, self.source, self.table):
            part.show()
        self.loaded.emit()
        self._compare()

    def _compare(self) -> None:
        study, second = self._viewing.session.study, self._second
        if second is not None:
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
        if self._second is None:
            return
        for item in self.table.selectedItems():
            shown = self.rows[self.table.indexOfTopLevelItem(item)]
            self._viewing.set(
                difference=Difference(
                    self._second.labels, shown.their_labels, shown.own_label, shown.name, self._whose
                ),
                overlay=True,
            )

    def _clear(self) -> None:
        self._second = None
        for part in (self.clear, self.source, self.table):
            part.hide()
        self._viewing.session.drop(self)
        self._viewing.set(difference=None)
