"""Ticking ASPECTS regions."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QWidget

from medclust_gui.ct.lesion import SIDES
from medclust_gui.ct.reading.edits import ASPECTS_REGIONS, Aspects
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import build, button, column, label, row
from medclust_gui.workflows.ct import decisions


class AspectsDialog(QDialog):
    """It stays open while the reader scrolls, and each tick is a decision of its own."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("ASPECTS")
        self._session = session
        grid = build(QGridLayout, horizontalSpacing=18, verticalSpacing=5)
        self.scored = {
            side: build(QCheckBox, toolTip=f"Report a score for the patient's {side} side.") for side in SIDES
        }
        self.regions: dict[tuple[str, str], QCheckBox] = {}
        for place, side in enumerate(SIDES):
            grid.addWidget(self.scored[side], 0, place)
            self.scored[side].clicked.connect(self._decide)
            for line, (region, meaning) in enumerate(ASPECTS_REGIONS.items(), 1):
                box = self.regions[side, region] = build(
                    QCheckBox, region, toolTip=f"Early ischaemic change: {meaning}, {side}."
                )
                box.clicked.connect(lambda _checked, side=side: self._tick(side))
                grid.addWidget(box, line, place)
        intro = label("Tick the regions with early ischaemic\nchange. Sides are the patient's.", wrap=False)
        self.setLayout(column(intro, grid, row(None, button("Close", "Keep the ticks.", self.close)), margin=12))
        self.move(parent.window().mapToGlobal(QPoint(4, 60)))  # over the Data panel, clear of the image
        session.changed.connect(self._refresh)
        self._refresh()

    def _tick(self, side: str) -> None:
        self.scored[side].setChecked(True)
        self._decide()

    def _decide(self) -> None:
        scores = tuple(
            Aspects(side, tuple(region for region in ASPECTS_REGIONS if self.regions[side, region].isChecked()))
            for side in SIDES
            if self.scored[side].isChecked()
        )
        self._session.decide("Score ASPECTS", lambda study: decisions.score_aspects(study, scores))

    def _refresh(self) -> None:
        scores = {each.side: each for each in self._session.study.state.edits.aspects}
        for side, box in self.scored.items():
            box.setChecked(side in scores)
            box.setText(f"{side.capitalize()}: {scores[side].score if side in scores else 'not scored'}")
        for (side, region), box in self.regions.items():
            box.setChecked(side in scores and region in scores[side].affected)
