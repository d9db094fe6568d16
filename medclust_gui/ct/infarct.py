"""Finds and ranks infarcts: regions that are darker than their mirror side."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.ct.asymmetry import Asymmetry
from medclust_gui.ct.infarct_signs import Sign, dark_patch, deep_spot, faint_territory, plain_mirror, swelling
from medclust_gui.ct.lesion import OUTLINE, Lesion, Voxel
from medclust_gui.ct.lesion_outline import grade, on_voxels, outline
from medclust_gui.ct.regions import flood, label_regions
from medclust_gui.jobs.progress import SILENT, Progress

SIDES = ("right", "left")
SEEDS_PER_SIDE = 6
WEAK_CANDIDATES, WEAKEST = 3, 0.03
JUST_SHORT = 0.9  # the strength of what would be a finding, but for a reason to doubt it
USUAL_MISFIT, MISFIT_DOUBT = 0.03, 8.0
OPPOSITE_DOUBT = 1.0
LESSER = 0.25
RIM_MM, RIM_SHARE, WIDEST_RIM_MM = 5.0, 0.5, 20.0
BESIDE_BLOOD = "It borders suspected blood, so it may be the swelling around a bleed."


@dataclass(frozen=True, eq=False)
class _Seed:
    sign: Sign
    cells: np.ndarray
    side: str
    strength: float
    note: str


def find_infarcts(
    asymmetry: Asymmetry, blood: tuple[Lesion, ...] = (), progress: Progress = SILENT
) -> tuple[Lesion, ...]:
    """Findings by falling strength, then a few weaker candidates. None is a finding if the midline is in doubt."""
    grid = asymmetry.grid
    rim = _around_blood(asymmetry, blood)
    usable = plain_mirror(asymmetry) * (1 - grid.mirrored(rim))
    trust, swollen = asymmetry.trust * usable, swelling(asymmetry) * usable
    signs = (
        dark_patch(asymmetry, trust, swollen),
        deep_spot(asymmetry, usable),
        faint_territory(asymmetry, trust, swollen),
    )
    patches, spots, territories = (_seeds(asymmetry, sign, rim) for sign in signs)
    seeds = _ranked(patches + spots, territories, asymmetry.midline.trusted)
    taken = np.zeros(rim.shape, bool)
    lesions: list[Lesion] = []
    for number, seed in enumerate(seeds):
        progress(number / len(seeds), "Outlining infarcts")
        if sum(lesion.strength < 1 for lesion in lesions) == WEAK_CANDIDATES:
            break
        if taken[seed.cells].mean() > 0.5:
            continue
        grades = outline(asymmetry, seed.sign, seed.cells, seed.side)
        if seed.strength >= 1:
            grades *= ~taken
            taken |= grades >= OUTLINE
        lesion = on_voxels(asymmetry, grades, seed.side, seed.strength, seed.note)
        if lesion is not None:
            lesions.append(lesion)
    return tuple(lesions)


def _around_blood(asymmetry: Asymmetry, blood: tuple[Lesion, ...]) -> np.ndarray:
    """The cells that a bleed and its swelling may take up. A larger bleed has a wider rim."""
    grid = asymmetry.grid
    rim = np.zeros(asymmetry.inside.shape, bool)
    for bleed in blood:
        if bleed.strength < 1:
            continue
        clot, cells = bleed.grades >= OUTLINE, np.zeros_like(rim)
        for index, plane in enumerate(clot, bleed.corner[0]):
            slab = grid.slab_of(index)
            if slab is not None:
                cells[slab] |= grid.read(plane.view(np.uint8), index, bleed.corner[1:]).view(bool)
        radius_mm = np.sqrt(clot.sum(axis=(1, 2)).max() * np.prod(grid.geometry.pixel_mm) / np.pi)
        reach_mm = min(RIM_MM + RIM_SHARE * radius_mm, WIDEST_RIM_MM)
        rim |= grid.distance_mm(cells, reach_mm + 1) < reach_mm
    return rim


def _seeds(asymmetry: Asymmetry, sign: Sign, rim: np.ndarray) -> list[_Seed]:
    grid = asymmetry.grid
    above = (sign.evidence > sign.seed_hu) & asymmetry.inside
    if not above.any():
        return []
    misfit = asymmetry.misfit.sum() / asymmetry.parts.brain.sum() / 2
    needed = sign.finding_hu_mm2 * min(grid.extents_mm.sum(), sign.finding_depth_mm)
    needed *= np.exp(MISFIT_DOUBT * max(misfit - USUAL_MISFIT, 0))
    mass = sign.trust * (sign.evidence - sign.floor_hu) * (grid.extents_mm[:, None, None] * grid.cell_mm**2 / needed)
    labels = {side: label_regions(above & grid.half(side)) for side in SIDES}
    masses = {side: np.bincount(labels[side][above], mass[above]) for side in SIDES}
    seeds = []
    for side, opposite in (SIDES, SIDES[::-1]):
        # What the other side shows is this head's own measure of chance asymmetry.
        chance = 1 + OPPOSITE_DOUBT * min(masses[opposite][1:].max(initial=0), 1)
        for number in 1 + np.argsort(-masses[side][1:])[:SEEDS_PER_SIDE]:
            strength, note = float(masses[side][number] / chance), sign.note
            if strength < WEAKEST:
                break
            cells = labels[side] == number
            in_rim = float(mass[cells & rim].sum() / chance)
            if in_rim > strength / 4:
                strength, note = max(strength - in_rim, min(strength, JUST_SHORT)), BESIDE_BLOOD
            seeds.append(_Seed(sign, cells, side, strength, note))
    return seeds


def _ranked(plain: list[_Seed], faint: list[_Seed], trusted: bool) -> list[_Seed]:
    strongest = max((seed.strength for seed in plain), default=0)

    def settled(seed: _Seed, doubted: bool) -> _Seed:
        if doubted or not trusted:
            return replace(seed, strength=min(seed.strength, JUST_SHORT * seed.strength / (seed.strength + 0.1)))
        return seed

    seeds = [settled(seed, seed.strength < min(LESSER * strongest, LESSER_TOP)) for seed in plain]
    seeds += [settled(seed, strongest >= 1) for seed in faint]
    return sorted(seeds, key=lambda seed: -seed.strength)


LESSER_TOP = 3.0


def grow_lesion(asymmetry: Asymmetry, voxel: Voxel) -> Lesion | None:
    """The lesion around a voxel that the reader points at; None outside the brain."""
    cell = asymmetry.grid.cell_of(voxel)
    if cell is None or not asymmetry.brain[voxel]:
        return None
    seed = np.zeros(asymmetry.inside.shape, bool)
    seed[cell] = True
    away = asymmetry.grid.distance_mm(seed, 200)
    dark = np.maximum(asymmetry.deficit, asymmetry.darkness)
    likeness = np.maximum(dark / max(dark[cell], 2) - away / 80, 1 - away / 8)
    grades = flood(grade(likeness) * asymmetry.inside, seed)
    return on_voxels(asymmetry, grades, asymmetry.midline.side(voxel), 1.0)
