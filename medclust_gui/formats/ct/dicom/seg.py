"""Exports a label map as a binary DICOM Segmentation (PS3.3 A.51)."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import highdicom as hd
import numpy as np
from pydicom.dataset import Dataset
from pydicom.sr.coding import Code

from medclust_gui import __version__
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.resample import OrthogonalGrid, orthogonal_grid
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.formats.ct import MAKER
from medclust_gui.formats.ct.colour_tables import LabelEntry
from medclust_gui.formats.ct.dicom import seg_codes
from medclust_gui.formats.ct.dicom.ct_export import ct_slices, decimals, write_ct_series
from medclust_gui.formats.ct.dicom.header import frames_of, read_image
from medclust_gui.formats.ct.dicom.seg_frames import Layer, Plane, frames_needed, write_frames
from medclust_gui.formats.ct.dicom.stacks import Stack
from medclust_gui.formats.ct.dicom.study import (
    UTF_8,
    fitted,
    is_referable,
    keep_names_short,
    person_name,
    review_title,
    series_references,
    study_tags,
    uid_seed,
)
from medclust_gui.formats.ct.dicom.tags import text
from medclust_gui.formats.ct.files import ScanFile
from medclust_gui.formats.ct.scan import Scan
from medclust_gui.jobs.errors import UserError

SERIES_FOLDER = "dicom"
SERIES_NUMBER = 9001  # clear of the scanner's own
SLICER_SUFFIX = "-slicer"
_CLUSTER_ANALYSIS = Code("123107", "DCM", "Cluster Analysis")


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
    blood: tuple[np.ndarray, Iterable[LabelEntry]] | None = None,
    reviewer: str = "",
    edited: bool = False,
    marks: Sequence[str] = (),
    keep_identity: bool = True,
) -> tuple[str, ...]:
    """Write the `segments` of a uint8 map of acquired voxels, and return what the user should know of the file.

    `blood` is a second such map, of finding numbers, with its entries; their segments overlap those of `labels`.
    The SEG is a draft unless `reviewer` names who signed it. `marks` join the scan's own in its description.
    """
    entries = sorted(entry for entry in segments if entry[0])
    if problem := seg_problem(scan) or ("" if entries else "There is no label to export as DICOM SEG."):
        raise UserError(problem)
    layers = [Layer(labels, [value for value, _, _ in entries])]
    described = [_describe(number, entry, edited, is_blood=False) for number, entry in enumerate(entries, 1)]
    if blood is not None and (findings := sorted(blood[1])):
        layers.append(Layer(blood[0], [value for value, _, _ in findings]))
        described += [_describe(n, entry, edited, is_blood=True) for n, entry in enumerate(findings, len(entries) + 1)]
    notes = []
    seed = uid_seed(scan, keep_identity)
    study = study_tags(scan, seed, keep_identity)
    if not is_referable(scan, keep_identity):
        is_telling = is_referable(scan, keep_identity=True)
        cause = "The source's UIDs hold a date or ID" if is_telling else "The source has no DICOM slices to refer to"
        scan, layers = _derive_series(scan, layers, study, seed, path.parent / SERIES_FOLDER)
        notes.append(f"{cause}, so the SEG refers to the CT in '{SERIES_FOLDER}'.")
    elif not text(scan.frames[0].image.header, "FrameOfReferenceUID"):
        notes.append("The source has no Frame of Reference UID, so the SEG has its own and is tied to it by slice.")
    seg = _frameless_seg(scan, study, described)
    _describe_review(seg, reviewer, tuple(dict.fromkeys([*scan.volume.marks, *marks])))
    seg.SegmentsOverlap = "YES" if len(layers) > 1 else "NO"
    keep_names_short(seg, scan)
    _write_on_source_slices(seg, scan, layers, path)
    grid = orthogonal_grid(scan.volume.geometry, scan.volume.voxels.shape)
    if not (grid.unchanged and scan.volume.geometry.evenly_spaced):
        copy = path.with_stem(path.stem + SLICER_SUFFIX)
        _write_on_grid(deepcopy(seg), scan, layers, grid, copy)
        notes.append(
            f"3D Slicer will not load {path.name}, or will distort it, because its slices are tilted or unevenly "
            f"spaced. Load {copy.name} there: it holds the same segments on an orthogonal grid."
        )
    return tuple(notes)


def _describe_review(seg: Dataset, reviewer: str, marks: Sequence[str]) -> None:
    seg.ContentLabel = "SIGNED" if reviewer else "DRAFT"
    seg.SeriesDescription = review_title(reviewer, marks)
    seg.ContentDescription = f"{'Signed' if reviewer else 'DRAFT, not signed'}. For research only."
    seg.ImageComments = fitted(". ".join([seg.ContentDescription.rstrip("."), *marks]), 10240)
    seg.ContentCreatorName = person_name(reviewer)


def _write_on_source_slices(seg: Dataset, scan: Scan, layers: list[Layer], path: Path) -> None:
    first = scan.frames[0]
    _set_grid(seg, Stack(scan.frames).acquired, first.image.shape[1:], _orthonormal(first.orientation), first.spacing)
    planes = [Plane(frame.position, frame, aligned=True) for frame in scan.frames]
    _save(seg, planes, [Layer(scan.order.undo(np.asarray(labels)), values) for labels, values in layers], path)


def _write_on_grid(seg: Dataset, scan: Scan, layers: list[Layer], grid: OrthogonalGrid, path: Path) -> None:
    """For readers that stack frames straight and evenly whatever their positions say, as Slicer's dcmqi does."""
    geometry = grid.geometry
    seg.SeriesInstanceUID, seg.SeriesNumber = hd.UID(), SERIES_NUMBER + 1
    seg.SOPInstanceUID = seg.file_meta.MediaStorageSOPInstanceUID = hd.UID()
    seg.SeriesDescription = fitted(seg.SeriesDescription.replace(MAKER, f"{MAKER} for Slicer"), 64)
    units = [step / np.linalg.norm(step) for step in (geometry.column_step, geometry.row_step)]
    _set_grid(seg, geometry, grid.shape[1:], np.concatenate(units), geometry.pixel_mm)
    upwards = scan.frames[:: -1 if 0 in scan.order.flipped else 1]
    axial = scan.order.axes[0] == 0
    planes = [
        Plane(tuple(origin), upwards[source] if axial and source >= 0 else None, aligned=False)
        for origin, source in zip(geometry.origins, grid.sources, strict=True)
    ]
    _save(seg, planes, [Layer(_planes_on(grid, np.asarray(labels)), values) for labels, values in layers], path)


def _planes_on(grid: OrthogonalGrid, labels: np.ndarray) -> list[np.ndarray]:
    return [plane for plane, count in grid.runs(labels, 0) for _ in range(count)]


def _save(seg: Dataset, planes: list[Plane], layers: list[Layer], path: Path) -> None:
    frames = frames_needed(layers)
    seg.NumberOfFrames = len(frames)
    with path.open("wb") as file:
        seg.save_as(file, enforce_file_format=True)
        write_frames(file, planes, frames)


def _derive_series(
    scan: Scan, layers: list[Layer], study: Dataset, seed: str, folder: Path
) -> tuple[Scan, list[Layer]]:
    volume = scan.volume
    geometry = volume.geometry
    if abs(geometry.row_step @ geometry.column_step) > 1e-5 * np.prod(geometry.pixel_mm):
        grid = orthogonal_grid(geometry, volume.voxels.shape)  # DICOM slices may be tilted, but must be square
        volume = replace(volume, voxels=grid.whole(volume.voxels, AIR_HU), geometry=grid.geometry)
        layers = [Layer(grid.whole(np.asarray(labels), 0), values) for labels, values in layers]
    frames = tuple(frames_of(read_image(ScanFile(path)))[0] for path in write_ct_series(volume, study, seed, folder))
    return Scan(volume, frames=frames), layers


def _describe(number: int, entry: LabelEntry, edited: bool, is_blood: bool) -> hd.seg.SegmentDescription:
    value, name, colour = entry
    category, kind = seg_codes.BLOOD_CODES if is_blood else seg_codes.LABEL_CODES.get(value, seg_codes.FREE_CODES)
    segment = hd.seg.SegmentDescription(
        segment_number=number,
        segment_label=fitted(name, 64) or f"Label {value}",
        segmented_property_category=_snomed(category),
        segmented_property_type=_snomed(kind),
        algorithm_type="SEMIAUTOMATIC" if edited else "AUTOMATIC",
        algorithm_identification=hd.AlgorithmIdentificationSequence(MAKER, _CLUSTER_ANALYSIS, __version__),
        anatomic_regions=[_snomed(seg_codes.BRAIN)] if value in seg_codes.IN_BRAIN and not is_blood else None,
        display_color=hd.color.CIELabColor.from_rgb(*colour),
    )
    segment.SegmentDescription = f"{seg_codes.BLOOD_PREFIX if is_blood else seg_codes.VALUE_PREFIX}{int(value)}"
    return segment


def _snomed(concept: seg_codes.Concept) -> Code:
    return Code(concept[0], "SCT", concept[1])


def _frameless_seg(scan: Scan, study: Dataset, segments: list[hd.seg.SegmentDescription]) -> Dataset:
    """highdicom lays out the object around one clean pixel, so no flaw or private detail of the source gets in."""
    stand_in = next(ct_slices(replace(scan.volume, voxels=np.zeros((1, 1, 1), np.int16)), study, ""))
    stand_in.add_new("PatientName", "PN", "^")  # highdicom would quote it in a warning if it has one part only
    del stand_in.Manufacturer
    seg = hd.seg.Segmentation(
        source_images=[stand_in],
        pixel_array=np.ones((1, 1, 1), np.uint8),
        segmentation_type="BINARY",
        segment_descriptions=segments,
        series_instance_uid=hd.UID(),
        series_number=SERIES_NUMBER,
        sop_instance_uid=hd.UID(),
        instance_number=1,
        manufacturer=MAKER,
        manufacturer_model_name=MAKER,
        software_versions=__version__,
        device_serial_number="0",
        specific_character_set=UTF_8,
    )
    del seg.PerFrameFunctionalGroupsSequence, seg.PixelData, seg.SourceImageSequence
    seg.PatientName = study.PatientName
    seg.ReferencedSeriesSequence = series_references(scan.frames)
    if any(text(frame.image.header, "LossyImageCompression") == "01" for frame in scan.frames):
        seg.LossyImageCompression = "01"
    return seg


def _set_grid(
    seg: Dataset, geometry: Geometry, size: tuple[int, ...], orientation: np.ndarray, spacing: tuple[float, ...]
) -> None:
    seg.Rows, seg.Columns = size
    shared, plane, measures = Dataset(), Dataset(), Dataset()
    plane.ImageOrientationPatient = decimals(orientation)
    measures.PixelSpacing = decimals(np.array(spacing))
    if geometry.evenly_spaced:  # the mean step, since rounding in the median would add up over the slices
        measures.SpacingBetweenSlices = decimals(np.array([geometry.slice_step @ geometry.normal]))[0]
    measures.SliceThickness = decimals(np.median(geometry.extents_mm, keepdims=True))[0]
    shared.PlaneOrientationSequence, shared.PixelMeasuresSequence = [plane], [measures]
    seg.SharedFunctionalGroupsSequence = [shared]


def _orthonormal(orientation: tuple[float, ...]) -> np.ndarray:
    """The source's own cosines, unless it rounded them too coarsely to be valid."""
    given = np.reshape(orientation, (2, 3))
    left, _, right = np.linalg.svd(given, full_matrices=False)
    return (given if np.allclose(given, left @ right, rtol=0, atol=1e-5) else left @ right).ravel()
