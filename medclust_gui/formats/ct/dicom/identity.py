"""Whose scan a DICOM header says it is."""

import re

from pydicom.dataset import Dataset

from medclust_gui.ct.volume import Identity
from medclust_gui.formats.ct.dicom.tags import text, words
from medclust_gui.formats.ct.scan import is_placeholder, make_key


def patient_key(header: Dataset) -> str:
    """Anonymisers give everyone the same placeholder, and then only the study tells patients apart."""
    who = [words(header, "PatientID"), words(header, "PatientName").strip("^ ").upper()]
    nameless = all(map(is_placeholder, who))
    return make_key(*who, text(header, "PatientBirthDate"), text(header, "StudyInstanceUID") if nameless else "")


def study_key(header: Dataset) -> str:
    return make_key(patient_key(header), text(header, "StudyInstanceUID"), text(header, "StudyDate"))


def identity_of(header: Dataset) -> Identity:
    # A name may be given in letters, ideographs and syllables, or in only one of them (PS3.5 6.2.1.2).
    spellings = (" ".join(group.replace("^", " ").split()) for group in words(header, "PatientName").split("="))
    return Identity(
        name=next(filter(None, spellings), ""),
        patient_id=words(header, "PatientID"),
        birth_date=_date(text(header, "PatientBirthDate")),
        sex=text(header, "PatientSex"),
        study_date=_date(text(header, "StudyDate")),
        accession=words(header, "AccessionNumber"),
        series=words(header, "SeriesDescription"),
    )


def _date(written: str) -> str:
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", written)
