"""The public single slices with their datasets' infarct masks, as one-slice scans in HU."""

import csv
from dataclasses import dataclass

import numpy as np
import pydicom
from PIL import Image
from scipy.ndimage import binary_fill_holes

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.volume import AIR_HU, Volume

USUAL_FIELD_MM = 230
BONE_HU = 1000


@dataclass(frozen=True, eq=False)
class PublicSlice:
    source: str
    volume: Volume
    infarct: np.ndarray  # bool, of the volume's shape; empty for a slice without infarct


def public_slices(folder):
    """Every slice is passed through its 8-bit window, so those without infarct look like those with one."""
    with (folder / "CASES.tsv").open(newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    for row in rows:
        slope, intercept = float(row["hu_slope"]), float(row["hu_intercept"])
        greys, pixel_mm = _greys(folder / row["image"], slope, intercept)
        hu = np.select([~binary_fill_holes(greys), greys == 255], [AIR_HU, BONE_HU], greys * slope + intercept)
        geometry = regular_geometry(1, 5, float(row["pixel_mm"] or pixel_mm))
        infarct = np.asarray(Image.open(folder / row["mask"]).convert("1", dither=None))
        yield PublicSlice(row["source"], Volume(np.rint(hu).astype(np.int16)[None], geometry), infarct[None])


def _greys(path, slope, intercept):
    if path.suffix == ".png":
        greys = np.asarray(Image.open(path).convert("L"))
        return greys, USUAL_FIELD_MM / greys.shape[1]
    image = pydicom.dcmread(path)
    hu = pydicom.pixels.apply_modality_lut(image.pixel_array, image)
    return np.rint((hu - intercept) / slope).clip(0, 255), float(image.PixelSpacing[0])
