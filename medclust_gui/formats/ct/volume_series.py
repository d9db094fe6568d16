"""Lists NIfTI, NRRD and MetaImage files as series, and reads one into a volume."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np

from medclust_gui.ct.volume import BONE_KERNEL, CONTRAST, PROCESSING_MARKS, SYNTHETIC, Volume
from medclust_gui.formats.ct import FIRST_EDITION
from medclust_gui.formats.ct.acquired_slices import as_acquired
from medclust_gui.formats.ct.files import ScanFile, on_disk
from medclust_gui.formats.ct.hounsfield import AIR_UP_TO_HU, WRAPPED, range_problem, to_hounsfield, unwrapped
from medclust_gui.formats.ct.mri import MRI, as_shown, diffusion_title, most_weighted
from medclust_gui.formats.ct.nifti import extension_bytes
from medclust_gui.formats.ct.nifti_export import marks_in
from medclust_gui.formats.ct.scan import Scan, Series, make_key
from medclust_gui.formats.ct.volume_files import VolumeFile, open_volume_file
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

NORMALISED_WITHIN = 20  # fractions that never pass this were scaled to a unit range or variance
LEAST_AIR_SHARE = 0.01
_IS_LABEL_MAP = "it is a label map, not a CT scan."


def volume_series(path: Path, files: list[ScanFile], edition: int, with_mri: bool) -> list[Series]:
    """Nothing in such a file says whose it is, so each counts as a patient of its own. Labels beside a scan do not."""
    listed, scans = [], []
    for number, file in enumerate(files, 1):
        key = make_key(file.path.relative_to(path).as_posix() if len(files) > 1 else "")
        series = partial(Series, file.path, key, number, file.path.name, patient="", patient_key=key)
        try:
            opened = open_volume_file(file, edition)
        except FileError as error:
            fail = partial(_raise, error)
            listed.append(series(slices=0, problem=error.cause, load=fail, middle_slice=fail))
            scans.append(listed[-1])
            continue
        slices = len(opened.geometry.origins)
        load = partial(_load_shown if with_mri else _load, opened, edition)
        listed.append(
            series(
                slices=slices,
                thickness=float(opened.geometry.extents_mm[0]),
                problem=_problem(opened, with_mri),
                load=load,
                middle_slice=partial(_middle_slice, load),
            )
        )
        is_bytes = opened.described.data.dtype.itemsize == 1 and opened.described.scaling == (1, 0)
        if not opened.is_label_map and (edition == FIRST_EDITION or not is_bytes):
            scans.append(listed[-1])
    return sorted(scans or listed, key=lambda series: bool(series.problem))


def _problem(opened: VolumeFile, with_mri: bool) -> str:
    data = opened.described.data
    if opened.is_label_map:
        return _IS_LABEL_MAP
    if data.volumes > 1 and not with_mri:
        return f"it holds {data.volumes} volumes, as a time series does. Save one by itself."
    if min(data.shape[axis] for axis in opened.order.axes[1:]) < 3:
        return "it is a single coronal or sagittal slice. Axial slices are needed."
    return ""


def _middle_slice(load: Callable[[Progress], Scan]) -> np.ndarray:
    voxels = load(SILENT).volume.voxels
    return voxels[len(voxels) // 2]


def _raise(error: FileError, *_: object) -> NoReturn:
    raise error


def _load(opened: VolumeFile, edition: int, progress: Progress) -> Scan:
    data, scaling, is_mended = opened.described.data, opened.described.scaling, edition > FIRST_EDITION
    voxels = opened.order.allocate(data.shape, np.int16)
    as_stored, plane = opened.order.undo(voxels), np.empty(data.shape[1:], np.int16)
    impossible, wrapped, ends = 0, False, []
    for index, stored in enumerate(data.planes(progress)):
        meant = unwrapped(stored, 8 * stored.itemsize, *scaling) if is_mended else None
        wrapped |= meant is not None
        target = as_stored[index] if as_stored[index].flags.c_contiguous else plane
        impossible += to_hounsfield(stored if meant is None else meant, *scaling, target)
        if target is plane:
            as_stored[index] = plane
        if stored.dtype.kind == "f" or scaling[0] != 1:
            ends += [np.fmin.reduce(stored, axis=None), np.fmax.reduce(stored, axis=None)]
    if problem := range_problem(impossible, voxels.size) or (_normalised_problem(ends, scaling) if is_mended else ""):
        raise FileError(opened.file.path, problem)
    scan = _scan(opened, voxels, (WRAPPED,) if wrapped else ())
    return (
        as_acquired(scan, extension_bytes(data, opened.header) if marks_in(opened.header) else b"")
        if is_mended
        else scan
    )


def _normalised_problem(ends: list[float], scaling: tuple[float, float]) -> str:
    """Rounded to whole HU, such values would be lost before the analysis could name them."""
    values = np.array([end for end in ends if np.isfinite(end)], float) * scaling[0] + scaling[1]
    if not values.size or not 0 < np.abs(values).max() < NORMALISED_WITHIN:
        return ""
    return (
        f"its values run from {values.min():.3g} to {values.max():.3g} and cannot be Hounsfield units, in which air is "
        "-1000 and brain about 30. They have been normalised. Open the original head CT."
    )


def _load_shown(opened: VolumeFile, edition: int, progress: Progress) -> Scan:
    """Nothing in the header tells CT from MRI, but only CT has air far below zero."""
    data, (slope, intercept) = opened.described.data, opened.described.scaling
    stored = data.whole(progress)
    if (
        data.volumes == 1
        and np.mean(stored[..., ::4, ::4] * np.float32(slope) + intercept < AIR_UP_TO_HU) > LEAST_AIR_SHARE
    ):
        return _load(opened, edition, SILENT)
    values = most_weighted(list(np.nan_to_num(stored * np.float32(slope) + np.float32(intercept))))
    b_value = _highest_b_value(opened.file)
    title = diffusion_title(b_value) if b_value else MRI
    return replace(_scan(opened, as_shown(opened.order.apply(values)), ()), mri=title)


def _highest_b_value(file: ScanFile) -> float:
    """From the table that converters write beside a diffusion scan; 0 if there is none."""
    with suppress(FileError), file.companion(file.path.name.lower().partition(".nii")[0] + ".bval").open() as stream:
        return round(max(map(float, stream.read(2**20).split())), -1)
    return 0


def _scan(opened: VolumeFile, voxels: np.ndarray, notes: tuple[str, ...]) -> Scan:
    marks, doubt = marks_in(opened.header), opened.described.doubt
    if doubt:
        notes = (f"The file leaves left and right unknown, so no side is given: {doubt}.", *notes)
    volume = Volume(
        voxels,
        opened.geometry,
        sided=not doubt,
        contrast=CONTRAST in marks,
        bone_kernel=BONE_KERNEL in marks,
        synthetic=SYNTHETIC in marks,
        notes=notes + opened.described.notes,
        processing=tuple(mark for mark in PROCESSING_MARKS if mark in marks),
    )
    files = on_disk([opened.file, opened.described.data.file])
    return Scan(volume, order=opened.order, nifti_header=opened.header, files=files)
