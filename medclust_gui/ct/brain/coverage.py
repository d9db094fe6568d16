"""How much of a whole brain a scan shows.

The areas of the brain's slices are matched to the profile of an average brain, which then stands in wherever the scan
has no slice: below it, above it and in its gaps.
"""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.geometry import Geometry
from medclust_gui.jobs.wording import some_of

WHOLE_FROM = 0.95  # whole heads measure above this, and one lost 5 mm slice through the middle costs 0.06
ASSESSABLE_FROM = 0.8

# Measured on 21 whole heads of CT-ICH (Hssayeni et al. 2019). A height is the distance above the brain's centroid, in
# units of its volume over its largest area. The profile is the area at each height, as a share of the largest.
HEIGHTS = np.linspace(-1.1, 0.8, 20)
PROFILE = (0, .01, .04, .09, .19, .31, .47, .67, .8, .88, .94, .98, .98, .94, .85, .73, .57, .38, .11, 0)  # fmt: skip
PROFILE_SPREAD = 0.05
LARGEST_AREA_MM2, AREA_SPREAD = 16_600.0, 0.14  # geometric mean, and the deviation of the logarithm
UNIT_PER_WIDTH, UNIT_SPREAD = 0.63, 0.10  # likewise: the unit of height over the root of the largest area
INDEPENDENT_MM = 15.0  # slices closer than this depart from the profile together
STEP_MM = 2.0
UNSEEN_BETWEEN_MM = 3.0  # between slices thinner than their step; less could not hide a lesion
LEAST_NAMED = 0.02  # of the brain, for a missing part to be named


@dataclass(frozen=True)
class Coverage:
    share: float  # 0 to 1
    missing: tuple[str, ...] = ()  # where, in words

    @property
    def is_partial(self) -> bool:
        return self.share < WHOLE_FROM

    @property
    def text(self) -> str:
        """Empty for a whole brain."""
        if not self.is_partial:
            return ""
        part = "A large part" if self.share < ASSESSABLE_FROM else "Part"
        where = f" ({some_of(self.missing)})" if self.missing else ""
        return f"{part} of the brain is missing from this scan{where}: about {self.share:.0%} of it is in view."


def coverage_of(geometry: Geometry, brain_bits: np.ndarray, columns: int) -> Coverage:
    """`brain_bits` is the mask, `columns` wide, packed along its rows."""
    areas = np.bitwise_count(brain_bits).sum(axis=(1, 2)) * np.prod(geometry.pixel_mm)
    shown = np.flatnonzero(areas)  # a slice that is blank, or on which no brain was found, counts as missing
    if not len(shown):
        return Coverage(0.0)
    areas, extents, slabs = areas[shown], geometry.extents_mm[shown], geometry.slabs_mm[shown]
    cut_off = _beyond_the_frame(brain_bits[shown], columns, areas, geometry.pixel_mm)
    below, above, between = _beyond_the_slices(geometry.depths_mm[shown], slabs, areas + cut_off)
    thickness = geometry.thickness_mm[shown] if geometry.thickness_mm.size else extents
    unseen = np.where((thickness > 0) & (extents - thickness > UNSEEN_BETWEEN_MM), extents - thickness, 0)
    missing = {
        "the base": below,
        "the top": above,
        "slices in between": between + areas @ unseen,
        "a part beyond the edge of the image": cut_off @ extents,
    }
    in_view = areas @ (extents - unseen)
    whole = in_view + sum(missing.values())
    named = tuple(place for place, size in missing.items() if size > LEAST_NAMED * whole)
    return Coverage(round(float(in_view / whole), 3), named)


def _beyond_the_frame(bits: np.ndarray, columns: int, areas: np.ndarray, pixel_mm: tuple[float, float]) -> np.ndarray:
    """The area that each slice loses at the image's edges, taking the brain for a disc that a chord cuts."""
    byte, bit = divmod(columns - 1, 8)
    chords = [np.bitwise_count(bits[:, row]).sum(axis=1) * pixel_mm[1] for row in (0, -1)]
    chords += [
        np.count_nonzero(side, axis=1) * pixel_mm[0] for side in (bits[..., 0] & 128, bits[..., byte] & 128 >> bit)
    ]
    angles = np.linspace(0, np.pi / 2)  # half of what the chord spans
    lost = angles - np.sin(angles) * np.cos(angles)
    kept = np.pi - lost
    return areas * np.interp(np.square(chords) / areas, 4 * np.sin(angles) ** 2 / kept, lost / kept).sum(axis=0)


def _beyond_the_slices(depths: np.ndarray, slabs: np.ndarray, areas: np.ndarray) -> tuple[float, float, float]:
    """The mm³ of brain below the slices, above them and in their gaps."""
    centroid, unit = _best_fit(depths, np.diff(slabs)[:, 0], areas)

    def expected(depth: np.ndarray) -> np.ndarray:
        return np.interp((depth - centroid) / unit, HEIGHTS, PROFILE)

    # The profile is bent to meet the slices at each edge. Its tails are too uncertain to be scaled up by.
    scales = areas / np.maximum(expected(depths), 2 * PROFILE_SPREAD)

    def volume(start: float, end: float) -> float:
        places = np.linspace(start, max(start, end))
        return float(np.trapezoid(expected(places) * np.interp(places, depths, scales), places))

    lowest, highest = centroid + unit * HEIGHTS[[0, -1]]
    gaps = [volume(start, end) for start, end in zip(slabs[:-1, 1], slabs[1:, 0], strict=True) if end - start > 1e-6]
    return volume(lowest, slabs[0, 0]), volume(slabs[-1, 1], highest), sum(gaps)


def _best_fit(depths: np.ndarray, extents: np.ndarray, areas: np.ndarray) -> tuple[float, float]:
    """The depth of the centroid and the unit of height, in mm, that make these areas likeliest."""
    few = slice(None, None, max(1, round(2 * STEP_MM / np.median(extents))))
    depths, areas, weights = depths[few], areas[few], extents[few] * (few.step / INDEPENDENT_MM)
    reach = UNIT_PER_WIDTH * np.sqrt(LARGEST_AREA_MM2)
    centroids = np.arange(-reach, reach, STEP_MM)[:, None, None] + areas @ depths / areas.sum()
    sizes, lengths = np.ix_(np.linspace(-6, 3, 19), np.linspace(-3, 3, 9))  # in deviations; an infant's is at -5
    largest = LARGEST_AREA_MM2 * np.exp(AREA_SPREAD * sizes)
    units = UNIT_PER_WIDTH * np.sqrt(largest) * np.exp(UNIT_SPREAD * lengths)
    expected = np.interp((depths - centroids[..., None]) / units[..., None], HEIGHTS, PROFILE)
    misfit = np.square((areas / largest[..., None] - expected) / PROFILE_SPREAD) @ weights + sizes**2 + lengths**2
    centroid, size, length = np.unravel_index(misfit.argmin(), misfit.shape)
    return float(centroids[centroid, 0, 0]), float(units[size, length])
