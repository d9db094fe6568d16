"""Where each part of a brain lies, in terms that mean the same in another head, and patches as against mere rims."""

import cv2
import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.brain.coverage import ASSESSABLE_FROM
from medclust_gui.ct.grids.planes import blur, disc, widened
from medclust_gui.ct.labels import FIRST_FREE_LABEL
from medclust_gui.ct.lesion import OUTLINE
from medclust_gui.ct.tissue.fluid_spaces import FLUID_HU

CELL_MM = 1.5
RIM_MM = 2.5  # how far fluid darkens the tissue beside it, within a slice or from the next
LESION_RIM_MM = 5.0  # an infarct fades, and a clot's oedema reaches, about this far beyond its outline
SOLID_MM, SOLID = 2.0, 0.7  # blurred by the first, only a band thicker than 4 mm stays above the second
EDGE_MM = 9.0  # how far a patch reaches beyond its core
OVERPAINTED = 0.3  # of a finding's outline


class BrainCells:
    """The slices of an analysis that has a midline, sampled on a coarse grid."""

    def __init__(self, analysis: HeadAnalysis, painted: np.ndarray | None = None) -> None:
        """A finding that the reader has largely `painted` as something else is not kept clear of."""
        assert analysis.midline is not None and analysis.tissue_level is not None
        self._analysis, self._midline, geometry = analysis, analysis.midline, analysis.geometry
        self._shape = np.array(analysis.codes.shape[1:])
        self._size = np.maximum((self._shape * geometry.pixel_mm / CELL_MM).round().astype(int), 1)
        self._pixels = self._shape / self._size  # of a cell
        self._mm = (float(geometry.pixel_mm[0] * self._pixels[0]), float(geometry.pixel_mm[1] * self._pixels[1]))
        self.ml = geometry.voxel_ml * self._pixels.prod()  # of a cell of each slice
        self._of_code = np.r_[np.full(FIRST_FREE_LABEL, np.nan), analysis.space[:, 0] - analysis.tissue_level]
        # HU above the tissue level; NaN for what is not clustered.
        self.densities = self._of_code.astype(np.float32)[self.sampled(analysis.codes)]
        self._brain = self.sampled(analysis.brain_mask())
        self._depths = np.array([cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 5) for each in self._brain])
        self.knows_height = analysis.coverage is not None and analysis.coverage.share >= ASSESSABLE_FROM
        self._by_lesion, self._by_fluid = self._near_lesions(painted), self._near_fluid()

    def sampled(self, voxels: np.ndarray) -> np.ndarray:
        rows, columns = (
            ((np.arange(n) + 0.5) * step).astype(int) for n, step in zip(self._size, self._pixels, strict=True)
        )
        return voxels[:, rows[:, None], columns]

    def places(self, cells: np.ndarray) -> np.ndarray:
        """(cells, 4) in mm: beneath the brain's surface, to either side of the midline, behind and above its middle."""
        index, rows, columns = np.nonzero(cells)
        geometry, midline = self._analysis.geometry, self._midline
        down = ((rows + 0.5) * self._pixels[0] - 0.5 - midline.centres[index, 0]) * geometry.pixel_mm[0]
        across = ((columns + 0.5) * self._pixels[1] - 0.5 - midline.centres[index, 1]) * geometry.pixel_mm[1]
        back, left = midline.back_and_left(index, down, across)
        middle = np.average(geometry.depths_mm, weights=self._brain.sum(axis=(1, 2)) * self.ml + 1e-9)
        beneath, above = self._depths[cells] * np.mean(self._mm), geometry.depths_mm[index] - middle
        return np.column_stack([beneath, np.abs(left), back, above])

    def _cores(self, cells: np.ndarray, is_fluid: bool) -> np.ndarray:
        """The middles of those patches that are thicker than a rim, away from findings and, if tissue, from fluid."""
        clear = cells & ~self._by_lesion & (is_fluid | ~self._by_fluid)
        return clear & np.array([blur(each.astype(np.float32), SOLID_MM, self._mm) > SOLID for each in clear])

    def patches(self, cells: np.ndarray, is_fluid: bool) -> np.ndarray:
        """The cores with their own edges."""
        return self._widened(self._cores(cells, is_fluid), EDGE_MM) & cells & ~self._by_lesion

    def voxels(self, cells: np.ndarray, densities: tuple[float, float]) -> np.ndarray:
        """The voxels of these cells that are within the range, with a border as smooth as the acquired grid allows."""
        codes, within = self._analysis.codes, (self._of_code >= densities[0]) & (self._of_code <= densities[1])
        found = np.zeros(codes.shape, bool)
        for index in np.flatnonzero(cells.any(axis=(1, 2))):
            near = cv2.resize(cells[index].view(np.uint8) * np.uint8(255), self._shape[::-1].tolist()) > 64
            found[index][near] = within[codes[index][near]]
        return found

    def _widened(self, cells: np.ndarray, radius_mm: float) -> np.ndarray:
        return np.array([widened(each, disc(radius_mm, self._mm)) for each in cells])

    def _near_lesions(self, painted: np.ndarray | None) -> np.ndarray:
        outlined = np.zeros(self._analysis.codes.shape, bool)
        for lesion in (*self._analysis.infarcts, *self._analysis.blood):
            outline = lesion.grades >= OUTLINE
            if lesion.strength >= 1 and (painted is None or painted[lesion.box][outline].mean() < OVERPAINTED):
                outlined[lesion.box] |= outline
        return self._widened(self._with_neighbours(np.ascontiguousarray(self.sampled(outlined))), LESION_RIM_MM)

    def _near_fluid(self) -> np.ndarray:
        fluid = np.ascontiguousarray(self.densities < FLUID_HU)
        return self._widened(fluid, RIM_MM) | self._with_neighbours(fluid)

    def _with_neighbours(self, cells: np.ndarray) -> np.ndarray:
        """And with what lies straight above and below them, in any slice that reaches within a rim of theirs."""
        begins, ends = self._analysis.geometry.slabs_mm.T
        firsts, lasts = np.searchsorted(ends, begins - RIM_MM), np.searchsorted(begins, ends + RIM_MM)
        return np.array([cells[first:last].any(axis=0) for first, last in zip(firsts, lasts, strict=True)])
