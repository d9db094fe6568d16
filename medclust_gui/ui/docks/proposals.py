"""The events that examples propose in a recording. None counts until the reader accepts it."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.figures.palette import SCREEN
from medclust_gui.review.teaching.matching import UNNAMED, ProposedEvent
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import build, button, column, row

MAX_LISTED = 500


class ProposalsPanel(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._shown: tuple[ProposedEvent, ...] = ()
        self.list = build(QTreeWidget, rootIsDecorated=False, uniformRowHeights=True, accessibleName="Proposed events")
        self.list.setToolTip("Proposed by the examples. Select one to see it.")
        self.list.setHeaderLabels(["Proposed event", "From", "Seconds", "Fit"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setFixedHeight(76)
        self.accept = button("Accept", "Label this time with the proposed name, on every channel", self._accept)
        self.setLayout(row(self.list, column(self.accept, None)))
        self.list.itemSelectionChanged.connect(self._go)
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _current(self) -> ProposedEvent | None:
        at = self.list.currentIndex().row()
        return self._shown[at] if 0 <= at < len(self._shown) else None

    def _refresh(self) -> None:
        study = self._session.study
        proposing = study.state.run and study.state.run.taught and study.state.run.taught.events
        waiting = study.kind.teacher().undecided_events(study)[:MAX_LISTED] if proposing else ()
        self.setVisible(bool(waiting))
        if waiting == self._shown:
            return
        self._shown = ()
        self.list.clear()
        self._shown = waiting
        font = self.list.font()
        font.setItalic(True)
        for event in waiting:
            fit = "unlike" if event.name == UNNAMED else f"{event.fit:.0%}"
            start = study.source.clock(event.start)
            item = QTreeWidgetItem(self.list, [f"{event.name} ?", start, f"{event.end - event.start:.1f}", fit])
            item.setFont(0, font)
            item.setForeground(0, QColor(SCREEN.muted))
        self.accept.setEnabled(False)

    def _go(self) -> None:
        event = self._current
        self.accept.setEnabled(event is not None and event.name != UNNAMED)
        if event is not None:
            self._session.place_wanted.emit((event.start, event.end))

    def _accept(self) -> None:
        if event := self._current:
            self._session.decide("Accept event", lambda study: study.kind.teacher().accepted(study, event))
