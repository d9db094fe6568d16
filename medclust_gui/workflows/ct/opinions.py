"""Readers' infarcts in one scan, voxel by voxel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from medclust_gui.ct.labels import LABEL_NAMES, Label
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import holds_a_result
from medclust_gui.review.opinions import NOTHING, Opinions
from medclust_gui.workflows.ct.second_reader import load_second_reading
from medclust_gui.workflows.ct.source import CtStudy

INFARCT = LABEL_NAMES[Label.INFARCT]
GRID_TOLERANCE_MM = 0.01


def opinions_of(reviews: Sequence[CtStudy | Path]) -> Opinions:
    """A path is a mask. Only the voxels that some reader marks are kept."""
    studies = [each for each in reviews if not isinstance(each, Path)]
    if studies:
        analysis = studies[0].run.prepared
        if not analysis.calibrated:
            raise UserError("It is a picture, which has no volumes to compare.")
        masks, voxel_ml = [_infarct(each, studies[0]) for each in reviews], analysis.geometry.voxel_ml
    else:
        masks, voxel_ml = _on_one_grid([each for each in reviews if isinstance(each, Path)])
    marked = np.logical_or.reduce(masks)
    sizes = np.repeat(voxel_ml, np.count_nonzero(marked, axis=(1, 2)))
    codes = np.array([mask[marked] for mask in masks], np.uint8)
    return Opinions(codes, (NOTHING, INFARCT), sizes, scores=tuple(map(_aspects, reviews)))


def _infarct(review: CtStudy | Path, study: CtStudy) -> np.ndarray:
    if not isinstance(review, Path):
        return review.labels == Label.INFARCT
    reading = load_second_reading(study, review)
    values = [value for value, name in reading.names.items() if name.casefold() == INFARCT.casefold()]
    return np.isin(np.arange(256), values)[reading.labels]


def _aspects(review: CtStudy | Path) -> int | None:
    """Of the worse side, and only as the reader scored it."""
    return None if isinstance(review, Path) else min((each.score for each in review.state.edits.aspects), default=None)


def _on_one_grid(paths: list[Path]) -> tuple[list[np.ndarray], np.ndarray]:
    """With no project there is no scan to lay masks over, so they must be NIfTI files of the same voxels."""
    masks, affines = zip(*map(_read_nifti, paths), strict=True)
    for path, mask, affine in zip(paths, masks, affines, strict=True):
        if mask.shape != masks[0].shape or not np.allclose(affine, affines[0], atol=GRID_TOLERANCE_MM):
            raise FileError(path, f"does not lie on the same voxels as {paths[0]}.")
    return list(masks), np.full(len(masks[0]), abs(np.linalg.det(affines[0][:3, :3])) / 1000)


def _read_nifti(path: Path) -> tuple[np.ndarray, np.ndarray]:
    import nibabel

    try:
        image = nibabel.as_closest_canonical(nibabel.squeeze_image(nibabel.Nifti1Image.from_filename(path)))
        values = np.atleast_3d(np.asanyarray(image.dataobj))
    except Exception as error:
        raise FileError(path, "is no NIfTI mask, and no reader has a project of its scan to lay it over.") from error
    return (values == Label.INFARCT if holds_a_result(path.parent) else values > 0), image.affine
