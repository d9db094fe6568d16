"""Loads a second reader's mask, NIfTI or DICOM SEG, onto the acquired voxels of a scan."""

from pathlib import Path

import numpy as np

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM, Geometry, affine_geometry
from medclust_gui.ct.grids.resample import sample_plane, sample_slices, values_at
from medclust_gui.ct.labels import LABEL_NAMES
from medclust_gui.formats.ct.colour_tables import read_label_names
from medclust_gui.formats.ct.files import Format, ScanFile, blamed_on
from medclust_gui.formats.ct.scan import Scan, size_problem
from medclust_gui.jobs.errors import FileError

MAX_SHARE_OUTSIDE = 0.2  # of the labelled voxels, beyond the scan or in its air
BELOW_ANY_TISSUE_HU = -900
POINTS_PER_PLANE = 500

Mask = tuple[np.ndarray, dict[int, str]]


def read_mask(path: Path | str, scan: Scan) -> Mask:
    """The mask as uint8 on the scan's grid, and the name of each value in it."""
    file = ScanFile(Path(path))
    reader = {Format.NIFTI: _read_nifti, Format.DICOM: _read_seg}.get(file.format())
    if reader is None:
        raise FileError(path, "it is neither a NIfTI mask (.nii, .nii.gz) nor a DICOM SEG.")
    with blamed_on(file.path):
        return reader(file, scan)


def _read_nifti(file: ScanFile, scan: Scan) -> Mask:
    from medclust_gui.formats.ct.nifti import open_nifti
    from medclust_gui.formats.ct.nifti_export import marks_in

    nifti, volume = open_nifti(file), scan.volume
    if nifti.doubt and volume.sided:
        raise FileError(file.path, f"{nifti.doubt}, so it cannot be laid over the scan.")
    stored, seen = np.empty(nifti.shape, np.uint8), np.zeros(256, bool)
    slope, intercept = nifti.scaling
    for index, plane in enumerate(nifti.planes()):
        values = plane if (slope, intercept) == (1, 0) else plane * slope + intercept
        whole = values if values.dtype.kind != "f" else np.rint(values)
        if not (whole.min() >= 0 and whole.max() <= 255 and (whole is values or np.abs(values - whole).max() < 0.01)):
            raise FileError(file.path, "it is not a mask: its values are not whole numbers from 0 to 255.")
        stored[index] = whole
        present = stored[index].tobytes()
        seen[[value for value in range(1, int(whole.max()) + 1) if not seen[value] and value in present]] = True
    if volume.calibrated:
        labels = _lay_over(file, nifti.order.apply(stored), nifti.geometry, scan)
    elif stored.shape == volume.voxels.shape:
        labels = stored
    else:
        raise FileError(file.path, "it is not of this picture: their sizes differ.")
    known: dict[int, str] = {}
    if marks_in(nifti.header)[:1] == ["labels"]:
        known = {int(value): name for value, name in LABEL_NAMES.items()} | read_label_names(file.path.parent)
    return labels, {value: known.get(value, f"Label {value}") for value in np.flatnonzero(seen).tolist()}


def _read_seg(file: ScanFile, scan: Scan) -> Mask:
    from medclust_gui.formats.ct.dicom.seg_reader import read_seg

    if not scan.volume.sided:
        raise FileError(file.path, "the scan has no position in a patient, so a DICOM SEG cannot be laid over it.")
    seg, geometry, shape = read_seg(file, scan), scan.volume.geometry, scan.volume.voxels.shape
    drawn = seg.geometry
    apart = np.abs((drawn.origins @ geometry.normal)[:, None] - geometry.depths_mm)
    if abs(drawn.normal @ geometry.normal) < 1 - 1e-6 or apart.min(axis=1).max() > POSITION_TOLERANCE_MM:
        return _lay_over(file, *_fill_gaps(file, seg.planes, drawn), scan), seg.names
    _check_fit(file, seg.planes, drawn, scan)
    labels = np.zeros(shape, np.uint8)
    for plane, origin, index in zip(seg.planes, drawn.origins, apart.argmin(axis=1), strict=True):
        affine = Geometry(origin[None], drawn.row_step, drawn.column_step, np.ones(1)).affine
        labels[index] = sample_plane(plane[None], affine, geometry.origins[index], geometry, shape)
    return labels, seg.names


def _fill_gaps(file: ScanFile, planes: np.ndarray, drawn: Geometry) -> tuple[np.ndarray, Geometry]:
    """The regular grid that a segmentation's planes were taken from."""
    depths = drawn.depths_mm - drawn.depths_mm[0]
    closest = np.diff(depths).min(initial=np.inf)
    for step in (drawn.extents_mm[0], closest):
        if 0 < step < np.inf and np.abs(depths / step - np.rint(depths / step)).max() < 0.1:
            places = np.rint(depths / step).astype(int)
            shape = (places[-1] + 1, *planes.shape[1:])
            if problem := size_problem(shape):
                raise FileError(file.path, problem)
            whole, affine = np.zeros(shape, np.uint8), drawn.affine.copy()
            whole[places] = planes
            affine[:3, 0] *= max(len(planes) - 1, 1) / max(places[-1], 1)
            return whole, affine_geometry(affine, len(whole))
    raise FileError(file.path, "it is not of this scan: its frames lie on other slices.")


def _lay_over(file: ScanFile, mask: np.ndarray, drawn: Geometry, scan: Scan) -> np.ndarray:
    _check_fit(file, mask, drawn, scan)
    return sample_slices(mask, drawn.affine, scan.volume.geometry, scan.volume.voxels.shape)


def _check_fit(file: ScanFile, mask: np.ndarray, drawn: Geometry, scan: Scan) -> None:
    """A mask of this scan shares its voxel centres, or else has its labels on the head."""
    volume = scan.volume
    points, weights = [], []
    for origin, plane in zip(drawn.origins, mask, strict=True):
        labelled = np.flatnonzero(plane != 0)
        stride = len(labelled) // POINTS_PER_PLANE + 1
        rows, columns = np.divmod(labelled[::stride], plane.shape[1])
        points.append(origin + np.outer(rows, drawn.row_step) + np.outer(columns, drawn.column_step))
        weights.append(np.full(len(rows), stride))
    beyond = np.iinfo(np.int16).min
    if not any(map(len, points)):
        centre = drawn.position(len(mask) // 2, mask.shape[1] / 2, mask.shape[2] / 2)
        outside = float(values_at(volume.voxels, volume.geometry, centre[None], beyond)[0] == beyond)
    else:
        values = values_at(volume.voxels, volume.geometry, np.concatenate(points), beyond)
        same_grid = np.abs(volume.geometry.origins - drawn.origins[0]).max(axis=1).min() <= POSITION_TOLERANCE_MM
        outside = np.average(values <= (beyond if same_grid else BELOW_ANY_TISSUE_HU), weights=np.concatenate(weights))
    if outside > MAX_SHARE_OUTSIDE:
        raise FileError(file.path, f"it is not of this scan: {outside:.0%} of it lies outside the scanned head.")
