"""The bar that scrolls through the slices, and shows where the findings lie."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollBar

from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct.results import finding_colour

MARK_WIDTH = 3


class SliceBar(QScrollBar):
    def __init__(self, viewing: Viewing) -> None:
        super().__init__()
        self._viewing = viewing
        self.setRange(0, len(viewing.volume.voxels) - 1)
        self.setPageStep(1)
        self.setInvertedAppearance(True)
        self.setInvertedControls(False)
        self.setToolTip("Slice: the top is the vertex. Orange marks an infarct, red blood, and white your key images.")
        self.valueChanged.connect(lambda index: viewing.go_to((index, *viewing.look.voxel[1:])))
        viewing.session.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        button = self.width()  # at either end
        height = (self.height() - 2 * button) / (self.maximum() + 1)
        with QPainter(self) as painter:
            for index in self._viewing.session.study.state.edits.key_slices:
                middle = button + (self.maximum() - index + 0.5) * height
                painter.fillRect(QRectF(button - 6, middle - 2.5, 5, 5), QColor("#ffffff"))
            for listed in self._viewing.listed:
                left, colour = 1 + MARK_WIDTH * listed.finding.blood, QColor(finding_colour(listed.finding))
                for index in listed.extent.slices.tolist() if listed.finding.reported else ():
                    painter.fillRect(
                        QRectF(left, button + (self.maximum() - index) * height, MARK_WIDTH, height), colour
                    )
