"""Finds and ranks infarcts, and grows one from the reader's click."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from medclust_gui.ct.finder.infarct_signs import Sign, read_signs
from medclust_gui.ct.finder.lesion_growth import grades_around
from medclust_gui.ct.finder.lesion_outline import graded, lesion_likeness, on_voxels
from medclust_gui.ct.grids.regions import label_regions
from medclust_gui.ct.lesion import OUTLINE, SIDES, Lesion, Voxel, shared_box
from medclust_gui.ct.symmetry.asymmetry import Asymmetry
from medclust_gui.jobs.progress import SILENT, Progress

SEEDS_PER_SIDE = 6
LEAST_SLABS = 1.6  # partial volume darkens one slice, however thick
CORE_SHARE = 0.6  # of its peak evidence; only this part of a seed anchors the outline
SAME_LESION = 0.25  # with this share of its core in a stronger lesion, a seed is another sign of that one
WEAK_CANDIDATES, WEAKEST = 3, 0.05
USUAL_MISFIT, MISFIT_DOUBT = 0.03, 8.0  # outlines that differ by more show a head that is cut askew
LESSER_SHARE, NEVER_LESSER = 0.25, 2.0  # swelling shifts the brain, so a large infarct brings small false ones
FAINT_LEADS = 3.0  # a faint territory is a finding beside a plain one only if it is this many times stronger
RIM_MM, RIM_SHARE, WIDEST_RIM_MM = 5.0, 0.5, 20.0  # the swelling around a bleed grows with its radius
BEYOND_RIM = 3.0  # with this much strength outside the rim, it is an infarct that has bled
BESIDE_BLOOD = "It borders suspected blood, so it may be the swelling around a bleed."


@dataclass(frozen=True, eq=False)
class _Seed:
    sign: Sign
    cells: np.ndarray
    side: str
    strength: float
    note: str

    def doubted(self, doubt: bool) -> "_Seed":
        """If in doubt, just short of a finding, yet still in order of strength."""
        return replace(self, strength=min(self.strength, self.strength / (self.strength + 0.3))) if doubt else self


def find_infarcts(
    asymmetry: Asymmetry, blood: tuple[Lesion, ...] = (), progress: Progress = SILENT
) -> tuple[Lesion, ...]:
    """Findings by falling strength, then a few weaker candidates. None is a finding if the midline is in doubt."""
    rim = _around_blood(asymmetry, blood)
    patches, spots, territories = (_seeds(asymmetry, sign, rim) for sign in read_signs(asymmetry, rim))
    seeds = _ranked(patches, spots, territories, asymmetry.midline.trusted)
    offered, found = np.zeros((2, *rim.shape), bool)
    lesions: list[Lesion] = []
    for number, seed in enumerate(seeds):
        progress(number / len(seeds), "Outlining infarcts")
        if sum(lesion.strength < 1 for lesion in lesions) == WEAK_CANDIDATES:
            break
        sign = seed.sign
        core = seed.cells & (sign.evidence >= CORE_SHARE * np.percentile(sign.evidence[seed.cells], 95))
        if offered[core].mean() > SAME_LESION:
            continue
        likeness = lesion_likeness(asymmetry, sign.darkness, sign.deficit, core, seed.side, sign.surround_mm)
        grades = graded(asymmetry.grid, likeness, core) * ~found
        lesion = on_voxels(asymmetry, grades, seed.side, seed.strength, seed.note)
        if lesion is not None and _yield_to(lesion, [other for other in lesions if other.strength >= 1]):
            lesions.append(lesion)
            offered |= grades >= OUTLINE
            found |= (grades >= OUTLINE) & (seed.strength >= 1)
    return tuple(lesions)


def _yield_to(lesion: Lesion, findings: list[Lesion]) -> bool:
    """Clears from a lesion the voxels that stronger findings hold, and says whether any of its outline is left."""
    for finding in findings:
        ours, theirs = shared_box(lesion.corner, lesion.grades.shape, finding.corner, finding.grades.shape)
        lesion.grades[ours][finding.grades[theirs] >= OUTLINE] = 0
    return bool(lesion.grades.max() >= OUTLINE)


def _around_blood(asymmetry: Asymmetry, blood: tuple[Lesion, ...]) -> np.ndarray:
    """The cells that bleeds and their swelling may take up."""
    grid = asymmetry.grid
    rim = np.zeros(asymmetry.inside.shape, bool)
    for bleed in (bleed for bleed in blood if bleed.strength >= 1):
        clot, cells = bleed.grades >= OUTLINE, np.zeros_like(rim)
        for index, plane in enumerate(clot, bleed.corner[0]):
            if (slab := grid.slab_of(index)) is not None:
                cells[slab] |= grid.read(plane.view(np.uint8), index, bleed.corner[1:]).view(bool)
        radius_mm = grid.cell_mm * np.sqrt(cells.sum(axis=(1, 2)).max() / np.pi)
        reach_mm = min(RIM_MM + RIM_SHARE * radius_mm, WIDEST_RIM_MM)
        rim |= grid.distance_mm(cells, reach_mm + 1) < reach_mm
    return rim


def _seeds(asymmetry: Asymmetry, sign: Sign, rim: np.ndarray) -> list[_Seed]:
    grid, threshold = asymmetry.grid, sign.threshold
    above = (sign.evidence > threshold.seed_hu) & asymmetry.inside
    if not above.any():
        return []
    depth_mm = max(threshold.depth_mm, LEAST_SLABS * np.median(grid.extents_mm))
    needed = threshold.hu_mm2 * min(grid.extents_mm.sum(), depth_mm)
    needed *= np.exp(MISFIT_DOUBT * max(asymmetry.misfit - USUAL_MISFIT, 0))
    shares = (grid.extents_mm * grid.cell_mm**2 / needed).astype(np.float32)
    mass = sign.trust * (sign.evidence - threshold.floor_hu) * shares[:, None, None]
    labels = {side: label_regions(above & grid.half(side)) for side in SIDES}
    masses = {side: np.bincount(labels[side][above], mass[above]) for side in SIDES}
    seeds = []
    for side, opposite in (SIDES, SIDES[::-1]):
        # What the other side shows is this head's own measure of chance asymmetry.
        chance = 1 + min(masses[opposite][1:].max(initial=0), 1)
        for number in 1 + np.argsort(-masses[side][1:])[:SEEDS_PER_SIDE]:
            seed = _Seed(sign, labels[side] == number, side, float(masses[side][number] / chance), sign.note)
            if seed.strength < WEAKEST:
                break
            in_rim = float(mass[seed.cells & rim].sum() / chance)
            if in_rim > 0:
                seed = replace(seed, note=BESIDE_BLOOD).doubted(seed.strength - in_rim < BEYOND_RIM)
            seeds.append(seed)
    return seeds


def _ranked(patches: list[_Seed], spots: list[_Seed], territories: list[_Seed], trusted: bool) -> list[_Seed]:
    # However clear, a spot stays under 2, so that it never outranks the larger infarct that it may be part of.
    plain = patches + [replace(spot, strength=min(spot.strength, 2 - 2 / (1 + spot.strength))) for spot in spots]
    strongest = max((seed.strength for seed in plain), default=0)
    seeds = [seed.doubted(seed.strength < min(LESSER_SHARE * strongest, NEVER_LESSER)) for seed in plain]
    seeds += [seed.doubted(strongest >= max(1, seed.strength / FAINT_LEADS)) for seed in territories]
    return sorted((seed.doubted(not trusted) for seed in seeds), key=lambda seed: -seed.strength)


def grow_lesion(asymmetry: Asymmetry, voxel: Voxel) -> Lesion | None:
    """The lesion around a voxel that the reader points at; None outside the brain."""
    cell = asymmetry.grid.cell_of(voxel)
    if cell is None or not asymmetry.brain[voxel]:
        return None
    side = "left" if asymmetry.grid.half("left")[cell[2]] else "right"
    if asymmetry.grid.morphed(asymmetry.cisterns, cv2.MORPH_DILATE, 2)[cell] > 0.3:  # the reader says it is no cistern
        asymmetry = replace(asymmetry, cisterns=np.zeros_like(asymmetry.cisterns))
    return on_voxels(asymmetry, grades_around(asymmetry, cell, side), side, 1.0)
