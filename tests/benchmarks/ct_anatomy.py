"""Print how well the anatomy fits real heads: see docs/accuracy.md. `tuning` picks the heads it was tuned on."""

import csv
import sys
from collections import Counter

import cv2
import nibabel as nib
import numpy as np

from medclust_gui import open_study
from medclust_gui.ct.anatomy.names import RIGHT, Region, Territory, on_side
from medclust_gui.ct.labels import Label
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.workflows.ct import anatomy, anatomy_exports
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtSource
from medclust_gui.workflows.opening import study_in_memory
from tests.ct.heads import dice, with_voxels
from tests.real_data import FOLDER

HEADS = FOLDER / "ct-heads"
SET_ASIDE = {51, 55, 59, 65, 69, 73, 77, 81, 85, 89, 93, 97, 101, 103, 109, 111, 115, 119, 125, 127}
COMPARTMENTS = {"intraventricular": "ventricular", "intraparenchymal": "parenchymal"}
# The patterns of an occluded middle cerebral artery, or of one of its branches.
PATTERNS = (
    "L", "M5", "C L IC", "I M2", "M3 M6", "I M1 M4", "L I M2 M5", "I M2 M3 M5 M6", "C L I M1 M2 M4 M5",
    "C L IC I M1 M2 M3 M4 M5 M6",
)  # fmt: skip
CONTRASTS_HU = (6, 8, 6, 10)


def reference(study, name):
    """A map that lies on the grid of the scan's file, in the scan's own order."""
    order = study.source.scan.order
    stored = np.asarray(nib.load(HEADS / name).dataobj).T
    result = np.empty(study.source.volume.voxels.shape, np.uint8)
    order.undo(result)[:] = stored
    return result


def mean_dice(truth, found):
    return np.mean([dice(truth == value, found == value) for value in np.unique(truth)[1:]])


def white_share(study, territories):
    """Of a map's ventricles, where they look like fluid: registration also lays them on white matter."""
    smooth = np.stack([cv2.GaussianBlur(plane, (0, 0), 1) for plane in study.source.volume.voxels])
    fluid = (territories % RIGHT == Territory.LATERAL_VENTRICLE) & (smooth < study.run.prepared.tissue_level - 10)
    return np.mean(study.labels[fluid] == Label.WHITE_MATTER)


def inserted(study, regions):
    """For each pattern: the score's error, whether its range holds the truth, and the other side's score."""
    volume = study.source.volume
    for number, pattern in enumerate(map(str.split, PATTERNS)):
        side, other = ("left", "right") if number % 2 else ("right", "left")
        dead = np.isin(regions, [on_side(Region[name], side) for name in pattern]).astype(np.float32)
        dead = np.stack([cv2.GaussianBlur(plane, (0, 0), 1 / volume.geometry.pixel_mm[0]) for plane in dead])
        darker = with_voxels(volume, volume.voxels - CONTRASTS_HU[number // 2 % len(CONTRASTS_HU)] * dead)
        scores = {
            each.side: each
            for each in anatomy.proposal_of(
                anatomy.fit(study_in_memory(study.kind, CtSource(Scan(darker))).analysed())
            ).aspects
        }
        truth = len(Region) - len(pattern)
        yield scores[side].score - truth, scores[side].lowest <= truth <= scores[side].score, scores[other].score


def cases(tuning):
    """By head, the compartments in which the radiologists marked blood."""
    with (HEADS / "CASES.tsv").open(newline="") as index:
        rows = {row.pop("image").removesuffix(".nii.gz"): row for row in csv.DictReader(index, delimiter="\t")}
    return {
        name: {COMPARTMENTS.get(kind, kind) for kind, slices in row.items() if slices}
        for name, row in rows.items()
        if (int(name[4:]) in SET_ASIDE) != tuning
    }


def main(tuning):
    healthy, overlaps, white, trials, named = [], [], [], [], []
    for name, marked in cases(tuning).items():
        study = open_study(HEADS / f"{name}.nii.gz").analysed()
        summary = anatomy_exports.summary(study)
        scores, shift = summary["aspects_proposed"], summary["midline_shift_proposed_mm"]
        places = [
            anatomy.place_of(study, each)
            for each in sorted(counted_findings(study, True), key=lambda each: -each.volume_ml)
        ]
        print(name, scores, shift, sorted(marked), [(*each.compartments, each.normal) for each in places if each])
        if not marked:
            healthy.append((scores == {"left": 10, "right": 10}, shift is not None and shift < 2))
        elif places and places[0]:
            named.append("marked" if places[0].compartment in marked else places[0].compartment)
        if (HEADS / f"{name}-aspects.nii.gz").exists():
            maps = anatomy_exports.maps(study)
            truths = {file: reference(study, f"{name}-{file}") for file in maps}
            overlaps.append([mean_dice(truths[file], maps[file]) for file in maps])
            white.append([white_share(study, each["territories.nii.gz"]) for each in (truths, maps)])
            trials += inserted(study, truths["aspects.nii.gz"])
    misses, within, others = np.transpose(trials)
    print(f"Dice, regions and territories: {np.mean(overlaps, axis=0).round(3)}, each {np.round(overlaps, 3).tolist()}")
    print(f"White matter in the references' ventricles, and in ours: {np.mean(white, axis=0).round(3)}")
    print(f"Of {len(healthy)} heads without a bleed, score 10 and shift under 2 mm: {np.sum(healthy, axis=0)}")
    print(
        f"Of {len(trials)} inserted infarcts, {np.sum(abs(misses) <= 1)} within one point, {np.sum(misses == 0)} exact,"
    )
    print(f"  {within.sum()} within the range, {np.sum(others < 10)} on the wrong side: {misses.tolist()}")
    print(f"Of {len(named)} heads with blood found, the compartment of the largest: {Counter(named)}")


if __name__ == "__main__":
    main(tuning=sys.argv[1:] == ["tuning"])
