"""Splits a folder of many patients into one case each, for a batch."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.formats.ct.files import Format, ScanFile, blamed_on, walk
from medclust_gui.formats.scans import list_series, sort_by_format
from medclust_gui.jobs.errors import FileError

SAMPLED_HEADERS = 5  # in each folder; reading a case checks them all, so a missed patient is refused, never mixed in


@dataclass(frozen=True)
class Case:
    """The arguments of `read_scan`."""

    path: Path
    series: str | None = None  # set when `path` holds other patients too


def find_cases(folder: Path) -> list[Case]:
    """One case for each patient's DICOM, NIfTI and zip. A file, or a folder with one case or none, is its own case."""
    if not folder.is_dir():
        return [Case(folder)]
    homes: dict[str, list[Path]] = defaultdict(list)  # the folders that hold each patient's DICOM
    single_files: list[ScanFile] = []
    picture_folders: list[Path] = []
    discs: list[Path] = []
    for home, files in walk(folder):
        found = sort_by_format(files)
        for patient in (patients := _patients(found[Format.DICOM])):
            homes[patient].append(home)
        # A conversion beside its DICOM, or the viewer on a CD, is not another case.
        discs += [home] * any(file.path.name.upper() == "DICOMDIR" for file in files)
        if not (patients or any(map(home.is_relative_to, discs))):
            single_files += [file for file in found[Format.NIFTI] if not _is_result(file)] + found[Format.ZIP]
        picture_folders += [home] * bool(found[Format.PICTURE])
    roots = _own_roots(folder, homes)
    cases = [Case(root) for root in roots.values() if root]
    for shared in sorted({_common(homes[patient]) for patient, root in roots.items() if not root}):
        cases += _split(shared, {patient for patient, root in roots.items() if not root})
    cases += [Case(file.path) for file in single_files]
    cases = list({(case.series or case.path): case for case in cases}.values()) or list(map(Case, picture_folders))
    return cases if len(cases) > 1 else [Case(folder)]


def _patients(files: list[ScanFile]) -> list[str]:
    """A folder of nothing but damaged files counts as a patient, so that the batch reports it."""
    if not files:
        return []
    from medclust_gui.formats.ct.dicom.header import read_image
    from medclust_gui.formats.ct.dicom.series import patient_key

    def owners(sample: list[ScanFile]) -> dict[str, None]:
        found: dict[str, None] = {}
        damaged = {}
        for file in sample:
            try:
                with blamed_on(file.path):
                    if (image := read_image(file)) and not image.is_segmentation:
                        found[patient_key(image.header)] = None
            except FileError:
                damaged = {str(file.path.parent): None}
        return found or damaged

    sampled = owners([*files[:: len(files) // SAMPLED_HEADERS + 1], files[-1]])
    return list(sampled if len(sampled) == 1 else owners(files))


def _is_result(file: ScanFile) -> bool:
    """A label map or an earlier export, which a resumed batch must not take for new patients."""
    from medclust_gui.formats.ct.nifti import open_nifti
    from medclust_gui.formats.ct.nifti_export import marks_in

    with suppress(FileError):
        nifti = open_nifti(file)
        return nifti.is_label_map or bool(marks_in(nifti.header))
    return False


def _common(folders: list[Path]) -> Path:
    return next(above for above in (folders[0], *folders[0].parents) if all(f.is_relative_to(above) for f in folders))


def _own_roots(top: Path, homes: dict[str, list[Path]]) -> dict[str, Path | None]:
    """For each patient, the highest folder with all of them and no one else: the one that bears their name."""
    residents = Counter(above for own in homes.values() for above in {a for h in own for a in (h, *h.parents)})
    roots = {}
    for patient, folders in homes.items():
        common = _common(folders)
        own = [above for above in (common, *common.parents) if residents[above] == 1 and above.is_relative_to(top)]
        roots[patient] = ([above for above in own if above != top] or own)[-1] if own else None
    return roots


def _split(folder: Path, patients: set[str]) -> list[Case]:
    """The likeliest series of each of these patients."""
    try:
        listed = list_series(folder)
    except FileError:
        return [Case(folder)]
    best = {series.patient_key: series.key for series in reversed(listed) if series.patient_key in patients}
    return [Case(folder, key) for key in sorted(best.values())]
