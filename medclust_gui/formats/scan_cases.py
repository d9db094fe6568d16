"""Splits a folder of many patients into one case each, for a batch."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.formats.scan_files import Format, ScanFile, walk
from medclust_gui.formats.scans import list_series, sort_by_format
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

SAMPLED_HEADERS = 5  # in each folder; reading a case checks them all, so a missed patient is refused, never mixed in


@dataclass(frozen=True)
class Case:
    """The arguments of `read_scan`."""

    path: Path
    series: str | None = None  # set when `path` holds other patients too


def find_cases(folder: Path, progress: Progress = SILENT) -> list[Case]:
    """One case for each patient's DICOM, NIfTI and zip. A file, or a folder with one case or none, is its own case."""
    if not folder.is_dir():
        return [Case(folder)]
    homes: dict[str, list[Path]] = defaultdict(list)  # the folders that hold each patient's DICOM
    single_files, picture_folders = [], []
    for home, files in walk(folder):
        found = sort_by_format(files, progress)
        for patient in _patients(found[Format.DICOM]):
            homes[patient].append(home)
        single_files += [file for file in found[Format.NIFTI] + found[Format.ZIP] if not _is_label_map(file)]
        picture_folders += [home] * bool(found[Format.PICTURE])
    roots = {patient: _own_root(folder, patient, homes) for patient in homes}
    cases = [Case(root) for root in roots.values() if root]
    for shared in sorted({_common(homes[patient]) for patient, root in roots.items() if not root}):
        cases += _split(shared, {patient for patient, root in roots.items() if not root}, progress)
    # What lies within a patient's DICOM folder, such as a CD's viewer or a conversion, is not another case.
    taken = {root for root in roots.values() if root and root != folder} | {h for each in homes.values() for h in each}
    if not (homes and (folder / "DICOMDIR").exists()):
        cases += [Case(file.path) for file in single_files if taken.isdisjoint(file.path.parents)]
    cases = list({(case.series or case.path): case for case in cases}.values()) or list(map(Case, picture_folders))
    return cases if len(cases) > 1 else [Case(folder)]


def _patients(files: list[ScanFile]) -> list[str]:
    """A folder of nothing but damaged files counts as a patient, so that the batch reports it."""
    if not files:
        return []
    from medclust_gui.formats.dicom.header import read_frames
    from medclust_gui.formats.dicom.series import patient_key

    def owners(sample: list[ScanFile]) -> dict[str, None]:
        found, damaged = {}, {}
        for file in sample:
            try:
                with file.open():
                    found |= {patient_key(frame.image.header): None for frame in read_frames(file)[:1]}
            except FileError:
                damaged = {str(file.path.parent): None}
        return found or damaged

    sampled = owners([*files[:: len(files) // SAMPLED_HEADERS + 1], files[-1]])
    return list(sampled if len(sampled) == 1 else owners(files))


def _is_label_map(file: ScanFile) -> bool:
    if file.format() is Format.NIFTI:
        from medclust_gui.formats.nifti import open_nifti

        with suppress(FileError):
            return open_nifti(file).is_label_map
    return False


def _common(folders: list[Path]) -> Path:
    return next(above for above in (folders[0], *folders[0].parents) if all(f.is_relative_to(above) for f in folders))


def _own_root(top: Path, patient: str, homes: dict[str, list[Path]]) -> Path | None:
    """The highest folder with all of this patient and no one else, which is the one that bears their name."""
    others = {above for other in homes if other != patient for home in homes[other] for above in (home, *home.parents)}
    common = _common(homes[patient])
    own = [above for above in (common, *common.parents) if above not in others and above.is_relative_to(top)]
    below_top = [above for above in own if above != top]
    return (below_top or own or [None])[-1]


def _split(folder: Path, patients: set[str], progress: Progress) -> list[Case]:
    """The likeliest series of each of these patients."""
    try:
        listed = list_series(folder, progress)
    except FileError:
        return [Case(folder)]
    best = {series.patient_key: series.key for series in reversed(listed) if series.patient_key in patients}
    return [Case(folder, key) for key in sorted(best.values())]
