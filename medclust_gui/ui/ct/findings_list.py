"""The rows of the Findings panel."""

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from medclust_gui.ct.reading.edits import BLOOD, Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT
from medclust_gui.ui.shell.theme import GOOD, URGENT
from medclust_gui.ui.widgets.controls import described, plain_tip
from medclust_gui.workflows.ct import wording

COLUMNS = {
    "Finding": "? awaits your decision, ✓ is accepted, ✗ is rejected.",
    "Side": "The patient's side. A question mark means that the midline is in doubt.",
    "mL": "The volume within the outline.",
    "Range": "From the sure core to the doubtful rim, in mL.",
    "Confidence": "The finder's confidence, from how often such a finding was real in patients it had not seen.",
}
ML = 2
_MARKS = {Verdict.OPEN: "?", Verdict.ACCEPTED: "✓", Verdict.REJECTED: "✗"}


class FindingsList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Listed] = []
        described(self, "Findings", "Click a finding to go there. Ctrl+click selects several to join.")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setMinimumHeight(70)
        self.setHeaderLabels(list(COLUMNS))
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMinimumSectionSize(20)
        self.header().setStretchLastSection(True)
        for place, tip in enumerate(COLUMNS.values()):
            self.headerItem().setToolTip(place, plain_tip(tip))

    def show_findings(self, listed: list[Listed], selected: Listed | None) -> None:
        with QSignalBlocker(self):
            if listed != self.shown:
                self.shown = listed
                self.clear()
                self.addTopLevelItems(list(map(_item, listed)))
            item = self.topLevelItem(listed.index(selected)) if selected else None
            if item and not item.isSelected():
                self.setCurrentItem(
                    item, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
                )

    @property
    def chosen(self) -> list[Listed]:
        return [self.shown[self.indexOfTopLevelItem(item)] for item in self.selectedItems()]


def _item(listed: Listed) -> QTreeWidgetItem:
    finding = listed.finding
    what = f"Weak {finding.type}" if finding.weak and not finding.reported else finding.type.capitalize()
    name = f"{listed.number} {'Erased' if listed.status == 'erased' else what} {_MARKS[finding.verdict]}"
    sizes = [wording.millilitres(listed.volume_ml), wording.range_text(listed)]
    item = QTreeWidgetItem([name, wording.short_side(listed), *sizes, listed.confidence])
    item.setToolTip(1, wording.side_text(listed))
    item.setTextAlignment(ML, RIGHT)
    if not finding.reported or listed.status == "erased":
        item.setForeground(0, QColor(SCREEN.muted))
    else:
        item.setForeground(
            0, QColor(URGENT if finding.type == BLOOD else SCREEN.warning if finding.undecided else GOOD)
        )
    font = item.font(0)
    font.setItalic(finding.verdict == Verdict.OPEN)
    font.setStrikeOut(finding.verdict == Verdict.REJECTED)
    item.setFont(0, font)
    return item
