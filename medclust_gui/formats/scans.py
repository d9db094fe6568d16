"""Opens a head CT from whatever the user points at: a folder, CD, zip, DICOM file, volume file or picture."""

from collections import Counter, defaultdict
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from medclust_gui.formats.ct import EDITION, FIRST_EDITION
from medclust_gui.formats.ct.files import (
    NIFTI_SUFFIXES,
    VOLUME_FORMATS,
    Format,
    ScanFile,
    folder_entries,
    walk,
    zip_members,
)
from medclust_gui.formats.ct.scan import Scan, Series
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted

MAX_LISTED = 8  # series spelled out in one message


def read_scan(path: Path | str, series: str | None = None, progress: Progress = SILENT) -> Scan:
    """The series with this number or key, or else the likeliest plain axial head series."""
    listed = list_series(path, progress.part(0, 0.3))
    return choose_series(path, listed, series).read(progress.part(0.3, 1))


def list_series(
    path: Path | str, progress: Progress = SILENT, edition: int = EDITION, with_mri: bool = False
) -> tuple[Series, ...]:
    """Every series under `path`, likeliest first. Never empty: a path with no image is an error.

    `edition` is that of the readers. `with_mri` is for a scan that is only shown.
    """
    path = Path(path)
    if path.name.upper() == "DICOMDIR" and path.is_file():
        path = path.parent  # the index of a CD is often stale, so the files themselves are read
    file, only = ScanFile(path), None
    if path.is_dir():
        files = [file for _, found in walk(path) for file in found]
    elif file.format() is Format.DICOM:
        files, only = folder_entries(path.parent)[0], file
        files = files if file in files else [*files, file]
    else:
        files = [file.header()]
    listed = _list_files(path, files, progress, only, edition, with_mri)
    if not listed:
        raise FileError(path, "it holds no DICOM image, NIfTI, NRRD or MetaImage file, or PNG, JPEG or TIFF picture.")
    own = Counter(series.patient_key for series in listed)  # a case tells nothing of other patients
    return tuple(
        replace(series, notes=(f"Read {series.summary}, one of {own[series.patient_key]} found.", *series.notes))
        if own[series.patient_key] > 1
        else series
        for series in listed
    )


def choose_series(path: Path | str, listed: tuple[Series, ...], wanted: str | None = None) -> Series:
    """The first of `listed` that answers to `wanted`. It never chooses between patients."""
    if wanted is None:
        matches = [series for series in listed if not series.by_key_only]
    else:
        matches = [series for series in listed if str(wanted).strip() in (series.key, str(series.number))]
    if not matches:
        raise FileError(path, f"it has no series {wanted}. It holds {_spell_out(listed)}.")
    patients = {series.patient_key for series in matches}
    if len(patients) > 1 and not all(series.problem for series in matches):
        raise FileError(
            path,
            f"it holds scans of {len(patients)} patients, or scans that do not say whose they are. "
            f"Open one by itself, or choose with --series and a key: {_spell_out(tuple(matches))}.",
        )
    return matches[0]


def scan_digest(scan: Scan) -> str:
    """SHA-256 of the voxels and their places: the same for the same scan, however it is stored."""
    voxels, geometry = scan.volume.voxels, scan.volume.geometry
    places = [np.array(voxels.shape), geometry.origins, geometry.row_step, geometry.column_step, geometry.extents_mm]
    # Whole tenths of a micrometre, offset so that no decimal in a header lies on a rounding edge.
    digest = sha256(np.floor(np.concatenate(places, axis=None) * 1e4 + 0.4321).astype("<i8").tobytes())
    for part in thread_map(lambda plane: sha256(np.ascontiguousarray(plane, "<i2").data).digest(), list(voxels)):
        digest.update(part)
    return digest.hexdigest()


def sort_by_format(files: list[ScanFile], progress: Progress = SILENT) -> dict[Format, list[ScanFile]]:
    found = defaultdict(list)
    for file in files:
        progress(0, "Looking for images")
        found[file.format()].append(file)
    return found


def _list_files(
    path: Path, files: list[ScanFile], progress: Progress, only: ScanFile | None, edition: int, with_mri: bool
) -> list[Series]:
    """The best format present wins, so the icons of a CD's viewer or an earlier export do not count as scans."""
    found = sort_by_format(files, progress)
    volumes = [file for kind in VOLUME_FORMATS for file in found[kind]]
    if found[Format.DICOM]:
        from medclust_gui.formats.ct.dicom.decoder import start_if_needed

        start_if_needed(found[Format.DICOM][-1])  # before pydicom, which is slow to load
        from medclust_gui.formats.ct.dicom.series import list_dicom_series

        listed = list_dicom_series(path, found[Format.DICOM], progress, only, edition, with_mri)
        like_slices = {(f.path.parent, f.path.suffix) for f in found[Format.DICOM] if f.path.name != "DICOMDIR"}
        if misnamed := sum((file.path.parent, file.path.suffix) in like_slices for file in found[Format.OTHER]):
            note = f"Left out {counted(misnamed, 'file')} named like a slice but not DICOM. A slice may be missing."
            listed = [replace(series, notes=(*series.notes, note)) for series in listed]
        if listed:
            return listed + _packed_beside(path, volumes, edition, with_mri)
    if edition == FIRST_EDITION:
        volumes = [file for file in volumes if file.path.name.lower().endswith(NIFTI_SUFFIXES)]
    if volumes:
        from medclust_gui.formats.ct.volume_series import volume_series

        return volume_series(path, volumes, edition, with_mri)
    if zips := [file for file in found[Format.ZIP] if file.archive is None]:
        members = [member for file in zips for member in zip_members(file.path)]
        return _list_files(path, members, progress, None, edition, with_mri)
    if found[Format.PICTURE]:
        from medclust_gui.formats.ct.picture import picture_series

        return picture_series(found[Format.PICTURE])
    if found[Format.ZIP]:
        raise FileError(path, "it holds a zip inside a zip. Unpack the outer one first.")
    return []


def _packed_beside(path: Path, volumes: list[ScanFile], edition: int, with_mri: bool) -> list[Series]:
    """A volume file beside DICOM is opened by its own path, which in a zip it lacks."""
    if edition == FIRST_EDITION or not any(file.archive for file in volumes):
        return []
    from medclust_gui.formats.ct.volume_series import volume_series

    return [replace(each, number=None, by_key_only=True) for each in volume_series(path, volumes, edition, with_mri)]


def _spell_out(listed: tuple[Series, ...]) -> str:
    spelled = [f"{series.key} = {series.summary}" for series in listed[:MAX_LISTED]]
    return "; ".join(spelled) + ("; and more" if len(listed) > MAX_LISTED else "")
