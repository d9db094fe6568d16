"""The patient and study that an exported DICOM object belongs to, in values that are valid whatever the source held."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from pydicom.dataset import Dataset
from pydicom.uid import generate_uid

from medclust_gui.formats.ct.dicom.tags import is_uid, text, words
from medclust_gui.formats.ct.scan import Scan

UTF_8 = "ISO_IR 192"


def study_tags(scan: Scan, seed: str, keep_identity: bool) -> Dataset:
    """Tags that the source lacks stay empty, as type 2 allows. UIDs that it lacks are made from `seed`."""
    source = scan.frames[0].image.header if scan.frames else Dataset()
    identity = scan.volume.identity
    clock = text(source, "StudyTime").replace(":", "")
    personal = {
        "PatientName": person_name(words(source, "PatientName") or identity.name),
        "PatientID": fitted(identity.patient_id, 64),
        "PatientBirthDate": _date(identity.birth_date),
        "PatientSex": identity.sex if identity.sex in ("M", "F", "O") else "",
        "StudyDate": _date(identity.study_date),
        "StudyTime": clock if re.fullmatch(r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?", clock) else "",
        "StudyID": fitted(words(source, "StudyID"), 16),
        "AccessionNumber": fitted(identity.accession, 16),
        "ReferringPhysicianName": person_name(words(source, "ReferringPhysicianName")),
    }
    study = data_set(personal if keep_identity else dict.fromkeys(personal, ""))
    if keep_identity and (issuer := fitted(words(source, "IssuerOfPatientID"), 64)):
        study.IssuerOfPatientID = issuer  # an archive needs it to file the object under the right patient
    for keyword in ("StudyInstanceUID", "FrameOfReferenceUID"):
        given = text(source, keyword)
        setattr(study, keyword, given if is_uid(given) else generate_uid(entropy_srcs=[seed, keyword]))
    return study


def data_set(tags: Mapping[str, object]) -> Dataset:
    built = Dataset()
    for keyword, value in tags.items():
        setattr(built, keyword, value)
    return built


def fitted(value: str, limit: int) -> str:
    """Free text as one value of at most `limit` bytes: a backslash would split it, and control codes are illegal."""
    legal = "".join(" " if unicodedata.category(c).startswith("C") else c for c in value.replace("\\", "/"))
    return " ".join(legal.split()).encode()[:limit].decode(errors="ignore").strip()


def person_name(value: str) -> str:
    """At most three spellings of five parts each (PS3.5 6.2.1)."""
    return "=".join("^".join(spelling.split("^")[:5]) for spelling in fitted(value, 64).split("=")[:3])


def _date(written: str) -> str:
    with suppress(ValueError):
        day = date.fromisoformat(written.replace(".", "-"))
        return f"{day:%Y%m%d}" if 1000 <= day.year < 3000 else ""
    return ""
