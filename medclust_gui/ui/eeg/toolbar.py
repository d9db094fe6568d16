"""How the traces are shown. Nothing here changes the analysis."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from medclust_gui.eeg.montage import MONTAGES
from medclust_gui.figures.eeg.layout import SENSITIVITIES
from medclust_gui.ui.eeg.own_montages import edit_montage, saved_montages
from medclust_gui.ui.eeg.viewer import Viewer
from medclust_gui.ui.widgets.controls import plain_tip, row

PAGE_SECONDS = (1, 2, 5, 10, 15, 20, 30, 60)
LOW_CUTS, HIGH_CUTS, NOTCHES = (None, 0.1, 0.3, 0.5, 1, 1.6, 3, 5), (15, 30, 35, 50, 70, 100, None), (None, 50, 60)


class Choice(QComboBox):
    def __init__(self, name: str, tip: str, options: Mapping[Any, str], chosen: Callable[[Any], None]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(f"{name}. {tip}"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the keys still turn the pages
        self.setMinimumWidth(64)
        self.offer(options)
        self.activated.connect(lambda at: chosen(self.values[at]))

    def offer(self, options: Mapping[Any, str]) -> None:
        self.values = list(options)
        self.clear()
        self.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def step(self, by: int) -> None:
        at = self.currentIndex() + by
        self.activated.emit(min(max(at, 0), self.count() - 1))


def _montages() -> dict[str | None, str]:
    return dict([*MONTAGES.items(), *((name, name) for name in saved_montages()), (None, "Own montage…")])


class DisplayBar(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        tip = "Only the view changes: clusters and labels follow their electrodes. (M)"
        self.montage = Choice("Montage shown", tip, _montages(), self._choose_montage)
        self.sensitivity = Choice(
            "Sensitivity",
            "Fewer µV/mm draws the waves taller. (+ and −)",
            {each: f"{each} µV/mm" for each in SENSITIVITIES},
            lambda value: viewer.change_page(sensitivity=value),
        )
        self.length = Choice(
            "Page length",
            "Seconds across the page. (Home and End)",
            {each: f"{each} s" for each in PAGE_SECONDS},
            lambda value: viewer.change_page(seconds=value),
        )
        self.filters = {
            "low": self._filter("low", "Low-frequency filter", "LFF", LOW_CUTS),
            "high": self._filter("high", "High-frequency filter", "HFF", HIGH_CUTS),
            "notch": self._filter("notch", "Mains notch", "Notch", NOTCHES),
        }
        self.setLayout(row(self.montage, self.sensitivity, self.length, *self.filters.values()))
        self.setContentsMargins(4, 1, 4, 1)
        viewer.moved.connect(self._refresh)
        self._refresh()

    def edit_montage(self) -> None:
        name = edit_montage(self, self._viewer.recording, self._viewer.montage)
        self.montage.offer(_montages())
        self._viewer.show_montage(name or self._viewer.montage.name)

    def _choose_montage(self, name: str | None) -> None:
        if name is None:
            self.edit_montage()
        else:
            self._viewer.show_montage(name)

    def _filter(self, part: str, name: str, short: str, values: tuple[float | None, ...]) -> Choice:
        def choose(value: Any) -> None:
            self._viewer.change_page(band=replace(self._viewer.page.band, **{part: value}))

        options = {value: f"{short} {value:g} Hz" if value else f"{short} off" for value in values}
        return Choice(name, "For the eye only: the analysis always uses 0.5 to 40 Hz.", options, choose)

    def _refresh(self) -> None:
        page = self._viewer.page
        self.montage.show_value(self._viewer.montage.name)
        self.sensitivity.show_value(page.sensitivity)
        self.length.show_value(page.seconds)
        for part, choice in self.filters.items():
            choice.show_value(getattr(page.band, part))
