"""A table's rows in their places: on the first two principal components."""

import numpy as np

from medclust_gui.cohort.subgroups import Patients
from medclust_gui.workflows.item_map import ItemMap, Page


class PlaneMap(ItemMap):
    whole = "the rows"

    def page(self, number: int) -> Page:
        points, shares = self.prepared.plane
        x, y = (f"Component {place} ({share:.0%})" for place, share in enumerate(shares, 1))
        caption = f"Each dot is a {self.prepared.cohort.noun}, placed by the two components that hold most variance"
        return Page(caption, x, y, points=points)

    def items(self, prepared: Patients, number: int) -> np.ndarray:
        return prepared.cohort.items_by_row(self.source.table.n_rows)[self.prepared.cohort.rows]


MAP = PlaneMap
