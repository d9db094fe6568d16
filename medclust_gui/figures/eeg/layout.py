"""What a page of traces covers, and where its times and rows land."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QRectF

from medclust_gui.eeg.electrodes import EEG, is_position, side
from medclust_gui.eeg.filtering import Band
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.pages import DISPLAY_BAND, read_page
from medclust_gui.eeg.recording import Recording, Stretch

LABELS_WIDTH, HEAD, FOOT = 84, 20, 20  # pixels
SENSITIVITIES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500, 2000)  # µV/mm
USUAL_SD_MM = 1.7  # how tall the background is drawn at first
CHAIN_GAP = 0.55  # rows
Times = TypeVar("Times", float, np.ndarray)


@dataclass(frozen=True)
class Page:
    start: float = 0.0
    seconds: float = 10.0
    sensitivity: float = 10.0
    band: Band = DISPLAY_BAND
    butterfly: bool = False  # all EEG traces of one side on one baseline
    time_of_day: bool = True  # or else seconds from the start, as in the exports
    annotations: bool = True
    scale_bar: bool = True

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def shows(self, start: float, end: float) -> bool:
        return start < self.end and end >= self.start


@dataclass(frozen=True)
class Lane:
    """One baseline, and the traces drawn on it."""

    name: str
    rows: tuple[int, ...]
    chain: int = 0


def stacked_lanes(traces: Sequence[Trace], rows: range) -> list[Lane]:
    return [Lane(traces[row].name, (row,), traces[row].chain) for row in rows]


def butterfly_lanes(traces: Sequence[Trace]) -> list[Lane]:
    """The EEG alone, by the patient's side."""
    rows: dict[str, list[int]] = {"Left": [], "Midline": [], "Right": [], "Other": []}
    for row, trace in enumerate(traces):
        if trace.kind == EEG:
            on_midline = all(is_position(site) and not side(site) for site in trace.sites)
            rows[trace.side.title() or ("Midline" if on_midline else "Other")].append(row)
    return [Lane(name, tuple(members)) for name, members in rows.items() if members]


@dataclass(frozen=True)
class PageLayout:
    box: QRectF
    page: Page
    lanes: Sequence[Lane]
    pixels_per_mm: float

    @cached_property
    def rows(self) -> dict[int, int]:
        """The traces shown, each with the number of its lane."""
        return {row: number for number, lane in enumerate(self.lanes) for row in lane.rows}

    @cached_property
    def _levels(self) -> np.ndarray:
        """Each lane's baseline, in rows from the top."""
        chains = [lane.chain for lane in self.lanes]
        levels: np.ndarray = (
            0.8 + np.arange(len(chains)) + CHAIN_GAP * np.cumsum(np.diff(chains, prepend=chains[0]) != 0)
        )
        return levels

    @property
    def area(self) -> QRectF:
        return self.box.adjusted(LABELS_WIDTH, HEAD, -6, -FOOT)

    @property
    def row_height(self) -> float:
        return self.area.height() / (float(self._levels[-1]) + 0.8)

    def x_of(self, time: Times) -> Times:
        return self.area.left() + (time - self.page.start) * (self.area.width() / self.page.seconds)

    def y_of(self, row: int) -> float:
        return self.area.top() + float(self._levels[self.rows[row]]) * self.row_height

    def time_at(self, x: float) -> float:
        share = (x - self.area.left()) / self.area.width()
        return self.page.start + min(max(share, 0), 1) * self.page.seconds

    def lanes_at(self, *ys: float) -> Sequence[Lane]:
        """From the highest of these places to the lowest."""
        numbers = np.abs((np.array(ys)[:, None] - self.area.top()) / self.row_height - self._levels).argmin(axis=1)
        return self.lanes[int(numbers.min()) : int(numbers.max()) + 1]

    def span_box(self, start: float, end: float, row: int | None = None) -> QRectF:
        left, right = (self.x_of(min(max(time, self.page.start), self.page.end)) for time in (start, end))
        if row is None:
            return QRectF(left, self.area.top(), right - left, self.area.height())
        return QRectF(left, self.y_of(row) - self.row_height / 2, right - left, self.row_height)


def fitting_sensitivity(recording: Recording, traces: Sequence[Trace], band: Band, page: Page | None = None) -> float:
    """10 µV/mm, or less gain where the background, or that page, would run the traces into each other."""
    some = [trace for trace in traces if trace.kind == EEG][:24]
    windows: Sequence[Page | Stretch] = [page] if page else recording.windows(1.0, 5)
    excerpts = [excerpt for each in windows for excerpt in read_page(recording, some, each.start, each.end, band)]
    # Not NumPy's median, whose first call imports a large module while the window waits.
    spreads = sorted(spread for excerpt in excerpts for spread in excerpt.samples.std(axis=1).tolist())
    spread = spreads[len(spreads) // 2] if spreads else 0
    return next((each for each in SENSITIVITIES if each >= max(10, spread / USUAL_SD_MM)), SENSITIVITIES[-1])
