"""Splits a folder or zip into cases, for a batch: each DICOM study, each volume file and each stack of pictures."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from medclust_gui.formats.ct.files import VOLUME_FORMATS, Format, ScanFile, walk, zip_members
from medclust_gui.formats.ct.scan import Series
from medclust_gui.formats.scans import list_series
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import holds_a_result
from medclust_gui.jobs.progress import SILENT, Progress

if TYPE_CHECKING:
    from medclust_gui.formats.ct.studies import DicomStudy

PACKED = "it lies in a zip beside other scans. Unpack the zip to have it analysed."


@dataclass(frozen=True)
class Case:
    """`path` and `series` are the arguments of `read_scan`."""

    path: Path
    series: str | None = None  # set when `path` holds other cases too
    name: str = field(default="", compare=False)  # where that of `path` would not tell it from the others
    files: tuple[Path, ...] = field(default=(), compare=False)  # its own, where `path` holds others too
    problem: str = field(default="", compare=False)  # why `read_scan` cannot reach it


@dataclass
class _Contents:
    studies: "dict[DicomStudy, list[Path]]" = field(default_factory=lambda: defaultdict(list))
    volumes: list[Path] = field(default_factory=list)
    zips: list[Path] = field(default_factory=list)
    pictures: dict[Path, list[Path]] = field(default_factory=dict)  # by folder

    @property
    def homes(self) -> list[set[Path]]:
        """For each scan, the folders that hold it."""
        studies = [{path.parent for path in paths} for paths in self.studies.values()]
        return [*studies, *({path.parent} for path in (*self.volumes, *self.zips)), *({f} for f in self.pictures)]


def find_cases(path: Path, progress: Progress = SILENT) -> list[Case]:
    """Never empty: a file, or a folder with one case or none, is its own case."""
    if not path.is_dir():
        return _in_zip(path) if _format(ScanFile(path)) is Format.ZIP else [Case(path)]
    folders, locked = [], []
    for home, files in walk(path):
        progress(0, "Looking for scans")
        folders.append((home, files))
        locked += _locked_in(home)
    results = {home for home, _ in folders[1:] if holds_a_result(home)}
    found = _survey([entry for entry in folders if results.isdisjoint((entry[0], *entry[0].parents))], progress)
    dicom_homes = {file.parent for files in found.studies.values() for file in files} - {path}
    cases = [
        *_study_cases(path, found.studies),
        *(Case(file, name=_beside_dicom(file) if file.parent in dicom_homes else "") for file in found.volumes),
        *(case for file in found.zips for case in _in_zip(file)),
        *_picture_cases(found, dicom_homes),
        *(Case(folder, problem="this folder cannot be opened.") for folder in locked),
    ]
    if len(cases) == len(found.studies) and _is_one_ct(found.studies):
        return [Case(path)]
    # The reader would prefer a volume among the results to a zip beside them.
    return cases if len(cases) > 1 or (results and found.zips) else [Case(path)]


def _survey(folders: Sequence[tuple[Path, list[ScanFile]]], progress: Progress) -> _Contents:
    found = _Contents()
    discs = {home for home, files in folders if any(file.path.name.upper() == "DICOMDIR" for file in files)}
    for done, (home, files) in enumerate(folders):
        progress(done / len(folders), "Looking for scans")
        by_format = defaultdict(list)
        for file in files:
            by_format[_format(file)].append(file)
        by_format.pop(Format.OTHER, None)
        if dicom := by_format.pop(Format.DICOM, []):
            if len(folders) == 1:  # most likely one case, which is about to be read
                _start_decoders(dicom[-1])
            from medclust_gui.formats.ct.studies import studies_in

            for study, own in studies_in(dicom).items():
                found.studies[study] += [file.path for file in own]
        pictures, zips = by_format.pop(Format.PICTURE, []), by_format.pop(Format.ZIP, [])
        if discs.isdisjoint((home, *home.parents)):  # on a CD these belong to its viewer
            found.zips += [file.path for file in zips]
            if pictures:
                found.pictures[home] = [file.path for file in pictures]
        found.volumes += [file.path for rest in by_format.values() for file in rest if not _is_label_map(file)]
    return found


def _start_decoders(file: ScanFile) -> None:
    """They load their codecs while pydicom loads here."""
    from medclust_gui.formats.ct.dicom.decoder import start_if_needed

    with suppress(FileError):
        start_if_needed(file)


def _format(file: ScanFile) -> Format:
    """A file that cannot be opened may be a slice, so it is reported like a damaged one."""
    try:
        return file.format()
    except FileError:
        return Format.DICOM


def _locked_in(folder: Path) -> list[Path]:
    with os.scandir(folder) as entries:
        folders = [each for each in entries if each.is_dir() and not each.name.startswith((".", "lost+found"))]
    return [Path(each) for each in folders if not os.access(each, os.R_OK | os.X_OK)]


def _is_label_map(file: ScanFile) -> bool:
    if file.format() in VOLUME_FORMATS:
        from medclust_gui.formats.ct.volume_files import open_volume_file

        with suppress(FileError):
            return open_volume_file(file).is_label_map
    return False


def _is_one_ct(studies: "Iterable[DicomStudy]") -> bool:
    """One patient's CT, perhaps with their MRI to compare it with."""
    listed = list(studies)
    return len({study.patient_key for study in listed}) == 1 and sum(study.is_ct for study in listed) == 1


def _beside_dicom(file: Path) -> str:
    return f"{file.parent.name}-{_stem(file)}"


def _stem(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def _study_cases(top: Path, studies: "dict[DicomStudy, list[Path]]") -> Iterator[Case]:
    homes = {study: {file.parent for file in files} for study, files in studies.items()}
    of_patient = defaultdict(list)
    for study in studies:
        of_patient[study.patient_key].append(study)
    patient_homes = [set().union(*(homes[study] for study in own)) for own in of_patient.values()]
    roots = dict(zip(studies, _own_roots(top, list(homes.values())), strict=True))
    listing = cache(_listed)
    for own, folders, patient_root in zip(
        of_patient.values(), patient_homes, _own_roots(top, patient_homes), strict=True
    ):
        whose = _named(patient_root) if patient_root else _joined(_named(_common(folders)), _patient(own[0], studies))
        for study in own:
            root, shared = roots[study], _common(homes[study])
            if root:
                yield Case(root, name=_joined(whose, root.name) if own[1:] else "")
                continue
            name = _joined(whose, _visit(study, own))
            key = _likeliest(listing(shared), study)
            yield Case(shared if key else studies[study][0], key, name, tuple(studies[study]))


def _patient(study: "DicomStudy", studies: "Iterable[DicomStudy]") -> str:
    """A number in the order of the files, since nothing from a header may go into a folder's name."""
    return f"patient{list(dict.fromkeys(each.patient_key for each in studies)).index(study.patient_key) + 1}"


def _visit(study: "DicomStudy", own: "list[DicomStudy]") -> str:
    """Which of a patient's several studies it is, from the earliest."""
    return f"study{sorted(own, key=lambda each: (each.date, each.time)).index(study) + 1}" if own[1:] else ""


def _likeliest(listed: Sequence[Series], study: "DicomStudy") -> str | None:
    return next((series.key for series in listed if series.study_key == study.key), None)


def _listed(path: Path) -> tuple[Series, ...]:
    try:
        return list_series(path)
    except FileError:
        return ()


def _in_zip(path: Path) -> list[Case]:
    folders = defaultdict(list)
    with suppress(FileError):  # reading it says what is wrong
        for member in zip_members(path):
            folders[member.path.parent].append(member)
    found = _survey(list(folders.items()), SILENT)
    if len(found.homes) < 2 or (len(found.homes) == len(found.studies) and _is_one_ct(found.studies)):
        return [Case(path)]
    listed, stem = _listed(path), _stem(path)
    if found.studies:
        cases = []
        for study in found.studies:
            own = [each for each in found.studies if each.patient_key == study.patient_key]
            name = _joined(stem, _patient(study, found.studies), _visit(study, own))
            key = _likeliest(listed, study)
            damaged = Case(found.studies[study][0], name=name, problem="it is damaged or cut short.")
            cases.append(Case(path, key, name) if key else damaged)
        cases = [Case(path)] if len(cases) == 1 else cases
        files = [each for each in listed if each.by_key_only and each.path in found.volumes]
    else:
        cases, files = [] if listed else [Case(path)], list(listed)
    cases += [Case(path, each.key, _joined(stem, _stem(Path(each.path)))) for each in files]
    reached = {Path(each.path) for each in listed}
    others = [*found.volumes, *found.zips, *(files[0] for home, files in found.pictures.items() if home not in reached)]
    return cases + [
        Case(each, name=_joined(stem, _stem(each)), problem=PACKED) for each in others if each not in reached
    ]


def _picture_cases(found: _Contents, dicom_homes: set[Path]) -> Iterator[Case]:
    """Pictures of one size are a stack if their folder holds no other scan. Among other scans each stands alone."""
    residents = _residents(found.homes)
    for folder, files in found.pictures.items():
        if residents[folder] > 1:
            yield from (Case(file, name=_beside_dicom(file) if folder in dicom_homes else "") for file in files)
        elif len(stacks := _listed(folder)) > 1:
            for stack in stacks:
                where = Path(stack.path)
                yield Case(where) if stack.slices == 1 else Case(folder, stack.key, f"{_named(folder)}-{stack.number}")
        else:
            yield Case(folder)


def _residents(homes: list[set[Path]]) -> Counter[Path]:
    """How many of these lie in or below each folder."""
    return Counter(above for own in homes for above in {each for home in own for each in (home, *home.parents)})


def _common(folders: set[Path]) -> Path:
    first = next(iter(folders))
    return next(above for above in (first, *first.parents) if all(each.is_relative_to(above) for each in folders))


def _own_roots(top: Path, homes: list[set[Path]]) -> list[Path | None]:
    """For each, the highest folder with all of it and none of the others: the one that bears its name."""
    residents = _residents(homes)
    roots: list[Path | None] = []
    for common in map(_common, homes):
        own = [above for above in (common, *common.parents) if residents[above] == 1 and above.is_relative_to(top)]
        roots.append(([above for above in own if above != top] or own)[-1] if own else None)
    return roots


def _named(folder: Path) -> str:
    return Path(os.path.normpath(folder.absolute())).name


def _joined(*parts: str) -> str:
    return "-".join(filter(None, parts))
