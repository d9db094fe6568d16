"""On which side of the midline a marked region lies."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.symmetry.midline import Midline

MOST_SAMPLES = 40_000
CENTRAL_MM = 8.0  # the septum, the falx and the fourth ventricle lie within this of the midline
CENTRED_MM = 2.0
ACROSS_SHARE = 0.02  # of the volume, clear of the midline on the lesser side, that is worth a mention
EVEN_SHARE = 1 / 3  # on the lesser side; a shift can carry this much of one ventricle over the midline


@dataclass(frozen=True)
class Laterality:
    side: str  # the patient's side that holds most of it
    at_midline: bool = False  # so central that its side says little, as for a clot in the fourth ventricle
    both_sides: bool = False
    certain: bool = True  # false when it rests on a midline that is in doubt
    even: bool = False  # on both sides, and neither plainly holds more


def laterality_of(mask: np.ndarray, corner: Voxel, voxel_ml: np.ndarray, midline: Midline) -> Laterality:
    """For a bool box that begins at `corner` and is not empty."""
    stride = 1 + int(np.sqrt(np.count_nonzero(mask) / MOST_SAMPLES))
    sampled = mask[:, ::stride, ::stride]
    voxels = np.column_stack(np.unravel_index(np.flatnonzero(sampled), sampled.shape)) * (1, stride, stride) + corner
    index = voxels[:, 0]
    down, across = ((voxels[:, 1:] - midline.centres[index]) * midline.pixel_mm).T
    leftwards = across * midline.backwards[index, 0] - down * midline.backwards[index, 1]
    shares = voxel_ml[index] / voxel_ml[index].sum()
    side, towards = ("left", 1) if shares @ (leftwards > 0) > 0.5 else ("right", -1)
    central = bool(abs(shares @ leftwards) < CENTRED_MM and shares @ (np.abs(leftwards) < CENTRAL_MM) > 0.5)
    crosses = bool(shares @ (towards * leftwards < -CENTRAL_MM) >= ACROSS_SHARE)
    both = crosses and not central
    even = both and bool(shares @ (towards * leftwards < 0) >= EVEN_SHARE)
    return Laterality(side, central, both, midline.trusted, even)
