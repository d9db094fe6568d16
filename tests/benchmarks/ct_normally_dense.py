"""Print what discounting normal structures removes and costs: see docs/accuracy.md. `tuning` picks the other heads.

Each head without a bleed is given denser sinuses and dural folds, and then, one at a time, small bleeds beside them.
"""

import sys
from collections import Counter

import cv2
import numpy as np

from medclust_gui import open_study
from medclust_gui.ct.anatomy import model, structures
from medclust_gui.ct.anatomy.fitting import framed
from medclust_gui.ct.anatomy.normally_dense import discount_normal
from medclust_gui.ct.anatomy.solids import block, oval
from medclust_gui.ct.finder.evidence import gather_evidence
from medclust_gui.ct.finder.lesions import find_blood
from medclust_gui.ct.finder.network import load_network
from medclust_gui.ct.lesion import OUTLINE
from tests.benchmarks.ct_anatomy import HEADS, cases
from tests.ct.heads import with_voxels

CLOT_HU = 66
TENT = structures.UNDER_TENTORIUM
BLEEDS = {
    "falcine subdural, 4 mm": ((1, block((0, 4), (-70, -20), (40, 60))),),
    "tentorial subdural, 3 mm": ((1, TENT.grown(3)), (0, TENT), (0, block((-1, 90), (-120, 90), (-86, -26)))),
    "epidural over a transverse sinus": ((1, oval((-36, 34, -90, 9, 16, 60), (-22, 36, -94, 9, 16, 60))),),
    "clot in an atrium, 1 mL": ((1, oval((0, 28, -50, 4, 7, 0), (11, 26, -48, 4, 7, 0))),),
}
DENSE = ((1, block((-1, 5), (-120, 90), (36, 95))), (1, block((-1, 6), (-120, -46), (-8, 95))))
DENSE += tuple((1, sinus) for sinus in structures.VENOUS_SINUSES)


def drawn(volume, analysis, drawing, sides):
    """How much of each voxel lies in a drawing of the head frame."""
    head, frame = framed(volume, analysis.brain_mask(), analysis.midline)
    x, y, z = frame.places(head.places_mm())
    cells = model.labels(drawing).take(model.label_cells(x, model.label_rows(y, z))) * np.isin(np.sign(x), sides)
    shares = np.zeros(volume.voxels.shape, np.float32)
    for slab, group in enumerate(head.grid.groups):
        for index in group:
            shares[index] = head.grid.to_slice(cells[slab].astype(np.float32), index, shares.shape[1:])
    return shares * analysis.brain_mask() * (volume.voxels < 90)


def findings(volume, analysis, added):
    """Before the discount, and after."""
    volume, brain = with_voxels(volume, volume.voxels + added), analysis.brain_mask()
    blood = find_blood(gather_evidence(volume, brain, analysis.midline, load_network("")))
    both = blood, discount_normal(volume, brain, analysis.midline, blood)
    return [[each for each in lesions if each.strength >= 1] for lesions in both]


def main(tuning):
    counts, heads = Counter(), 0
    for name, marked in cases(tuning).items():
        if marked:
            continue
        study = open_study(HEADS / f"{name}.nii.gz").analysed()
        volume, analysis, heads = study.source.volume, study.run.prepared, heads + 1
        smooth = np.stack([cv2.GaussianBlur(plane.clip(-20, 90), (0, 0), 1.2) for plane in volume.voxels])
        # Up to 24 HU more where it is dense already, as with a high haematocrit.
        denser = 2 * (smooth - analysis.tissue_level - 6).clip(0, 12) * drawn(volume, analysis, DENSE, (-1, 1))
        for when, found in zip(("before", "after"), findings(volume, analysis, denser), strict=True):
            counts["dense sinuses and falx", when] += len(found)
        for bleed, drawing in BLEEDS.items():
            share = drawn(volume, analysis, drawing, (-1) ** heads)
            both = findings(volume, analysis, share * (CLOT_HU - smooth))
            for when, found in zip(("before", "after"), both, strict=True):
                counts[bleed, when] += any(share[each.box][each.grades >= OUTLINE].mean() > 0.2 for each in found)
    for what in ("dense sinuses and falx", *BLEEDS):
        print(f"Of {heads} heads with {what}: {counts[what, 'before']} findings, then {counts[what, 'after']}")


if __name__ == "__main__":
    main(tuning=sys.argv[1:] == ["tuning"])
