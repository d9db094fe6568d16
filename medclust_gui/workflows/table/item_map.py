"""A table's rows in their places: on the first two principal components."""

import numpy as np

from medclust_gui.cohort.subgroups import Patients
from medclust_gui.workflows.item_map import ItemMap, Page


class PlaneMap(ItemMap):
    whole = "the rows"

    def page(self, number: int) -> Page:
        points, shares = self.prepared.plane
        x, y = (f"Component {place} ({share:.0%})" for place, share in enumerate(shares, 1))
        return Page("Each dot is a row, placed by the two components that hold most variance", x, y, points=points)

    def items(self, prepared: Patients, number: int) -> np.ndarray:
        by_row = np.full(self.source.table.n_rows, -1)
        by_row[prepared.cohort.rows] = np.arange(len(prepared.cohort.rows))
        return by_row[self.prepared.cohort.rows]


MAP = PlaneMap
