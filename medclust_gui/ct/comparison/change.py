"""Pairs the findings of two scans by where they lie, for their change in volume."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.comparison.prior import Prior, PriorFinding
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.reading.extent import UPPER, Extent
from medclust_gui.ct.reading.findings import Listed

LEAST_OVERLAP = 0.1  # of the smaller of two findings, for them to be one lesion
LEAST_IN_VIEW = 0.9


@dataclass(frozen=True)
class Change:
    """One lesion in both scans. It may be several findings in either, or none in one."""

    blood: bool
    here: tuple[Listed, ...]
    there: tuple[PriorFinding, ...]
    in_view: bool = True  # false when much of it lay beyond the scan being read

    @property
    def here_ml(self) -> float:
        return sum(each.volume_ml for each in self.here)

    @property
    def there_ml(self) -> float:
        return sum(each.volume_ml for each in self.there)


def changes(findings: Sequence[Listed], prior: Prior, geometry: Geometry) -> list[Change]:
    """In the order of `findings`, then whatever only the other scan shows."""
    found = [Change(each.finding.blood, (each,), ()) for each in findings]
    back = np.linalg.inv(prior.pose)
    for other in prior.findings or ():
        voxels, in_view = _voxels_at(geometry, other.points @ back[:3, :3].T + back[:3, 3])
        met = [
            change
            for change in found
            if change.blood == other.blood and any(_overlaps(each.extent, other, voxels) for each in change.here)
        ]
        here = tuple(each for change in met for each in change.here)
        there = (*(each for change in met for each in change.there), other)
        joined = Change(other.blood, here, there, in_view and all(change.in_view for change in met))
        found = [*(change for change in found if change not in met), joined]
    return sorted(found, key=lambda change: min((each.number for each in change.here), default=np.inf))


def _voxels_at(geometry: Geometry, points: np.ndarray) -> tuple[np.ndarray, bool]:
    """(3, n): the voxels at these positions, with slice -1 for those beyond the slices; and whether few are."""
    depths, (starts, ends) = points @ geometry.normal, geometry.slabs_mm.T
    index = np.searchsorted(ends, depths).clip(max=len(ends) - 1)
    pixels = np.linalg.pinv(geometry.affine[:3, 1:3]) @ (points - geometry.origins[index]).T
    seen = (depths >= starts[index]) & (depths <= ends[index])
    return np.vstack([np.where(seen, index, -1), np.rint(pixels).astype(int)]), bool(seen.mean() >= LEAST_IN_VIEW)


def _overlaps(extent: Extent, other: PriorFinding, voxels: np.ndarray) -> bool:
    shared_ml = other.volume_ml * np.mean(extent.levels_at(*voxels) >= UPPER)
    return bool(shared_ml >= LEAST_OVERLAP * min(other.volume_ml, extent.millilitres()))
