"""Lists the series in a set of DICOM files, and reads one into a volume."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from medclust_gui.ct.volume import Identity, Volume
from medclust_gui.formats.ct import EDITION, FIRST_EDITION
from medclust_gui.formats.ct.dicom import joining, meaning, protocol
from medclust_gui.formats.ct.dicom.grouping import Damaged, group_frames
from medclust_gui.formats.ct.dicom.header import Frame
from medclust_gui.formats.ct.dicom.identity import identity_of, study_key
from medclust_gui.formats.ct.dicom.listing import series_of
from medclust_gui.formats.ct.dicom.mri import mri_series
from medclust_gui.formats.ct.dicom.pixels import read_hounsfield
from medclust_gui.formats.ct.dicom.stacks import Stack, split_into_stacks
from medclust_gui.formats.ct.dicom.tags import text
from medclust_gui.formats.ct.files import ScanFile, blamed_on, on_disk
from medclust_gui.formats.ct.scan import Scan, Series, make_key
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted

SYNTHETIC_MARK = "SYNTHETIC"  # in Image Type, on the series that MedClust writes from a phantom
WHOLE_BRAIN_MM = 100
MOST_COMPARED = 40  # series of one study, each with each, in the search for parts of a head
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


@dataclass(frozen=True, eq=False)
class _Entry:
    series: Series
    stack: Stack
    rank: tuple  # lowest first
    wanted: bool  # false for a series that was only read in case it continues the one asked for


def list_dicom_series(
    path: Path,
    files: list[ScanFile],
    progress: Progress,
    only: ScanFile | None,
    edition: int = EDITION,
    with_mri: bool = False,
) -> list[Series]:
    """Likeliest first. With `only`, just the series that this file belongs to, and any head that it is part of."""
    grouped, damaged = group_frames(files, progress, only, edition)
    asked = [key for key, frames in grouped.items() if only and any(frame.image.file == only for frame in frames)]
    if only and not asked:
        raise FileError(only.path, "it is DICOM, but holds no image.")
    if damaged and not grouped:
        raise next(iter(damaged.values()))
    entries = []
    for key, frames in grouped.items():
        wanted, header = not only or key in asked, frames[0].image.header
        if not wanted and study_key(header) != study_key(grouped[asked[0]][0].image.header):
            continue
        if with_mri and text(header, "Modality") == "MR":
            for series, stack, rank in mri_series(path, frames, key[:2]):
                entries.append(_Entry(series, stack, (bool(series.problem), True, *rank), wanted))
            continue
        for part, stack in enumerate(split_into_stacks(frames)):
            entries.append(_entry(path, stack, make_key(*key[:2], part), len(frames), wanted))
    if edition > FIRST_EDITION:
        entries = _with_whole_heads(path, entries)
    entries = sorted((entry for entry in entries if entry.wanted), key=lambda entry: entry.rank)
    listed = [_with_damage(entry.series, entry.stack, damaged) if damaged else entry.series for entry in entries]
    keys = Counter(series.key for series in listed)
    return [s if keys[s.key] == 1 else replace(s, key=make_key(s.key, s.patient_key)) for s in listed]


def _entry(path: Path, stack: Stack, key: str, frames_in_series: int, wanted: bool) -> _Entry:
    with blamed_on(stack.frames[0].image.file.path):
        series = _describe(path, stack, key, frames_in_series)
        return _Entry(series, stack, _rank(series, stack), wanted)


def _with_whole_heads(path: Path, entries: list[_Entry]) -> list[_Entry]:
    """Each head that is stored in parts is listed as a whole, ahead of its parts."""
    studies = defaultdict(list)
    for entry in entries:
        header = entry.stack.frames[0].image.header
        is_usable = not (entry.series.problem or entry.series.mri or protocol.shows_other_body_part(header))
        if is_usable and entry.stack.axial and entry.series.slices > 1:
            studies[entry.series.study_key].append(entry)
    wholes, noted = [], {}
    for found_in_study in studies.values():
        near = sorted(found_in_study, key=lambda entry: entry.rank)[:MOST_COMPARED]
        kinds = [(each.series.marks, text(each.stack.frames[0].image.header, "FrameOfReferenceUID")) for each in near]
        found = joining.chains([entry.stack for entry in near], kinds)
        wholes += [_whole(path, [near[index] for index in members], stack) for members, stack in found]
        joined = {index for members, _ in found for index in members}
        for index, entry in enumerate(near):
            rest = (other for other in near if other is not entry and other.series.marks == entry.series.marks)
            if other := next((each for each in rest if joining.adjoins(entry.stack, each.stack)), None):
                cause = "" if index in joined else ", but lies on another grid and cannot be joined to it"
                note = f"Another series continues this head{cause}: {other.series.summary}."
                noted[entry] = replace(entry, series=replace(entry.series, notes=(*entry.series.notes, note)))
    return wholes + [noted.get(entry, entry) for entry in entries]


def _whole(path: Path, parts: list[_Entry], stack: Stack) -> _Entry:
    keys = tuple(part.series.key for part in parts)
    entry = _entry(path, stack, make_key(*keys), len(stack.frames) + stack.repeats, any(p.wanted for p in parts))
    names = " + ".join(part.series.name for part in parts)
    notes = (f"The head was stored as {len(parts)} adjoining series, which were joined.", *entry.series.notes)
    series = replace(entry.series, number=None, parts=keys, part_names=names, notes=notes)
    return replace(entry, series=series, rank=min(entry.rank, *(part.rank for part in parts)))


def _with_damage(series: Series, stack: Stack, damaged: Damaged) -> Series:
    """A file too damaged to name its series may be a slice of any series beside it."""
    folders = {frame.image.file.path.parent for frame in stack.frames}
    own = {frame.image.series_uid for frame in stack.frames}
    for (folder, uid), error in damaged.items():
        if not series.problem and ((uid and uid in own) or (folder in folders and any(u.startswith(uid) for u in own))):
            return replace(series, path=error.path, problem=f"{error.cause} Replace or remove this file.")
    return replace(series, notes=(*series.notes, "Damaged DICOM files of another series were left out."))


def _describe(path: Path, stack: Stack, key: str, frames_in_series: int) -> Series:
    first, middle = stack.frames[0], stack.frames[len(stack.frames) // 2]
    header = first.image.header
    problem = _kind_problem(first) or stack.problem()
    processing = {} if problem else meaning.processing_of(stack.frames)
    notes = [] if problem else [*stack.notes(), *processing.values()]
    if others := frames_in_series - len(stack.frames) - stack.repeats:
        notes.append(f"Left out {counted(others, 'image')} of this series: a scout, another orientation, size or pass.")
    # Contrast may begin part of the way through a series.
    contrast = protocol.has_contrast(header) or any(
        protocol.records_an_agent(frame.image.header, frame.index) for frame in stack.frames
    )
    bone_kernel = any(protocol.has_bone_kernel(frame.image.header, frame.index) for frame in {first, middle})
    load = partial(_load, path, stack, identity_of(header), contrast, bone_kernel, tuple(processing))
    series = series_of(path, stack, key, problem, load)
    return replace(series, contrast=contrast, bone_kernel=bone_kernel, processing=tuple(processing), notes=tuple(notes))


def _kind_problem(frame: Frame) -> str:
    header, kind = frame.image.header, frame.image.kind.name
    modality = text(header, "Modality")
    if modality != "CT" and (modality in _MODALITIES or "CT Image" not in kind):
        return f"it is {_MODALITIES.get(modality, 'another kind of image')}, not a CT scan."
    if not text(header, "PhotometricInterpretation").startswith("MONOCHROME") or header.BitsAllocated < 16:
        return "it is a screen capture or a colour picture, with no Hounsfield units."
    return meaning.units_problem(frame) if frame.image.edition > FIRST_EDITION else ""


def _rank(series: Series, stack: Stack) -> tuple:
    first = stack.frames[0]
    if series.problem:
        return (True, False, text(first.image.header, "Modality") != "CT", -series.slices, series.key)
    length = stack.acquired.extents_mm.sum()
    return (
        False,
        False,  # CT comes before MRI
        protocol.shows_other_body_part(first.image.header),
        protocol.is_rendering(first.image.header),
        length < WHOLE_BRAIN_MM / 4,
        series.contrast + series.bone_kernel,
        series.bone_kernel,
        not stack.axial,
        -min(length, WHOLE_BRAIN_MM) // 20,
        len(series.processing),
        round(abs(np.log2((series.thickness or length / series.slices) / READING_THICKNESS_MM))),
        not first.image_type.startswith("ORIGINAL"),
        -int(re.sub(r"\D", "", series.date) or 0),
        series.number or 0,
        first.acquisition,
        series.key,
    )


def _load(
    path: Path,
    stack: Stack,
    identity: Identity,
    contrast: bool,
    bone_kernel: bool,
    processing: tuple[str, ...],
    progress: Progress,
) -> Scan:
    voxels = stack.order.allocate(stack.shape, np.int16)
    notes = read_hounsfield(path, stack.frames, stack.order.undo(voxels), progress)
    volume = Volume(
        voxels,
        stack.geometry,
        contrast=contrast,
        bone_kernel=bone_kernel,
        synthetic=SYNTHETIC_MARK in stack.frames[0].image_type,
        identity=identity,
        notes=notes,
        processing=processing,
    )
    return Scan(volume, order=stack.order, frames=stack.frames, files=on_disk(f.image.file for f in stack.frames))
