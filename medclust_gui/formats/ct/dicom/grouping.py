"""Reads the headers of DICOM files, and groups their frames by series."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM
from medclust_gui.formats.ct import FIRST_EDITION
from medclust_gui.formats.ct.dicom.header import Frame, frames_of, read_image, series_uid_so_far
from medclust_gui.formats.ct.dicom.stacks import split_into_stacks
from medclust_gui.formats.ct.dicom.tags import text
from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import Progress

FEWEST_SCATTERED = 4  # fewer lone slices can fall in line by chance
LONGEST_STEP_MM = 12
LEAST_EVEN_SHARE = 0.5  # of steps that equal the one before

Groups = dict[tuple[str, ...], list[Frame]]
Damaged = dict[tuple[Path, str], FileError]  # by folder and series UID


def group_frames(
    files: list[ScanFile], progress: Progress, only: ScanFile | None, edition: int
) -> tuple[Groups, Damaged]:
    """Damage is raised only if it is in the file `only`, which the user named."""
    grouped: Groups = defaultdict(list)
    damaged: Damaged = {}
    for done, file in enumerate(files):
        progress(done / len(files), "Reading headers")
        try:
            image = read_image(file, edition)
            # A segmentation beside its scan is neither a series to choose nor, if anonymous, another patient.
            frames = [] if image and image.is_segmentation and file != only else frames_of(image)
        except FileError as error:
            if file == only:
                raise
            damaged.setdefault((file.path.parent, series_uid_so_far(file)), error)
            continue
        if frames:
            grouped[_series_of(frames[0])] += frames
    grouped = _rejoined_by_number(grouped)
    return (grouped if edition == FIRST_EDITION else _rejoined_by_position(grouped)), damaged


def _series_of(frame: Frame) -> tuple[str, ...]:
    header = frame.image.header
    unnamed = "" if frame.image.series_uid else text(header, "StudyInstanceUID") + text(header, "SeriesNumber")
    return frame.image.series_uid, unnamed, *(text(header, tag) for tag in ("PatientID", "PatientName", "Modality"))


def _rejoined_by_number(grouped: Groups) -> Groups:
    """Some anonymisers give every slice a series UID of its own. Study and series number still unite them."""
    joined: Groups = defaultdict(list)
    for key, frames in grouped.items():
        study, series = (text(frames[0].image.header, keyword) for keyword in ("StudyInstanceUID", "SeriesNumber"))
        joined[("", study + series, *key[2:]) if len(frames) == 1 and study and series else key] += frames
    return joined


def _rejoined_by_position(grouped: Groups) -> Groups:
    """Others give it its own study too. Then only its place in a regular stack shows where it belongs."""
    alike: dict[tuple, list[tuple[str, ...]]] = defaultdict(list)
    for key, (frame, *others) in grouped.items():
        if not others:
            said = (text(frame.image.header, tag) for tag in ("SeriesNumber", "SeriesDescription", "PatientBirthDate"))
            alike[frame.image.file.path.parent, *key[2:], *said].append(key)
    for keys in alike.values():
        if len(keys) >= FEWEST_SCATTERED and _is_one_stack([grouped[key][0] for key in keys]):
            grouped[min(keys)] = [grouped.pop(key)[0] for key in keys]
    return grouped


def _is_one_stack(frames: list[Frame]) -> bool:
    """Single slices of several anonymous patients must not pass."""
    stack = split_into_stacks(frames)[0]
    if len(stack.frames) < len(frames) or stack.problem():
        return False
    moves = np.diff(stack.acquired.origins, axis=0)
    even = np.abs(np.diff(moves, axis=0)).max(axis=1) <= POSITION_TOLERANCE_MM + 1e-6
    counting = np.diff([frame.instance for frame in stack.frames])
    in_order = (counting >= 0).all() or (counting <= 0).all()
    return bool(in_order and even.mean() > LEAST_EVEN_SHARE and np.median(stack.acquired.extents_mm) <= LONGEST_STEP_MM)
