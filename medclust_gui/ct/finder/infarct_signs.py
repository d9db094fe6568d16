"""The three signs of an infarct on plain CT, each as a map of evidence.

Each has its own scale, because what hides it differs: fluid and bone mimic a dark patch, sulci mimic a spot, and only
a wide area can show a loss of two or three HU.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.symmetry.asymmetry import BROAD_MM, FINE_MM, WIDEST_GAP_HU, Asymmetry, ramp

LOCAL_MM, TERRITORY_MM = 5.0, 16.0
PRIOR = 0.12  # with this little trusted tissue nearby, evidence is halved
BRIGHT_SHARE = 0.3  # of a difference among bright densities, in a dark patch
SWELLING_HU = 6.5  # the evidence in sulci that are wholly closed on one side and wholly open on the other
TOO_BRIGHT_HU = 4.0, 7.0  # a mirror side this far above the tissue level begins, and ceases, to be a standard
TRULY_DARK_HU = 3.5, 5.5  # this far below it, tissue is darker than white matter whatever its mirror side shows
USUAL_SCATTER_HU, MOST_GAIN = 0.4, 1.3
VENTRICLE_MM2 = 100.0


@dataclass(frozen=True)
class Threshold:
    """A finding needs `hu_mm2` of evidence above `floor_hu`, in a region where it is all above `seed_hu`."""

    seed_hu: float
    floor_hu: float
    hu_mm2: float
    depth_mm: float  # in a stack, that much is asked for through this depth


PATCH = Threshold(seed_hu=2.3, floor_hu=1.0, hu_mm2=600, depth_mm=8)
SPOT = Threshold(seed_hu=2.0, floor_hu=1.0, hu_mm2=100, depth_mm=12)
TERRITORY = Threshold(seed_hu=1.2, floor_hu=0.5, hu_mm2=350, depth_mm=20)
FAINT = "Faint and wide: an early infarct looks like this, but so can a tilted head or uneven shading."


@dataclass(frozen=True, eq=False)
class Sign:
    evidence: np.ndarray  # HU
    trust: np.ndarray
    threshold: Threshold
    darkness: np.ndarray  # the two values that are clustered for the outline
    deficit: np.ndarray
    surround_mm: float  # how much healthy tissue around a seed is clustered with it
    note: str = ""


def read_signs(asymmetry: Asymmetry, spoilt: np.ndarray) -> tuple[Sign, Sign, Sign]:
    """Dark patch, deep spot and faint territory. Nothing is compared with the `spoilt` cells."""
    grid = asymmetry.grid
    usable = _plain_mirror(asymmetry) * (1 - grid.mirrored(spoilt))
    trust, swelling = asymmetry.trust * usable, _swelling(asymmetry) * usable
    gap = (asymmetry.dark_gap + BRIGHT_SHARE * asymmetry.bright_gap).clip(-WIDEST_GAP_HU, WIDEST_GAP_HU)
    local, broad = (grid.mean(gap, trust, mm, PRIOR) for mm in (LOCAL_MM, BROAD_MM))
    gain = _gain(asymmetry, gap, broad, trust)
    # Plainly darker than the mirror side, as an infarct is from several hours on.
    evidence = gain * (0.6 * local + 0.4 * broad + swelling)
    patch = Sign(evidence, trust, PATCH, asymmetry.darkness.clip(-2, 7), asymmetry.deficit.clip(-1, 7), 12)
    return patch, _deep_spot(asymmetry, usable, gain), _faint_territory(asymmetry, trust, swelling)


def fine_excess(asymmetry: Asymmetry) -> np.ndarray:
    """HU above the tissue level with narrow dips left in, so that a lacune shows."""
    parts = asymmetry.parts
    return asymmetry.grid.mean(np.minimum(parts.excess, 6), parts.brain, FINE_MM)


def _plain_mirror(asymmetry: Asymmetry) -> np.ndarray:
    """From 0 to 1: falls where the mirror side is too bright to be a standard, unless this side is truly dark."""
    grid, parts = asymmetry.grid, asymmetry.parts
    solid = np.maximum(parts.brain - parts.spaces, 0) * (parts.depth_mm > 3)
    around = grid.mean(np.minimum(parts.excess, 15), solid, LOCAL_MM)
    opposite = grid.morphed(grid.mirrored(around), cv2.MORPH_DILATE, 4)
    return 1 - ramp(opposite, *TOO_BRIGHT_HU) * (1 - ramp(-around, *TRULY_DARK_HU))


def _swelling(asymmetry: Asymmetry) -> np.ndarray:
    """Evidence from the room that sulci take. Swelling closes them, while wide ones only mimic darkness."""
    grid, parts = asymmetry.grid, asymmetry.parts
    share = grid.pooled(parts.spaces * ~asymmetry.cavities, BROAD_MM) / (grid.pooled(parts.brain, BROAD_MM) + 0.1)
    return np.minimum(SWELLING_HU * (grid.mirrored(share) - share), 1)


def _gain(asymmetry: Asymmetry, gap: np.ndarray, broad: np.ndarray, trust: np.ndarray) -> float:
    """A small difference means more in a slice whose sides are otherwise very alike. A stack offers more chances."""
    grid, sure = asymmetry.grid, trust > 0.4
    if len(grid.groups) > 2 or not sure.any():
        return 1.0
    scatter = np.median(np.abs(grid.mean(gap, trust, 3, PRIOR) - broad)[sure])
    return float(np.clip(USUAL_SCATTER_HU / max(scatter, 1e-3), 1, MOST_GAIN))


def _faint_territory(asymmetry: Asymmetry, trust: np.ndarray, swelling: np.ndarray) -> Sign:
    """A wide area that is slightly darker throughout, as grey matter is in the first hours."""
    grid = asymmetry.grid
    gap = asymmetry.dark_gap + asymmetry.bright_gap
    # The low cap makes this a vote by area, which no small, very dark place can win.
    evidence = grid.mean(gap.clip(-4, 2.5), trust, TERRITORY_MM, PRIOR) + swelling
    deficit = (evidence + grid.mean(gap.clip(-5, 5), trust, 8, PRIOR)) / 2
    darkness = grid.mean(asymmetry.darkness, trust, 8).clip(-2, 2) / 2
    # Further back, the slightest tilt sets the cerebellum against the darker occipital lobe.
    forward = ramp(_place(asymmetry)[0], 0.7, 0.55)
    return Sign(evidence, trust * forward, TERRITORY, darkness, deficit.clip(-1, 2.5), 25, FAINT)


def _deep_spot(asymmetry: Asymmetry, usable: np.ndarray, gain: float) -> Sign:
    """A small dark spot beside the lateral ventricles. No sulcus reaches there, so a narrow dip is not one."""
    grid, excess = asymmetry.grid, fine_excess(asymmetry)
    deficit = grid.morphed(grid.mirrored(excess), cv2.MORPH_ERODE, 2) - excess
    dip = grid.morphed(excess, cv2.MORPH_BLACKHAT, 7)
    fluid = asymmetry.parts.fluid > 0.2
    dry = ~grid.morphed(fluid | grid.across_slabs(fluid), cv2.MORPH_DILATE, 4)
    trust = usable * (dry & _deep_zone(asymmetry) & grid.mirror_seen)
    evidence = gain * np.minimum(np.minimum(deficit, dip), -excess - 2) * (trust > 0)
    return Sign(evidence, trust, SPOT, -excess.clip(-8, 2) * dry, deficit.clip(0, 8) * dry, 6)


def _place(asymmetry: Asymmetry) -> tuple[np.ndarray, np.ndarray]:
    """How far back, and how far from the midline, each cell lies, in lengths of its slab's brain."""
    grid, rows = asymmetry.grid, asymmetry.inside.any(axis=2, keepdims=True)
    length = np.maximum(rows.sum(axis=1, keepdims=True), 1)
    back = (np.arange(grid.shape[0])[:, None] - rows.argmax(axis=1, keepdims=True)) / length
    return back.astype(np.float32), np.abs(grid.across_mm) / (length * grid.cell_mm)


def _deep_zone(asymmetry: Asymmetry) -> np.ndarray:
    """Basal ganglia, internal capsule and corona radiata, on the slabs that show both lateral ventricles."""
    back, out = _place(asymmetry)
    middle = (back > 0.25) & (back < 0.62)
    central = (asymmetry.parts.excess < -14) & middle & (out > 0.012) & (out < 0.125)
    smaller = np.minimum(*(half.sum(axis=(1, 2)) for half in np.split(central, 2, axis=2)))
    above_skull_base = ~(middle & (out < 0.25) & ~asymmetry.inside).any(axis=(1, 2))
    shown = (smaller * asymmetry.grid.cell_mm**2 >= VENTRICLE_MM2) & above_skull_base
    return shown[:, None, None] & (back > 0.32) & (back < 0.58) & (out > 0.075) & (out < 0.205)
