"""Lists the series in a set of DICOM files, and reads one into a volume."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset

from medclust_gui.ct.volume import Identity, Volume
from medclust_gui.formats.ct.dicom import protocol
from medclust_gui.formats.ct.dicom.header import Frame, Image, frames_of, read_image, series_uid_so_far
from medclust_gui.formats.ct.dicom.pixels import read_hounsfield
from medclust_gui.formats.ct.dicom.stacks import Stack, split_into_stacks
from medclust_gui.formats.ct.dicom.tags import hint, text, words
from medclust_gui.formats.ct.files import ScanFile, blamed_on, on_disk
from medclust_gui.formats.ct.scan import Scan, Series, make_key, size_problem
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted

SYNTHETIC_MARK = "SYNTHETIC"  # in Image Type, on the series that MedClust writes from a phantom
WHOLE_BRAIN_MM = 100
READING_THICKNESS_MM = 5  # thinner slices are too noisy to tell grey from white matter as well

_MODALITIES = {
    "MR": "an MRI",
    "PT": "a PET scan",
    "NM": "a nuclear medicine scan",
    "US": "an ultrasound scan",
    "CR": "a radiograph",
    "DX": "a radiograph",
    "XA": "an angiogram",
    "SEG": "a segmentation",
}
_NOBODY = re.compile(r"(?:anon\w*|unknown|removed|none|patient|de-?identified|[\W0_x])*", re.IGNORECASE)


def list_dicom_series(path: Path, files: list[ScanFile], progress: Progress, only: ScanFile | None) -> list[Series]:
    """Likeliest first. With `only`, just the series that this file belongs to."""
    grouped: dict[tuple[str, ...], list[Frame]] = defaultdict(list)
    damaged: dict[tuple[Path, str], FileError] = {}  # by folder and series UID
    for done, file in enumerate(files):
        progress(done / len(files), "Reading headers")
        try:
            image = read_image(file)
            # A segmentation beside its scan is neither a series to choose nor, if anonymous, another patient.
            frames = [] if image and image.is_segmentation and file != only else frames_of(image)
        except FileError as error:
            if file == only:
                raise
            damaged.setdefault((file.path.parent, series_uid_so_far(file)), error)
            continue
        if frames:
            grouped[_series_of(frames[0])] += frames
    grouped = _rejoin_scattered(grouped)
    if any(frame.image.file == only for frames in grouped.values() for frame in frames):
        grouped = {key: frames for key, frames in grouped.items() if any(f.image.file == only for f in frames)}
    elif only:
        raise FileError(only.path, "it is DICOM, but holds no image.")
    if damaged and not grouped:
        raise next(iter(damaged.values()))
    ranked = []
    for key, frames in grouped.items():
        stacks = split_into_stacks(frames)
        for part, stack in enumerate(stacks):
            with blamed_on(stack.frames[0].image.file.path):
                series = _describe(path, stack, make_key(*key[:2], part), len(frames))
                rank = _rank(series, stack)
            ranked.append((rank, _with_damage(series, stack, damaged) if damaged else series))
    ranked.sort(key=lambda entry: entry[0])
    keys = Counter(series.key for _, series in ranked)
    return [s if keys[s.key] == 1 else replace(s, key=make_key(s.key, s.patient_key)) for _, s in ranked]


def patient_key(header: Dataset) -> str:
    """Anonymisers give everyone the same placeholder, and then only the study tells patients apart."""
    who = [words(header, "PatientID"), words(header, "PatientName").strip("^ ").upper()]
    nameless = all(len(part) < 40 and _NOBODY.fullmatch(part) for part in who)
    return make_key(*who, text(header, "PatientBirthDate"), text(header, "StudyInstanceUID") if nameless else "")


def study_key(header: Dataset) -> str:
    return make_key(patient_key(header), text(header, "StudyInstanceUID"), text(header, "StudyDate"))


def _series_of(frame: Frame) -> tuple[str, ...]:
    header = frame.image.header
    unnamed = "" if frame.image.series_uid else text(header, "StudyInstanceUID") + text(header, "SeriesNumber")
    return frame.image.series_uid, unnamed, *(text(header, tag) for tag in ("PatientID", "PatientName", "Modality"))


def _rejoin_scattered(grouped: dict[tuple[str, ...], list[Frame]]) -> dict[tuple[str, ...], list[Frame]]:
    """Some anonymisers give every slice a series UID of its own. Study and series number still unite them."""
    joined: dict[tuple[str, ...], list[Frame]] = defaultdict(list)
    for key, frames in grouped.items():
        study, series = (text(frames[0].image.header, keyword) for keyword in ("StudyInstanceUID", "SeriesNumber"))
        joined[("", study + series, *key[2:]) if len(frames) == 1 and study and series else key] += frames
    return joined


def _with_damage(series: Series, stack: Stack, damaged: dict[tuple[Path, str], FileError]) -> Series:
    """A file too damaged to name its series may be a slice of any series beside it."""
    folders, own = {frame.image.file.path.parent for frame in stack.frames}, stack.frames[0].image.series_uid
    for (folder, uid), error in damaged.items():
        if not series.problem and ((uid and uid == own) or (folder in folders and own.startswith(uid))):
            return replace(series, path=error.path, problem=f"{error.cause} Replace or remove this file.")
    return replace(series, notes=(*series.notes, "Damaged DICOM files of another series were left out."))


def _describe(path: Path, stack: Stack, key: str, frames_in_series: int) -> Series:
    header = stack.frames[0].image.header
    identity = _identity(header)
    problem = _kind_problem(stack.frames[0].image) or stack.problem()
    notes = [] if problem else stack.notes()
    if others := frames_in_series - len(stack.frames) - stack.repeats:
        notes.append(f"Left out {counted(others, 'image')} of this series: a scout, another orientation, size or pass.")
    # Contrast may begin part of the way through a series.
    contrast = any(protocol.has_contrast(stack.frames[end].image.header) for end in (0, -1))
    bone_kernel = protocol.has_bone_kernel(header)
    series_number = hint(header, "SeriesNumber", np.nan)
    return Series(
        path=path,
        key=key,
        number=None if np.isnan(series_number) else int(series_number),
        description=identity.series,
        patient=" · ".join(filter(None, [identity.name, identity.patient_id])),
        patient_key=patient_key(header),
        study_key=study_key(header),
        slices=len(stack.frames),
        thickness=stack.frames[len(stack.frames) // 2].thickness or None,
        date=identity.study_date,
        problem=problem,
        contrast=contrast,
        bone_kernel=bone_kernel,
        notes=tuple(notes),
        load=partial(_load, path, stack, identity, contrast, bone_kernel),
        middle_slice=partial(_middle_slice, path, stack, upright=not problem),
    )


def _kind_problem(image: Image) -> str:
    header, kind = image.header, image.kind.name
    modality = text(header, "Modality")
    if modality != "CT" and (modality in _MODALITIES or "CT Image" not in kind):
        return f"it is {_MODALITIES.get(modality, 'another kind of image')}, not a CT scan."
    if not text(header, "PhotometricInterpretation").startswith("MONOCHROME") or header.BitsAllocated < 16:
        return "it is a screen capture or a colour picture, with no Hounsfield units."
    if text(header, "RescaleType").upper().startswith(("MGML", "MG/ML", "Z_EFF", "ED", "PCT", "HU_MOD")):
        return "it is a spectral map, whose values are not Hounsfield units."
    return ""


def _rank(series: Series, stack: Stack) -> tuple:
    first = stack.frames[0]
    if series.problem:
        return (True, text(first.image.header, "Modality") != "CT", -series.slices, series.key)
    length = stack.acquired.extents_mm.sum()
    return (
        False,
        protocol.shows_other_body_part(first.image.header),
        protocol.is_rendering(first.image.header),
        length < WHOLE_BRAIN_MM / 4,
        series.contrast + series.bone_kernel,
        series.bone_kernel,
        not stack.axial,
        -min(length, WHOLE_BRAIN_MM) // 20,
        round(abs(np.log2((series.thickness or length / series.slices) / READING_THICKNESS_MM))),
        not first.image_type.startswith("ORIGINAL"),
        -int(re.sub(r"\D", "", series.date) or 0),
        series.number or 0,
        first.acquisition,
        series.key,
    )


def _identity(header: Dataset) -> Identity:
    return Identity(
        name=" ".join(words(header, "PatientName").split("=")[0].replace("^", " ").split()),
        patient_id=words(header, "PatientID"),
        birth_date=_date(text(header, "PatientBirthDate")),
        sex=text(header, "PatientSex"),
        study_date=_date(text(header, "StudyDate")),
        accession=words(header, "AccessionNumber"),
        series=words(header, "SeriesDescription"),
    )


def _date(written: str) -> str:
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", written)


def _load(path: Path, stack: Stack, identity: Identity, contrast: bool, bone_kernel: bool, progress: Progress) -> Scan:
    voxels = stack.order.allocate(stack.shape, np.int16)
    read_hounsfield(path, stack.frames, stack.order.undo(voxels), progress)
    synthetic = SYNTHETIC_MARK in stack.frames[0].image_type
    volume = Volume(
        voxels, stack.geometry, contrast=contrast, bone_kernel=bone_kernel, synthetic=synthetic, identity=identity
    )
    return Scan(volume, order=stack.order, frames=stack.frames, files=on_disk(f.image.file for f in stack.frames))


def _middle_slice(path: Path, stack: Stack, upright: bool) -> np.ndarray:
    shape = (1, *stack.shape[1:])
    if problem := size_problem(shape):
        raise FileError(path, problem)
    plane = np.empty(shape, np.int16)
    read_hounsfield(path, [stack.frames[len(stack.frames) // 2]], plane, SILENT)
    return (stack.order.apply(plane) if upright and stack.axial else plane)[0]
