"""Loads a second reader's mask, a volume file or a DICOM SEG, onto the acquired voxels of a scan."""

from pathlib import Path

import numpy as np

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM, Geometry, affine_geometry
from medclust_gui.ct.grids.resample import sample_plane, sample_slices, values_at
from medclust_gui.ct.labels import LABEL_NAMES
from medclust_gui.formats.ct.colour_tables import read_label_names
from medclust_gui.formats.ct.files import VOLUME_FORMATS, Format, ScanFile, blamed_on
from medclust_gui.formats.ct.limits import size_problem
from medclust_gui.formats.ct.mask_grids import on_itk_grid, shares_voxels
from medclust_gui.formats.ct.nifti_export import marks_in
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.ct.volume_files import VolumeFile, open_volume_file
from medclust_gui.jobs.errors import FileError

MAX_SHARE_OUTSIDE = 0.2  # of the labelled voxels, beyond the scan or in its air
BELOW_ANY_TISSUE_HU = -900
POINTS_PER_PLANE = 500

Mask = tuple[np.ndarray, dict[int, str]]


def read_mask(path: Path | str, scan: Scan) -> Mask:
    """The mask as uint8 on the scan's grid, and the name of each value in it."""
    file = ScanFile(Path(path))
    file = file.header() if file.format() is Format.OTHER else file
    if file.format() not in (*VOLUME_FORMATS, Format.DICOM):
        raise FileError(path, "it is neither a NIfTI, NRRD or MetaImage mask nor a DICOM SEG.")
    with blamed_on(file.path):
        return (_read_seg if file.format() is Format.DICOM else _read_volume_file)(file, scan)


def _read_volume_file(file: ScanFile, scan: Scan) -> Mask:
    opened, volume = open_volume_file(file), scan.volume
    stored, names = _layered_labels(opened) if opened.described.data.volumes > 1 else _labels(opened)
    if not volume.calibrated:
        if stored.shape != volume.voxels.shape:
            raise FileError(file.path, "it is not of this picture: their sizes differ.")
        return stored, names
    if scan.nifti_header is not None and scan.file_grid is None and shares_voxels(opened.header, scan.nifti_header):
        return np.ascontiguousarray(scan.order.apply(stored)), names
    if opened.described.doubt and volume.sided:
        raise FileError(file.path, f"{opened.described.doubt}, so it cannot be laid over the scan.")
    upright = opened.order.apply(stored)
    labels = on_itk_grid(upright, opened.geometry, volume)
    return _lay_over(file, upright, opened.geometry, scan) if labels is None else np.ascontiguousarray(labels), names


def _labels(opened: VolumeFile) -> Mask:
    stored, seen = np.empty(opened.described.data.shape, np.uint8), np.zeros(256, bool)
    slope, intercept = opened.described.scaling
    for index, plane in enumerate(opened.described.data.planes()):
        values = plane if (slope, intercept) == (1, 0) else plane * slope + intercept
        whole = values if values.dtype.kind != "f" else np.rint(values)
        if not (whole.min() >= 0 and whole.max() <= 255 and (whole is values or np.abs(values - whole).max() < 0.01)):
            raise FileError(opened.file.path, "it is not a mask: its values are not whole numbers from 0 to 255.")
        stored[index] = whole
        present = stored[index].tobytes()
        seen[[value for value in range(1, int(whole.max()) + 1) if not seen[value] and value in present]] = True
    known = {value: name for (_, value), name in opened.described.segments.items()}
    if marks_in(opened.header)[:1] == ["labels"]:
        known = {int(value): name for value, name in LABEL_NAMES.items()} | read_label_names(opened.file.path.parent)
    return stored, {value: known.get(value, f"Label {value}") for value in np.flatnonzero(seen).tolist()}


def _layered_labels(opened: VolumeFile) -> Mask:
    """Slicer keeps overlapping segments in layers. Where they overlap the smaller shows, as in a SEG."""
    data, segments = opened.described.data, opened.described.segments
    if not 0 < len(segments) <= 255:
        raise FileError(opened.file.path, f"it holds {data.volumes} volumes, where a mask has one.")
    layers, stored = data.whole(), np.zeros(data.shape, np.uint8)
    sizes = [np.count_nonzero(layers[layer] == value) for layer, value in segments]
    for number, (layer, value) in sorted(enumerate(segments, 1), key=lambda entry: -sizes[entry[0] - 1]):
        stored[layers[layer] == value] = number
    return stored, dict(enumerate(segments.values(), 1))


def _read_seg(file: ScanFile, scan: Scan) -> Mask:
    from medclust_gui.formats.ct.dicom.seg_reader import read_seg

    if not scan.volume.sided:
        raise FileError(file.path, "the scan has no position in a patient, so a DICOM SEG cannot be laid over it.")
    seg, geometry, shape = read_seg(file, scan), scan.volume.geometry, scan.volume.voxels.shape
    drawn = seg.geometry
    if (labels := on_itk_grid(seg.planes, drawn, scan.volume)) is not None:
        return labels, seg.names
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
