"""Reads a DICOM Segmentation, binary, fractional or label map, onto a scan's slices."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from pydicom.dataset import Dataset

from medclust_gui.ct.geometry import POSITION_TOLERANCE_MM, Geometry
from medclust_gui.ct.labels import FIRST_FREE_LABEL
from medclust_gui.formats.ct.dicom import seg_codes
from medclust_gui.formats.ct.dicom.header import Frame, frames_of, read_image
from medclust_gui.formats.ct.dicom.pixels import stored_planes
from medclust_gui.formats.ct.dicom.tags import functional_group, number, text, words
from medclust_gui.formats.ct.files import ScanFile, blamed_on
from medclust_gui.formats.ct.limits import size_problem
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.jobs.errors import FileError


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The distinct planes that hold a frame, in ascending order."""

    planes: np.ndarray  # uint8
    geometry: Geometry  # its extents are the stated spacing, since planes with nothing on them are usually left out
    names: dict[int, str]


def read_seg(file: ScanFile, scan: Scan) -> Segmentation:
    frames = frames_of(read_image(file))
    if not frames or not frames[0].image.is_segmentation:
        raise FileError(file.path, "it is DICOM, but not a segmentation (SEG).")
    with blamed_on(file.path):
        header = frames[0].image.header
        if scan.frames and all(_is_of_another_scan(header, frame) for frame in scan.frames):
            raise FileError(
                file.path, "it was drawn on another scan: it refers to another series and frame of reference."
            )
        places = _places(file, frames, scan)
        values, names = _label_values(file, header)
        across, down = np.reshape(places[0].orientation, (2, 3))
        positions = np.array([place.position for place in places])
        depths = positions @ np.cross(across, down)
        ascending = np.argsort(depths)
        is_new = np.r_[True, np.diff(depths[ascending]) > POSITION_TOLERANCE_MM / 2]
        plane_of = (np.cumsum(is_new) - 1)[np.argsort(ascending)]
        origins = positions[ascending[is_new]]
        if np.abs(positions - origins[plane_of]).max() > POSITION_TOLERANCE_MM:
            raise FileError(file.path, "its frames are tiles, or their positions are damaged.")
        shape = (len(origins), *frames[0].image.shape[1:])
        if problem := size_problem(shape):
            raise FileError(file.path, problem)
        planes = np.zeros(shape, np.uint8)
        _paint(frames, values, [planes[index] for index in plane_of])
        measures = functional_group(header, 0, "PixelMeasuresSequence")
        step = abs(number(measures, "SpacingBetweenSlices", 0)) or places[0].thickness
        steps = down * places[0].spacing[0], across * places[0].spacing[1]
        return Segmentation(planes, Geometry(origins, *steps, np.full(len(origins), step)), names)


def _is_of_another_scan(header: Dataset, source: Frame) -> bool:
    series = {text(item, "SeriesInstanceUID") for item in header.get("ReferencedSeriesSequence") or ()}
    own, theirs = (text(data, "FrameOfReferenceUID") for data in (source.image.header, header))
    # A source that has lost its UIDs can only be matched by position.
    return bool(source.image.series_uid) and source.image.series_uid not in series and not (own and own == theirs)


def _places(file: ScanFile, frames: list[Frame], scan: Scan) -> list[Frame]:
    """What gives each frame its geometry: the frame itself, or failing that the source slice that it names."""
    sources = {(frame.image.uid, frame.index + 1): frame for frame in scan.frames}
    places = []
    for frame in frames:
        place: Frame | None = frame
        if not (frame.position and frame.orientation and frame.spacing):
            derivation = functional_group(frame.image.header, frame.index, "DerivationImageSequence")
            named = (derivation.get("SourceImageSequence") or [Dataset()])[0]
            place = sources.get(
                (text(named, "ReferencedSOPInstanceUID"), int(number(named, "ReferencedFrameNumber", 1)))
            )
        if place is None or place.image.shape[1:] != frame.image.shape[1:]:
            raise FileError(file.path, "its frames have no position, and name no slice of this scan.")
        places.append(place)
    if np.ptp([place.orientation + place.spacing for place in places], axis=0).max() > 1e-3:
        raise FileError(file.path, "its frames differ in orientation or pixel size.")
    return places


def _label_values(file: ScanFile, header: Dataset) -> tuple[dict[int, int], dict[int, str]]:
    """The label value of each segment number, and the name of each value. Known codes get their standard values."""
    by_code = {kind[0]: int(value) for value, (_, kind) in seg_codes.LABEL_CODES.items() if kind[1] != "Lesion"}
    values, names = {}, {}
    for segment in header.SegmentSequence:
        if not segment.SegmentNumber:  # the background of a label map
            continue
        if words(segment, "SegmentDescription").startswith(seg_codes.BLOOD_PREFIX):  # lies over our own labels
            continue
        stated = re.fullmatch(seg_codes.VALUE_PREFIX + r"(\d+)", words(segment, "SegmentDescription"))
        code = text((segment.get("SegmentedPropertyTypeCodeSequence") or [Dataset()])[0], "CodeValue")
        value = int(stated[1]) if stated else by_code.get(code, 0)
        if not value or value in names:
            value = next(free for free in count(FIRST_FREE_LABEL) if free not in names)
        if value > 255:
            raise FileError(file.path, "it holds more segments than the 255 that a label map can.")
        values[segment.SegmentNumber] = value
        names[value] = words(segment, "SegmentLabel") or f"Segment {segment.SegmentNumber}"
    return values, names


def _paint(frames: list[Frame], values: dict[int, int], targets: list[np.ndarray]) -> None:
    image = frames[0].image
    header = image.header
    if text(header, "SegmentationType") == "LABELMAP":
        lookup = np.zeros(2**16, np.uint8)
        lookup[list(values)] = list(values.values())
        for index, plane in stored_planes(image, range(len(frames))):
            targets[index][:] = lookup[plane]
        return

    def masks() -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        half = (header.get("MaximumFractionalValue", 1) + 1) // 2
        for index, plane in stored_planes(image, range(len(frames))):
            segment = functional_group(header, index, "SegmentIdentificationSequence").ReferencedSegmentNumber
            if segment in values:
                yield targets[index], plane >= half, values[segment]

    # Where segments overlap the smaller one shows, so a lesion is not lost under "brain".
    sizes = np.full(256, np.inf)
    overlapping = text(header, "SegmentsOverlap") != "NO"
    if overlapping:
        counts: Counter[int] = Counter()
        for _, mask, value in masks():
            counts[value] += int(np.count_nonzero(mask))
        sizes[list(counts)] = list(counts.values())
    for target, mask, value in masks():
        np.copyto(target, value, where=mask & (sizes > sizes[value])[target] if overlapping else mask)
