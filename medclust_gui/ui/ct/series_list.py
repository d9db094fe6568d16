"""The series found under a path, with thumbnails."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from medclust_gui.figures.strokes import as_image
from medclust_gui.formats.ct.scan import Series
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.widgets.controls import plain_tip
from medclust_gui.ui.workers import Workers

THUMBNAIL = QSize(64, 64)


class SeriesList(QListWidget):
    def __init__(self, listed: tuple[Series, ...], current: str) -> None:
        super().__init__()
        self.setIconSize(THUMBNAIL)
        self.setWordWrap(True)
        self.setAccessibleName("Series")
        self.setMinimumHeight(150)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.listed = listed
        several_patients = len({series.patient_key for series in listed}) > 1
        blank = QPixmap(THUMBNAIL)
        blank.fill(Qt.GlobalColor.black)
        for series in listed:
            lines = [series.patient if several_patients else "", series.description, series.date, series.summary]
            item = QListWidgetItem(QIcon(blank), "\n".join(filter(None, lines)), self)
            item.setToolTip(
                plain_tip(
                    f"Cannot be used: {series.problem}"
                    if series.problem
                    else "Double-click, or press Enter, to open it."
                )
            )
            if series.problem:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            elif series.key == current or self.currentRow() < 0:
                self.setCurrentItem(item)

    @property
    def chosen(self) -> Series:
        return self.listed[self.currentRow()]

    def load_thumbnails(self, workers: Workers, owner: object) -> None:
        listed = self.listed

        def thumbnails(progress: Progress) -> Iterator[tuple[int, np.ndarray]]:
            for at, series in enumerate(listed):
                progress(at / len(listed))
                yield at, series.thumbnail()

        workers.submit((id(self), "thumbnails"), thumbnails, each=self._show_thumbnail, owner=owner, quiet=True)

    def _show_thumbnail(self, made: tuple[int, np.ndarray]) -> None:
        picture = QPixmap.fromImage(as_image(made[1]))
        icon = QIcon(picture)
        icon.addPixmap(picture, QIcon.Mode.Selected)
        self.item(made[0]).setIcon(icon)
