"""The Worklist panel: a batch's cases, with the next one loading while the present one is read."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from medclust_gui.figures.palette import SCREEN
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.shell.theme import GOOD, URGENT
from medclust_gui.ui.widgets.controls import action, action_button, build, column, label, plain_tip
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
        self.list = build(QListWidget, uniformItemSizes=True, alternatingRowColors=True, accessibleName="Worklist")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        scrolled = self.list.verticalScrollBar().value()
        self.list.clear()
        for entry in self._entries:
            self.list.addItem(_item(entry))
        self.list.verticalScrollBar().setValue(scrolled)
        if self._current is not None:
            self.list.setCurrentRow([entry.project for entry in self._entries].index(self._current))
        statuses = Counter(entry.status for entry in self._entries)
        readable = statuses.pop("signed", 0), statuses.pop("draft", 0)
        counts = [f"{readable[0]} of {sum(readable)} cases signed", *(f"{n} {what}" for what, n in statuses.items())]
        self.count.setText(", ".join(counts) if self._entries else EMPTY)
        self.next.setEnabled(self.upcoming is not None)

    def _open(self, item: QListWidgetItem) -> None:
        entry = self._entries[self.list.row(item)]
        if entry.status == "refused":
            self._workers.refused.emit(UserError(f"{entry.name} was not analysed. {entry.headline.text}"))
        else:
            self.chosen.emit(entry.project)

    def _open_next(self) -> None:
        self.chosen.emit(self.upcoming)


def _item(entry: "Entry") -> QListWidgetItem:
    item = QListWidgetItem(f"{entry.name} · {entry.status}\n{entry.headline.text}")
    item.setToolTip(plain_tip(item.text()))
    colour = {"signed": GOOD, "draft": SCREEN.ink}.get(entry.status, SCREEN.warning)
    item.setForeground(QColor(URGENT if entry.headline.urgent else colour))
    return item


def _read(project: Path, _: Progress) -> "Entry":
    from medclust_gui.workflows.batch.worklist import read_entry

    return read_entry(project)
