"""A scan's items in their places: one page for each slice."""

from functools import cached_property

import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.labels import FIRST_FREE_LABEL
from medclust_gui.jobs.boxes import box_around
from medclust_gui.workflows.item_map import ItemMap, Page
from medclust_gui.workflows.study import Study

_MARGIN_MM = 12  # around what was clustered, to show the skull


class SliceMap(ItemMap):
    whole = "the volume"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.volume = self.source.volume
        self.pages = len(self.volume.voxels)

    @cached_property
    def _box(self) -> tuple[slice, ...]:
        clustered = self.prepared.codes.max(axis=0) >= FIRST_FREE_LABEL
        return box_around(clustered, round(_MARGIN_MM / min(self.volume.geometry.pixel_mm)))

    def page(self, number: int) -> Page:
        volume = self.volume
        grey = np.interp(volume.voxels[number][self._box], volume.shown_range, (0, 255))
        down_mm, across_mm = volume.geometry.pixel_mm
        return Page(
            caption=" · ".join(
                [f"Slice {number + 1} of {self.pages}", "findings not drawn", *map(str.upper, self.prepared.marks)]
            ),
            x_label="" if volume.sided else "Left and right are not known",
            sides=volume.side_marks,
            x_span=(0, grey.shape[1] * across_mm / down_mm),
            backdrop=grey.astype(np.uint8),
        )

    def items(self, prepared: HeadAnalysis, number: int) -> np.ndarray:
        return np.maximum(prepared.codes[number][self._box].astype(np.int32) - FIRST_FREE_LABEL, -1)

    def page_at(self, position: int) -> int:
        return position

    def place_size(self, number: int) -> float:
        return float(self.volume.geometry.voxel_ml[number])

    def value_name(self) -> str:
        return "HU" if self.volume.calibrated else "Grey level"


MAP = SliceMap
