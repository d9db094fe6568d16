"""A recording's segments in their places: channels down, time across, ten minutes to a page."""

from math import ceil

import numpy as np

from medclust_gui.workflows.eeg.prepared import PreparedEeg
from medclust_gui.workflows.item_map import ItemMap, Page
from medclust_gui.workflows.study import Study

_LONGEST_PAGE_S = 600
_COLUMNS = 2400


class TimelineMap(ItemMap):
    whole = "the recording"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.pages = ceil(self.source.duration / _LONGEST_PAGE_S)
        self.channels = tuple(_traces_by_name(self.prepared))

    def _span(self, number: int) -> tuple[float, float]:
        length = self.source.duration / self.pages
        return number * length, (number + 1) * length

    def page(self, number: int) -> Page:
        start, end = self._span(number)
        unit, seconds = ("Minutes", 60) if self.source.duration > 180 else ("Seconds", 1)
        caption = f"{unit} {start / seconds:.0f} to {end / seconds:.0f} of {self.source.duration / seconds:.0f}"
        return Page(caption, f"{unit} from the start", x_span=(start / seconds, end / seconds), rows=self.channels)

    def page_at(self, position: tuple[str, float]) -> int:
        return int(position[1] / self._span(0)[1])

    def items(self, prepared: PreparedEeg, number: int) -> np.ndarray:
        times = np.linspace(*self._span(number), 2 * _COLUMNS + 1)[1::2]
        traces, absent = _traces_by_name(prepared), np.full(_COLUMNS, -1)
        return np.array(
            [prepared.segments.at(traces[name], times) if name in traces else absent for name in self.channels]
        )


def _traces_by_name(prepared: PreparedEeg) -> dict[str, int]:
    return {prepared.montage.traces[trace].name: trace for trace in prepared.segments.rows}


MAP = TimelineMap
