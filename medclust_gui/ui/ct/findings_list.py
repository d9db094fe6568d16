"""The rows of the Findings panel."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.session import Session
from medclust_gui.ui.shell.theme import GOOD, URGENT
from medclust_gui.ui.widgets.controls import described, plain_tip
from medclust_gui.workflows.ct import wording

COLUMNS = {
    "Finding": "? awaits your decision, ✓ is accepted, ✗ is rejected.",
    "Side": "The patient's side. A question mark means that the midline is in doubt.",
    "mL": "The volume within the outline.",
    "Range": "From the sure core to the doubtful rim, in mL.",
    "HU": "Its mean density, then that of the mirror side.",
    "Slices": "Numbered from the lowest.",
}
ML, HU = 2, 4
_MARKS = {Verdict.OPEN: "?", Verdict.ACCEPTED: "✓", Verdict.REJECTED: "✗"}


class FindingsList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown: list[Listed] = []
        self._densities: dict[str, str] = {}  # by key; kept until newer ones arrive, so that none flickers
        described(self, "Findings", "Click a finding to go there.")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setMinimumHeight(70)
        self.setHeaderLabels(list(COLUMNS))
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMinimumSectionSize(20)
        self.header().setStretchLastSection(False)
        for place, tip in enumerate(COLUMNS.values()):
            self.headerItem().setToolTip(place, plain_tip(tip))

    def show_findings(self, listed: list[Listed], selected: Listed | None) -> None:
        with QSignalBlocker(self):
            if listed != self.shown:
                self.shown = listed
                self.clear()
                self.addTopLevelItems([_item(each, self._densities.get(each.finding.key, "")) for each in listed])
                # On thin slices a density takes too long for a moving slider.
                self._session.submit("densities", lambda progress: _densities(listed, progress), self._fill, quiet=True)
            if selected is not None and (item := self.topLevelItem(listed.index(selected))):
                self.setCurrentItem(item)

    def _fill(self, densities: dict[str, str]) -> None:
        self._densities = densities
        for at, text in enumerate(densities.values()):
            if item := self.topLevelItem(at):
                item.setText(HU, text)


def _densities(listed: list[Listed], progress: Progress) -> dict[str, str]:
    found = {}
    for each in listed:
        progress(0)
        found[each.finding.key] = wording.density_pair(each)
    return found


def _item(listed: Listed, density: str) -> QTreeWidgetItem:
    finding = listed.finding
    what = "Blood" if finding.blood else "Weak" if finding.weak and not finding.counts else "Infarct"
    name = f"{listed.number} {'Erased' if listed.status == 'erased' else what} {_MARKS[finding.verdict]}"
    sizes = [wording.millilitres(listed.volume_ml), wording.range_text(listed)]
    item = QTreeWidgetItem([name, wording.short_side(listed), *sizes, density, wording.slices_text(listed)])
    item.setToolTip(1, wording.side_text(listed))
    item.setTextAlignment(ML, RIGHT)
    if not finding.counts or listed.status == "erased":
        item.setForeground(0, QColor(SCREEN.muted))
    else:
        item.setForeground(0, QColor(URGENT if finding.blood else SCREEN.warning if finding.undecided else GOOD))
    font = item.font(0)
    font.setItalic(finding.verdict == Verdict.OPEN)
    font.setStrikeOut(finding.verdict == Verdict.REJECTED)
    item.setFont(0, font)
    return item
