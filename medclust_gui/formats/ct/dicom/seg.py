"""Exports a label map as a binary DICOM Segmentation (PS3.3 A.51) on the source slices."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import highdicom as hd
import numpy as np
from pydicom.dataset import Dataset
from pydicom.sr.coding import Code

from medclust_gui import __version__
from medclust_gui.ct.grids.resample import orthogonal_grid
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct.colour_tables import LabelEntry
from medclust_gui.formats.ct.dicom import seg_codes
from medclust_gui.formats.ct.dicom.ct_export import ct_slices, decimals, write_ct_series
from medclust_gui.formats.ct.dicom.header import Frame, frames_of, read_image
from medclust_gui.formats.ct.dicom.seg_frames import frames_needed, write_frames
from medclust_gui.formats.ct.dicom.stacks import Stack
from medclust_gui.formats.ct.dicom.study import UTF_8, fitted, person_name, study_tags
from medclust_gui.formats.ct.dicom.tags import is_uid, text
from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.formats.scans import scan_digest
from medclust_gui.jobs.errors import UserError

SERIES_FOLDER = "dicom"
SERIES_NUMBER = 9001  # clear of the scanner's own
_CLUSTER_ANALYSIS = Code("123107", "DCM", "Cluster Analysis")

warnings.filterwarnings("ignore", module="highdicom")  # its doubts about a name quote the name


def seg_problem(scan: Scan) -> str:
    """Why this scan can have no DICOM SEG; empty if it can."""
    if not scan.volume.calibrated:
        return "A picture has no size or position in a patient, so it cannot be exported as DICOM SEG."
    if not scan.volume.sided:
        return "This scan does not say which side is left, and DICOM SEG would have to. Export NIfTI instead."
    return ""


def write_seg(
    scan: Scan,
    labels: np.ndarray,
    segments: Iterable[LabelEntry],
    path: Path,
    *,
    reviewer: str = "",
    edited: bool = False,
    marks: Sequence[str] = (),
    keep_identity: bool = True,
) -> tuple[str, ...]:
    """Write the `segments` of a uint8 map of acquired voxels, and return what the user should know of the file.

    It is a draft unless `reviewer` names who signed it. `marks` join the scan's own in its description.
    """
    entries = sorted(entry for entry in segments if entry[0])
    if problem := seg_problem(scan) or ("" if entries else "There is no label to export as DICOM SEG."):
        raise UserError(problem)
    notes = []
    referable = _is_referable(scan.frames)
    seed = scan.frames[0].image.series_uid if referable else f"{scan_digest(scan)} {keep_identity}"
    study = study_tags(scan, seed, keep_identity)
    if not referable:
        scan, labels = _derive_series(scan, labels, study, seed, path.parent / SERIES_FOLDER)
        notes.append(f"The source has no DICOM slices to refer to, so the SEG refers to the CT in '{SERIES_FOLDER}'.")
    elif not text(scan.frames[0].image.header, "FrameOfReferenceUID"):
        notes.append("The source has no Frame of Reference UID, so the SEG has its own and is tied to it by slice.")
    marks = tuple(dict.fromkeys([*scan.volume.marks, *marks]))
    seg = _single_slice_seg(scan, study, [_describe(n, entry, edited) for n, entry in enumerate(entries, 1)])
    seg.ContentLabel = "SIGNED" if reviewer else "DRAFT"
    seg.SeriesDescription = fitted(", ".join([f"MedClust {seg.ContentLabel}", *marks]), 64)
    seg.ContentDescription = fitted(f"{'Signed' if reviewer else 'DRAFT, not signed'}. For research only.", 64)
    seg.ImageComments = fitted(". ".join([seg.ContentDescription.rstrip("."), *marks]), 10240)
    seg.ContentCreatorName = person_name(reviewer)
    stored = scan.order.undo(labels)
    needed = frames_needed(stored, [value for value, _, _ in entries])
    _widen_to_series(seg, scan.frames, len(needed))
    with path.open("wb") as file:
        seg.save_as(file, enforce_file_format=True)
        write_frames(file, scan.frames, stored, needed)
    return tuple(notes)


def _is_referable(frames: Sequence[Frame]) -> bool:
    """Anonymisers may drop UIDs, repeat them or scatter a series."""
    images = {frame.image for frame in frames}
    uids = [uid for i in images for uid in (i.uid, i.series_uid, text(i.header, "StudyInstanceUID"), i.kind)]
    one_series = len({image.series_uid for image in images}) == 1
    return one_series and all(map(is_uid, uids)) and len({image.uid for image in images}) == len(images)


def _derive_series(scan: Scan, labels: np.ndarray, study: Dataset, seed: str, folder: Path) -> tuple[Scan, np.ndarray]:
    volume = scan.volume
    geometry = volume.geometry
    if abs(geometry.row_step @ geometry.column_step) > 1e-5 * np.prod(geometry.pixel_mm):
        grid = orthogonal_grid(geometry, labels.shape)  # DICOM slices may be tilted, but must be square
        volume = replace(volume, voxels=grid.whole(volume.voxels, AIR_HU), geometry=grid.geometry)
        labels = grid.whole(labels, 0)
    frames = tuple(frames_of(read_image(ScanFile(path)))[0] for path in write_ct_series(volume, study, seed, folder))
    return Scan(volume, frames=frames), labels


def _describe(number: int, entry: LabelEntry, edited: bool) -> hd.seg.SegmentDescription:
    value, name, colour = entry
    category, kind = seg_codes.LABEL_CODES.get(value, (seg_codes.TISSUE, seg_codes.TISSUE))
    segment = hd.seg.SegmentDescription(
        segment_number=number,
        segment_label=fitted(name, 64) or f"Label {value}",
        segmented_property_category=_snomed(category),
        segmented_property_type=_snomed(kind),
        algorithm_type="SEMIAUTOMATIC" if edited else "AUTOMATIC",
        algorithm_identification=hd.AlgorithmIdentificationSequence("MedClust", _CLUSTER_ANALYSIS, __version__),
        anatomic_regions=[_snomed(seg_codes.BRAIN)] if value in seg_codes.IN_BRAIN else None,
        display_color=hd.color.CIELabColor.from_rgb(*colour),
    )
    segment.SegmentDescription = f"{seg_codes.VALUE_PREFIX}{int(value)}"
    return segment


def _snomed(concept: seg_codes.Concept) -> Code:
    return Code(concept[0], "SCT", concept[1])


def _single_slice_seg(scan: Scan, study: Dataset, segments: list[hd.seg.SegmentDescription]) -> Dataset:
    """highdicom lays out the object around one clean pixel, so no flaw or private detail of the source gets in."""
    stand_in = next(ct_slices(replace(scan.volume, voxels=np.zeros((1, 1, 1), np.int16)), study, ""))
    stand_in.SeriesInstanceUID = scan.frames[0].image.series_uid
    del stand_in.Manufacturer
    return hd.seg.Segmentation(
        source_images=[stand_in],
        pixel_array=np.ones((1, 1, 1), np.uint8),
        segmentation_type="BINARY",
        segment_descriptions=segments,
        series_instance_uid=hd.UID(),
        series_number=SERIES_NUMBER,
        sop_instance_uid=hd.UID(),
        instance_number=1,
        manufacturer="MedClust",
        manufacturer_model_name="MedClust",
        software_versions=__version__,
        device_serial_number="0",
        specific_character_set=UTF_8,
    )


def _widen_to_series(seg: Dataset, frames: tuple[Frame, ...], count: int) -> None:
    """Make everything but the frames themselves, which come last in the file, describe the whole source."""
    del seg.PerFrameFunctionalGroupsSequence, seg.PixelData, seg.SourceImageSequence
    acquired, first = Stack(frames).acquired, frames[0]
    seg.NumberOfFrames = count
    seg.Rows, seg.Columns = first.image.shape[1:]
    if any(text(frame.image.header, "LossyImageCompression") == "01" for frame in frames):
        seg.LossyImageCompression = "01"
    shared, plane, measures = Dataset(), Dataset(), Dataset()
    plane.ImageOrientationPatient = decimals(_orthonormal(first.orientation))
    measures.PixelSpacing = decimals(np.array(first.spacing))
    step = np.median(acquired.extents_mm, keepdims=True)
    measures.SliceThickness = decimals(step)[0]
    if acquired.evenly_spaced:
        measures.SpacingBetweenSlices = measures.SliceThickness
    shared.PlaneOrientationSequence, shared.PixelMeasuresSequence = [plane], [measures]
    seg.SharedFunctionalGroupsSequence = [shared]
    references = []
    for image in dict.fromkeys(frame.image for frame in frames):
        references.append(reference := Dataset())
        reference.ReferencedSOPClassUID, reference.ReferencedSOPInstanceUID = image.kind, image.uid
    seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence = references


def _orthonormal(orientation: tuple[float, ...]) -> np.ndarray:
    """The source's own cosines, unless it rounded them too coarsely to be valid."""
    given = np.reshape(orientation, (2, 3))
    left, _, right = np.linalg.svd(given, full_matrices=False)
    return (given if np.allclose(given, left @ right, rtol=0, atol=1e-5) else left @ right).ravel()
