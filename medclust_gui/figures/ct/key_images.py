"""The slices that a report shows."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from medclust_gui.ct.comparison.prior import Patient, Prior
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.traces import Trace, finding_traces, measurement_trace
from medclust_gui.figures.pdf.document import Picture
from medclust_gui.jobs.boxes import box_around
from medclust_gui.workflows.ct.changes import prior_name
from medclust_gui.workflows.ct.results import label_colours, label_map_of, reported_findings
from medclust_gui.workflows.ct.source import CtStudy

SIDE = 560
LINE_WEIGHT = 1.6  # a picture prints at about a third of its size on screen
SIDE_MARK = QRectF(0, SIDE / 2 - 30, 60, 60)  # where the page writes R, and mirrored, L


def key_slices(study: CtStudy) -> dict[int, str]:
    """Each finding's largest slice, the reader's picks and the measured slices, with why each is shown."""
    edits, numbers = study.state.edits, dict[int, list[str]]()
    for listed in reported_findings(study):
        numbers.setdefault(listed.extent.centre[0], []).append(str(listed.number))
    shown = {index: f"{'findings' if each[1:] else 'finding'} {', '.join(each)}" for index, each in numbers.items()}
    for index in edits.key_slices:
        shown.setdefault(index, "the reader's pick")
    for measurement in edits.measurements:
        shown.setdefault(measurement.index, "measured")
    return shown or dict.fromkeys(_through_the_brain(study), "")


def _through_the_brain(study: CtStudy) -> list[int]:
    held = study.run.prepared.brain_bits.any(axis=(1, 2))
    with_brain = np.flatnonzero(held | ~held.any())  # all, for a slab that misses the brain
    return [int(with_brain[int(share * len(with_brain))]) for share in (0.25, 0.5, 0.75)]


def key_image(study: CtStudy, index: int, why: str) -> Picture:
    volume, scene = study.source.volume, _scene(study, index)
    scene.traces = _outlines(study, index, with_rims=True)
    measured = [measurement_trace(each, volume) for each in study.state.edits.measurements if each.index == index]
    scene.traces += [replace(trace, handles=()) for trace in measured]
    return Picture(_rendered(scene), f"Slice {index + 1}{why and ': '}{why}", volume.side_marks)


def tissue_image(study: CtStudy, index: int) -> Picture:
    label_map = label_map_of(study)
    opacities = np.where(np.arange(len(label_map.part_names)) >= FIRST_FREE_LABEL, 0.45, 0.0)
    opacities[[Label.INFARCT, Label.HYPERDENSE]] = 0.6
    colours = list(map(label_colours(study).__getitem__, label_map.label_of_part[: len(opacities)].tolist()))
    scene = _scene(study, index, slices.tints_of(colours, opacities)[label_map.parts(index)])
    return Picture(_rendered(scene), f"Slice {index + 1}: tissues", study.source.volume.side_marks)


def other_scan_image(study: CtStudy, prior: Prior, index: int) -> Picture:
    """Raises a FileError if that scan is gone."""
    from medclust_gui.ct.comparison.overlay import Overlay
    from medclust_gui.workflows.ct.comparing import images_of, scan_of

    volume, (low, high) = study.source.volume, scan_of(study, prior).window
    grey = slices.windowed(Overlay(images_of(study, prior), prior.pose).plane(index), (high - low, (high + low) / 2))
    scene = slices.Scene(
        slices.blended(grey), volume.geometry.pixel_mm, _outlines(study, index, False), frame=_frame(study, index)
    )
    whose = ", ANOTHER PATIENT" if prior.patient == Patient.OTHER else ""
    return Picture(_rendered(scene), f"The {prior_name(prior)} at slice {index + 1}{whose}", volume.side_marks)


def _outlines(study: CtStudy, index: int, with_rims: bool) -> list[Trace]:
    return [
        trace
        for listed in reported_findings(study)
        for trace in finding_traces(listed, listed.extent.levels_on(index), listed.extent.corner[1:], with_rims)
    ]


def _rendered(scene: slices.Scene) -> np.ndarray:
    scene.traces = [replace(trace, width=trace.width * LINE_WEIGHT) for trace in scene.traces]
    page = QImage(SIDE, SIDE, QImage.Format.Format_RGBX8888)
    page.fill(0xFF000000)
    with QPainter(page) as painter:
        font = painter.font()
        font.setPixelSize(22)
        painter.setFont(font)
        marks = [SIDE_MARK, SIDE_MARK.translated(SIDE - SIDE_MARK.width(), 0)]
        slices.draw_scene(painter, scene, slices.fitted(scene, SIDE, SIDE), marks)
    return np.array(page.constBits()).reshape(SIDE, SIDE, 4)[..., :3]


def _scene(study: CtStudy, index: int, *overlays: np.ndarray) -> slices.Scene:
    volume = study.source.volume
    window = slices.PRESETS["Brain"] if volume.calibrated else slices.PICTURE_WINDOW
    image = slices.blended(slices.windowed(volume.voxels[index], window), overlays)
    return slices.Scene(image, volume.geometry.pixel_mm, frame=_frame(study, index))


def _frame(study: CtStudy, index: int) -> tuple[slice, ...]:
    """One scale for all pictures, each centred on its own slice of the brain."""
    volume, analysis = study.source.volume, study.run.prepared
    whole = study.views.get("head frame", volume, lambda: slices.head_frame(volume))
    brain = analysis.brain_mask(index)
    if not (volume.calibrated and brain.any()):
        return whole
    moves = [
        (own.start + own.stop - span.start - span.stop) // 2 for own, span in zip(box_around(brain), whole, strict=True)
    ]
    return tuple(slice(span.start + move, span.stop + move) for span, move in zip(whole, moves, strict=True))
