"""The patient and study that an exported DICOM object belongs to, in values that are valid whatever the source held."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from math import inf

from pydicom.charset import python_encoding
from pydicom.dataset import Dataset
from pydicom.uid import generate_uid
from pydicom.valuerep import CUSTOMIZABLE_CHARSET_VR

from medclust_gui.formats.ct import MAKER
from medclust_gui.formats.ct.dicom.header import Frame, Image
from medclust_gui.formats.ct.dicom.tags import is_uid, text, words
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import scan_digest

UTF_8 = "ISO_IR 192"
_MAX_BYTES = {"PN": 64, "LO": 64, "SH": 16}
_UIDS = ("StudyInstanceUID", "FrameOfReferenceUID", "SeriesInstanceUID", "SOPInstanceUID")


def is_referable(scan: Scan, keep_identity: bool) -> bool:
    """Anonymisers may drop UIDs, repeat them or scatter a series."""
    frames = scan.frames
    images = {frame.image for frame in frames}
    studies = {text(image.header, "StudyInstanceUID") for image in images}
    uids = [*studies, *(uid for image in images for uid in (image.uid, image.series_uid, image.kind))]
    scattered = len(frames) > 1 and len({image.series_uid for image in images}) == len(frames)
    distinct = len({image.uid for image in images}) == len(images)
    is_sound = len(studies) == 1 and distinct and not scattered and all(map(is_uid, uids))
    return is_sound and _may_quote_uids(scan, keep_identity)


def _may_quote_uids(scan: Scan, keep_identity: bool) -> bool:
    """Many scanners build the date, and some the patient's number, into their UIDs."""
    if keep_identity or not scan.frames:
        return True
    who = scan.volume.identity
    dates = [re.sub(r"\D", "", date)[2:] for date in (who.study_date, who.birth_date)]  # some leave out the century
    numbers = [
        digits for digits in (*dates, *re.findall(r"\d+", f"{who.patient_id} {who.accession}")) if len(digits) >= 6
    ]
    uids = " ".join(
        text(frame.image.header, keyword) for frame in (scan.frames[0], scan.frames[-1]) for keyword in _UIDS
    )
    return not any(digits in uids for digits in numbers)


def uid_seed(scan: Scan, keep_identity: bool) -> str:
    """The same for every object exported from one scan, so that they share any study that has to be made up."""
    return (
        scan.frames[0].image.series_uid if is_referable(scan, keep_identity) else f"{scan_digest(scan)} {keep_identity}"
    )


def instance_references(images: Iterable[Image]) -> list[Dataset]:
    return [
        data_set({"ReferencedSOPClassUID": image.kind, "ReferencedSOPInstanceUID": image.uid})
        for image in dict.fromkeys(images)
    ]


def series_references(frames: Sequence[Frame]) -> list[Dataset]:
    references = []
    for uid in dict.fromkeys(frame.image.series_uid for frame in frames):
        instances = instance_references(frame.image for frame in frames if frame.image.series_uid == uid)
        references.append(data_set({"SeriesInstanceUID": uid, "ReferencedInstanceSequence": instances}))
    return references


def review_title(reviewer: str, marks: Sequence[str]) -> str:
    """What an archive shows in its list of series."""
    return fitted(", ".join([f"{MAKER} {'SIGNED' if reviewer else 'DRAFT'}", *marks]), 64)


def study_tags(scan: Scan, seed: str, keep_identity: bool) -> Dataset:
    """Tags that the source lacks stay empty, as type 2 allows. UIDs that it lacks are made from `seed`."""
    source = scan.frames[0].image.header if scan.frames else Dataset()
    identity = scan.volume.identity
    clock = text(source, "StudyTime").replace(":", "")
    personal = {
        "PatientName": person_name(words(source, "PatientName") or identity.name),
        "PatientID": _legal(identity.patient_id)[:64],
        "PatientBirthDate": _date(identity.birth_date),
        "PatientSex": identity.sex if identity.sex in ("M", "F", "O") else "",
        "StudyDate": _date(identity.study_date),
        "StudyTime": clock if re.fullmatch(r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?", clock) else "",
        "StudyID": _legal(words(source, "StudyID"))[:16],
        "AccessionNumber": _legal(identity.accession)[:16],
        "ReferringPhysicianName": person_name(words(source, "ReferringPhysicianName")),
    }
    study = data_set(personal if keep_identity else dict.fromkeys(personal, ""))
    if keep_identity and (issuer := _legal(words(source, "IssuerOfPatientID"))[:64]):
        study.IssuerOfPatientID = issuer  # an archive needs it to file the object under the right patient
    for keyword in _UIDS[:2]:
        given = text(source, keyword) if _may_quote_uids(scan, keep_identity) else ""
        setattr(study, keyword, given if is_uid(given) else generate_uid(entropy_srcs=[seed, keyword]))
    return study


def keep_names_short(export: Dataset, scan: Scan) -> None:
    """Archives that count bytes reject a name that UTF-8 has swollen. The source's own character set may avoid that."""
    own = text(scan.frames[0].image.header, "SpecificCharacterSet") if scan.frames else ""
    texts = [(element.VR, str(element.value)) for element in export.iterall() if element.VR in CUSTOMIZABLE_CHARSET_VR]
    if own and own in python_encoding and any(len(value.encode()) > _MAX_BYTES.get(vr, inf) for vr, value in texts):
        with suppress(UnicodeEncodeError):
            "".join(value for _, value in texts).encode(python_encoding[own])
            export.SpecificCharacterSet = own


def data_set(tags: Mapping[str, object]) -> Dataset:
    built = Dataset()
    for keyword, value in tags.items():
        setattr(built, keyword, value)
    return built


def fitted(value: str, limit: int) -> str:
    """Our own text as one value of at most `limit` bytes. The standard counts characters, but some readers do not."""
    return _legal(value).encode()[:limit].decode(errors="ignore").strip()


def person_name(value: str) -> str:
    """At most three spellings, each of five parts and 64 characters (PS3.5 6.2.1)."""
    return "=".join("^".join(spelling.split("^")[:5])[:64] for spelling in _legal(value).split("=")[:3])


def _legal(value: str) -> str:
    """A backslash would split a value, and control codes are not allowed."""
    legal = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in value.replace("\\", "/"))
    return re.sub(" +", " ", legal).strip()


def _date(written: str) -> str:
    with suppress(ValueError):
        day = date.fromisoformat(written.replace(".", "-"))
        return f"{day:%Y%m%d}" if 1000 <= day.year < 3000 else ""
    return ""
