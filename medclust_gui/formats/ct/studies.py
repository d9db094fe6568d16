"""Tells which DICOM studies a set of files holds, parsing as few headers as it safely can."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from medclust_gui.formats.ct.dicom.header import read_image
from medclust_gui.formats.ct.dicom.identity import identity_of, patient_key, study_key
from medclust_gui.formats.ct.dicom.series import list_dicom_series
from medclust_gui.formats.ct.dicom.tags import text
from medclust_gui.formats.ct.files import ScanFile, blamed_on
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT

SAMPLED_HEADERS = 5
HEAD_BYTES = 2**14  # the tags that name the patient and the study come early; a longer header is simply parsed


@dataclass(frozen=True)
class DicomStudy:
    key: str  # the `study_key` of its series
    patient_key: str = field(compare=False)
    patient_id: str = field(default="", compare=False, repr=False)
    name: str = field(default="", compare=False, repr=False)
    date: str = field(default="", compare=False, repr=False)  # as 2024-01-31
    time: str = field(default="", compare=False, repr=False)  # as 0930
    is_ct: bool = field(default=True, compare=False)
    marks: tuple[bytes, ...] = field(default=(), compare=False, repr=False)  # bytes that each of its files holds


def studies_in(files: list[ScanFile]) -> dict[DicomStudy, list[ScanFile]]:
    """The DICOM files of one folder, by study. Nothing but damaged files make a study too, so that it is reported."""
    sample = [*files[:: len(files) // SAMPLED_HEADERS + 1], files[-1]]
    sampled = _parsed(sample)
    if len(sampled) == 1 and (study := next(iter(sampled))).marks:
        strangers = [file for file in files if not _bears(file, study.marks)]
        if not any(other.marks and other != study for other in _parsed(strangers)):
            return {study: files}
    found = _parsed(files)
    return _as_the_reader_joins(found, files) if len(found) > 1 else found


def _as_the_reader_joins(
    found: dict[DicomStudy, list[ScanFile]], files: list[ScanFile]
) -> dict[DicomStudy, list[ScanFile]]:
    """Some anonymisers give every slice a study of its own."""
    listed = {each.study_key: each for each in list_dicom_series(files[0].path.parent, files, SILENT, None)}
    joined = {study: own for study, own in found.items() if study.key in listed}
    if strays := [study for study in found if study not in joined]:
        for key in listed.keys() - {study.key for study in joined}:
            joined[replace(strays[0], key=key, patient_key=listed[key].patient_key)] = []
    return {study: own + [file for stray in strays for file in found[stray]] for study, own in joined.items()}


def study_of(file: ScanFile) -> DicomStudy | None:
    """None for a file that is no scan, such as a CD's index or a segmentation."""
    with blamed_on(file.path):
        image = read_image(file)
        if image is None or image.is_segmentation:
            return None
        header = image.header
        who = identity_of(header)
        written = (text(header, keyword) for keyword in ("StudyInstanceUID", "StudyDate", "PatientID"))
        return DicomStudy(
            study_key(header),
            patient_key(header),
            who.patient_id,
            who.name,
            who.study_date,
            text(header, "StudyTime").replace(":", "")[:4],
            text(header, "Modality") == "CT",
            tuple(value.encode("latin-1", "replace") for value in written if value),
        )


def _parsed(files: list[ScanFile]) -> dict[DicomStudy, list[ScanFile]]:
    found, damaged = defaultdict(list), []
    for file in files:
        try:
            if study := study_of(file):
                found[study].append(file)
        except FileError:
            damaged.append(file)
    if damaged and not found:
        where = str(damaged[0].path.parent)
        return {DicomStudy(where, where): damaged}
    return {study: [*own, *damaged] for study, own in found.items()}


def _bears(file: ScanFile, marks: tuple[bytes, ...]) -> bool:
    try:
        with file.open() as stream:
            head = stream.read(HEAD_BYTES)
    except FileError:
        return False
    # One UID may be the beginning of another.
    return all(re.search(re.escape(mark) + rb"(?![0-9.])", head) for mark in marks)
