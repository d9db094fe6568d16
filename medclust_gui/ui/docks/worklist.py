"""The Worklist panel: a batch's cases, with the next one loading while the present one is read."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.controls import action, action_button, build, column, label, plain_tip
from medclust_gui.ui.theme import URGENT
from medclust_gui.ui.workers import Workers

if TYPE_CHECKING:
    from medclust_gui.workflows.batch.worklist import Entry

EMPTY = "Open the results folder of a batch (File, Open folder) to read its cases one after another."


class WorklistPanel(QWidget):
    chosen = Signal(Path)

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._entries: list[Entry] = []
        self._current: Path | None = None
        self.count = label(EMPTY, "muted")
        self.list = build(QTreeWidget, rootIsDecorated=False, uniformRowHeights=True, accessibleName="Worklist")
        self.list.setHeaderLabels(["Case", "Status", "mL", "Finding"])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.setToolTip("Double-click a case, or press Enter, to open it. Suspected blood comes first.")
        self.next = action(
            self, "&Next case", "Open the next unsigned case of the worklist", self._open_next, "Ctrl+N", repeats=False
        )
        self.next.setEnabled(False)
        self.setLayout(column(self.count, self.list, action_button(self.next), margin=6))
        self.list.itemActivated.connect(self._open)

    def show_entries(self, entries: list["Entry"]) -> None:
        self._entries = sorted(entries, key=lambda entry: not entry.headline.urgent)
        self._current = None
        self._fill()

    def follow(self, project: Path | None) -> None:
        """Mark the open case, and read its row again, as it may just have been saved."""
        listed = [entry.project for entry in self._entries]
        self._current = project if project in listed else None
        self._fill()
        if project is not None and project in listed:
            self._workers.submit(
                ("worklist", project), lambda progress: _read(project, progress), self._update, quiet=True
            )

    @property
    def upcoming(self) -> Path | None:
        """The first unsigned case after the open one, going round."""
        listed = [entry.project for entry in self._entries]
        at = listed.index(self._current) if self._current else -1
        in_turn = self._entries[at + 1 :] + self._entries[: max(at, 0)]
        return next((entry.project for entry in in_turn if entry.status == "draft"), None)

    def _update(self, fresh: "Entry") -> None:
        self._entries = [fresh if entry.project == fresh.project else entry for entry in self._entries]
        self._fill()

    def _fill(self) -> None:
        self.list.clear()
        for entry in self._entries:
            headline = entry.headline
            volume = "" if headline.volume_ml is None else f"{headline.volume_ml:.1f}"
            item = QTreeWidgetItem(self.list, [entry.name, entry.status, volume, headline.text])
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for place in range(item.columnCount()):
                item.setToolTip(place, plain_tip(headline.text))
                if headline.urgent:
                    item.setForeground(place, QColor(URGENT))
            if entry.project == self._current:
                self.list.setCurrentItem(item)
        signed = sum(entry.status == "signed" for entry in self._entries)
        self.count.setText(f"{signed} of {len(self._entries)} cases signed" if self._entries else EMPTY)
        self.next.setEnabled(self.upcoming is not None)

    def _open(self, item: QTreeWidgetItem) -> None:
        self.chosen.emit(self._entries[self.list.indexOfTopLevelItem(item)].project)

    def _open_next(self) -> None:
        self.chosen.emit(self.upcoming)


def _read(project: Path, _: Progress) -> "Entry":
    from medclust_gui.workflows.batch.worklist import read_entry

    return read_entry(project)
