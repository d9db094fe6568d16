"""Print how leukoaraiosis, inserted into real heads and painted in one, arrives in the next: see docs/accuracy.md."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from medclust_gui import segment_ct
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.workflows.ct.decisions import paint_tissue
from medclust_gui.workflows.examples import learn
from tests.ct.heads import dice
from tests.real_data import FOLDER

HEADS = (95, 99, 101, 105, 113, 115, 117, 119, 123, 127)  # without a bleed, and no constant was chosen on them
PAINTED_SLICES = 4
COARSE = np.s_[:, ::3, ::3]


def with_leukoaraiosis(study, random):
    """White matter within 10 to 16 mm of the lateral ventricles is made 4 to 7 HU darker."""
    volume, labels, brain = study.source.volume, study.labels[COARSE], study.run.prepared.brain_mask()[COARSE]
    geometry = volume.geometry
    mm = np.array([np.diff(geometry.depths_mm).mean(), *np.multiply(3, geometry.pixel_mm)])
    depth = ndimage.distance_transform_edt(brain, mm)
    height = (geometry.depths_mm - np.average(geometry.depths_mm, weights=brain.sum(axis=(1, 2))))[:, None, None]
    pools = ndimage.label((labels == Label.CSF) & (depth > 28) & (height > 0))[0]
    sizes = np.bincount(pools.ravel())[1:]
    away = ndimage.distance_transform_edt(~np.isin(pools, 1 + np.flatnonzero(sizes > sizes.max() / 4)), mm)
    ragged = ndimage.gaussian_filter(random.standard_normal(brain.shape), 8 / mm)
    white = ndimage.gaussian_filter(1.0 * (labels == Label.WHITE_MATTER), [0, 1, 1]) > 0.5
    sick = white & (away < random.uniform(10, 16) + 3 * ragged / ragged.std()) & (height > -5) & (depth > 15)
    share = np.array([cv2.resize(plane.astype(np.float32), volume.voxels.shape[:0:-1]) for plane in sick])
    share = ndimage.gaussian_filter(share, [0, *np.divide(1.5, geometry.pixel_mm)]) * (study.labels != Label.CSF)
    voxels = volume.voxels - random.uniform(4, 7) * share + random.uniform(-0.5, 0.5, share.shape)
    return segment_ct(replace(volume, voxels=voxels.round().astype(volume.voxels.dtype))).study, share > 0.5


def arrivals(study, scheme):
    """What is suggested, and what the same range of densities would take anywhere."""
    analysis, (low, high) = study.run.prepared, scheme.examples[0].regions[0].densities
    excess = np.r_[np.full(FIRST_FREE_LABEL, np.nan), analysis.space[:, 0] - analysis.tissue_level]
    anywhere = ((excess >= low) & (excess <= high))[analysis.codes] & (study.labels != Label.INFARCT)
    return study.taught(scheme).labels == FIRST_FREE_LABEL, anywhere


def main():
    plain = [segment_ct(FOLDER / f"ct-heads/head{number:03}.nii.gz").study for number in HEADS]
    sick = [with_leukoaraiosis(study, np.random.default_rng(at)) for at, study in enumerate(plain)]
    rows = []
    for at, (study, truth) in enumerate(sick):
        example, marked = sick[at - 1]
        for index in np.argsort(-marked.sum(axis=(1, 2)))[:PAINTED_SLICES].tolist():
            example = paint_tissue(example, "Leukoaraiosis", stroke_of(index, marked[index], True))
        scheme, millilitres = learn(example), study.source.volume.geometry.millilitres
        both = zip(arrivals(study, scheme), arrivals(plain[at], scheme), strict=True)
        rows.append([(dice(found, truth), millilitres(found & ~truth), millilitres(false)) for found, false in both])
    for title, figures in zip(("By place and density", "By density alone"), np.mean(rows, axis=0), strict=True):
        print("{}: Dice {:.2f}, {:.1f} mL outside it, {:.1f} mL in the unaltered head".format(title, *figures))


if __name__ == "__main__":
    main()
