"""Reads the public sets that docs/accuracy.md lists. Each folder has a CASES.tsv."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pydicom
from PIL import Image
from scipy.ndimage import binary_dilation, binary_fill_holes

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.volume import AIR_HU, Volume
from medclust_gui.formats.scans import read_scan
from training.cases import BLOOD, OLD, RECENT, Case, Known, deal_folds

USUAL_FIELD_MM, USUAL_SLICE_MM = 230, 5
BONE_HU = 1000
# For recent infarct, old infarct and blood. The stroke set outlines no old infarct, and a bleed can lie beside one.
KNOWN = {
    "infarct": (Known.OUTLINED, Known.RARE, Known.OUTLINED),
    "none": (Known.OUTLINED, Known.RARE, Known.OUTLINED),
    "blood": (Known.RARE, Known.RARE, Known.OUTLINED),
}


def training_cases(data: Path) -> Iterator[Case]:
    yield from single_slices(data / "ct-train")
    yield from single_slices(data / "ct-bleeds")
    yield from whole_heads(data / "ct-heads")


def single_slices(folder: Path) -> Iterator[Case]:
    rows = _rows(folder)
    for row in rows:
        row["patient"] = row["patient"] or row["image"]
    folds = {
        kind: deal_folds({row["patient"] for row in rows if row["kind"] == kind}) for kind in {r["kind"] for r in rows}
    }
    for row in rows:
        masks = {}
        if row["kind"] != "none":
            outlined = np.asarray(Image.open(folder / row["mask"]).convert("L")) > 0
            masks[BLOOD if row["kind"] == "blood" else RECENT] = outlined[None]
        fold, known = folds[row["kind"]][row["patient"]], np.array([KNOWN[row["kind"]]])
        yield Case(row["image"], row["patient"], row["source"], fold, _slice(folder, row), known, masks)


def whole_heads(folder: Path) -> Iterator[Case]:
    """Trauma heads, whose bleeds are marked by slice."""
    marked = {
        row.pop("image"): sorted({int(number) - 1 for numbers in row.values() for number in numbers.split()})
        for row in _rows(folder)
    }
    bled = {name for name, slices in marked.items() if slices}
    folds = deal_folds(bled) | deal_folds(marked.keys() - bled)
    for name, slices in marked.items():
        volume, masks = read_scan(folder / name).volume, {}
        known = np.full((len(volume.voxels), 3), Known.OUTLINED)
        outline = folder / name.replace(".nii", "-blood.nii")
        if slices:
            known[:, [RECENT, OLD]] = Known.RARE
        if outline.exists():
            masks[BLOOD] = read_scan(outline).volume.voxels > 0
        elif slices:
            present = np.isin(np.arange(len(known)), slices)
            known[binary_dilation(present), BLOOD] = Known.NOTHING  # a bleed fades out over the next slice
            known[present, BLOOD] = Known.PRESENT
        yield Case(name, name, "ct-ich", folds[name], volume, known, masks)


def _rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "CASES.tsv").open(newline="", encoding="utf-8") as index:
        return list(csv.DictReader(index, delimiter="\t"))


def _slice(folder: Path, row: dict[str, str]) -> Volume:
    """A DICOM slice goes through the pictures' window too, so that its format gives nothing away."""
    path, slope, intercept = folder / row["image"], float(row["hu_slope"]), float(row["hu_intercept"])
    if path.suffix == ".png":
        greys = np.asarray(Image.open(path).convert("L"))
        pixel_mm = float(row["pixel_mm"] or USUAL_FIELD_MM / greys.shape[1])
    else:
        image = pydicom.dcmread(path)
        hu = pydicom.pixels.apply_modality_lut(image.pixel_array, image)
        greys, pixel_mm = np.rint((hu - intercept) / slope).clip(0, 255), float(image.PixelSpacing[0])
    hu = np.select([~binary_fill_holes(greys), greys == 255], [AIR_HU, BONE_HU], greys * slope + intercept)
    return Volume(np.rint(hu).astype(np.int16)[None], regular_geometry(1, USUAL_SLICE_MM, pixel_mm))
