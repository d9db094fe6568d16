"""The places where the evidence gathers, and how strong each is for the scan as a whole."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from medclust_gui.ct.finder.evidence import Sign
from medclust_gui.ct.finder.tuning import Tuning
from medclust_gui.ct.grids.regions import label_regions
from medclust_gui.ct.lesion import weakened
from medclust_gui.ct.symmetry.hemispheres import Hemispheres

FAINTEST = 0.3  # the evidence from which a cell can belong to a weak candidate
JOIN_MM = 4.0  # patches this near to touching are one lesion
SHIFT_MM = 4.0  # how far a lesion's section moves from one slab to the next
MOST_CANDIDATES, WEAKEST = 16, 0.03


@dataclass(frozen=True, eq=False)
class Candidate:
    cells: np.ndarray  # bool
    strength: float  # from 1 up it is a finding

    def doubted(self) -> "Candidate":
        return replace(self, strength=weakened(self.strength))


def find_candidates(grid: Hemispheres, sign: Sign) -> list[Candidate]:
    """Strongest first. A faint region counts only if it holds no plain one, and is never a finding."""
    if sign.evidence.max() <= FAINTEST:
        return []
    mass = _mass(grid, sign)
    plain = sign.evidence > 0.5
    found = _regions(grid, plain, mass, sign.tuning)
    if found and (strongest := found[0].strength) >= 1:  # lesions come in company
        found = [replace(each, strength=min(each.strength * sign.tuning.beside_finding, strongest)) for each in found]
    found += [
        each.doubted()
        for each in _regions(grid, sign.evidence > FAINTEST, mass, sign.tuning)
        if not plain[each.cells].any()
    ]
    return sorted(found, key=lambda each: -each.strength)


def _mass(grid: Hemispheres, sign: Sign) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's share of what makes a finding: the part that the next slabs bear out, and the rest."""
    tuned = sign.tuning
    needed = tuned.section_mm2 * min(grid.extents_mm.sum(), tuned.depth_mm)
    sure = sign.evidence.clip(0.01) ** np.float32(tuned.power)  # the floor keeps clear of slow subnormal numbers
    mass = sure * (grid.extents_mm * grid.cell_mm**2 / needed).astype(np.float32)[:, None, None]
    borne_out = grid.across_slabs(grid.morphed(sure, cv2.MORPH_DILATE, SHIFT_MM)) if len(sure) > 1 else np.float32(1)
    return mass * borne_out, mass * (1 - borne_out)


def _regions(
    grid: Hemispheres, cells: np.ndarray, mass: tuple[np.ndarray, np.ndarray], tuned: Tuning
) -> list[Candidate]:
    if not cells.any():
        return []
    labels = label_regions(grid.morphed(cells, cv2.MORPH_DILATE, JOIN_MM))
    together, alone = (np.bincount(labels[cells], part[cells]) for part in mass)
    strengths = together + np.minimum(tuned.alone * alone, tuned.most_alone)
    strongest = np.argsort(-strengths)[:MOST_CANDIDATES]
    return [Candidate(cells & (labels == n), float(strengths[n])) for n in strongest if strengths[n] >= WEAKEST]
