"""The lines over a slice: outlines of findings, and measurements."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from medclust_gui.ct.grids.planes import PixelMm
from medclust_gui.ct.reading.edits import Gauge, Measurement, Verdict
from medclust_gui.ct.reading.extent import OUTLINED, UPPER
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ct.volume import Volume
from medclust_gui.figures.ct.labels import Tag, draw_tags
from medclust_gui.workflows.ct.results import finding_colour

MEASURE_COLOUR, UNCOUNTED_COLOUR, OTHER_SCAN_COLOUR = "#ffe14d", "#c9d1d9", "#3ddc84"
SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_DASHES = [3.0, 3.5]  # in line widths; Qt's own gaps are too short to tell from a solid line
MOST_NUMBERED, NUMBERED_SHARE = 4, 0.05  # of a finding's pieces on a slice, and of the largest one's area
HANDLE = 3.0  # half a handle's side, in pixels of the device


@dataclass(frozen=True, eq=False)
class Trace:
    """Lines over a slice, in pixels as (x, y) with a pixel's centre at whole numbers."""

    paths: Sequence[np.ndarray]
    colour: str
    width: float = 1.2
    style: Qt.PenStyle = SOLID
    closed: bool = True
    text: str = ""  # written by its topmost point, or by the end of an open line
    strong: bool = False  # edged in black and labelled on its colour, so that it reads on white clot
    centred: bool = False  # labelled in its middle and without a box, as a region is
    handles: Sequence[Point] = ()  # where it can be dragged, as (row, column)


def contours(mask: np.ndarray, corner: Sequence[int] = (0, 0)) -> list[np.ndarray]:
    found, _ = cv2.findContours(np.ascontiguousarray(mask).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1)
    return [path[:, 0] + (corner[1], corner[0]) for path in found]


def finding_traces(listed: Listed, levels: np.ndarray | None, corner: Sequence[int], emphasised: bool) -> list[Trace]:
    """Solid once accepted and dashed until then. With emphasis, the rim of the upper approximation is dotted.

    `levels` is a section through its extent, which begins at the row and column `corner`.
    """
    if levels is None:
        return []
    finding, traces = listed.finding, []
    colour = finding_colour(finding) if finding.reported else UNCOUNTED_COLOUR
    if emphasised and (rim := contours(levels >= UPPER, corner)):
        traces.append(Trace(rim, colour, 1.0, DOTTED))
    if outline := contours(levels >= OUTLINED, corner):
        style = SOLID if finding.verdict == Verdict.ACCEPTED else DASHED
        # Outer borders run against holes. Each large piece is numbered, or it could pass for another finding's.
        outline.sort(key=lambda path: cv2.contourArea(path.astype(np.float32), oriented=True))
        least = NUMBERED_SHARE * cv2.contourArea(outline[0].astype(np.float32))
        for rank, path in enumerate(outline):
            numbered = rank < MOST_NUMBERED and -cv2.contourArea(path.astype(np.float32), oriented=True) >= least
            text = str(listed.number) if numbered else ""
            traces.append(Trace([path], colour, 2.0 if emphasised else 1.4, style, text=text, strong=True))
    return traces


def line_trace(start: Point, end: Point, colour: str, style: Qt.PenStyle = SOLID, text: str = "") -> Trace:
    return Trace([np.array([start, end])[:, ::-1]], colour, style=style, closed=False, text=text)


def circle(centre: Point, radius_mm: float, pixel_mm: PixelMm) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return (np.c_[np.sin(turn), np.cos(turn)] * radius_mm / pixel_mm + centre)[:, ::-1]


def measurement_trace(
    measurement: Measurement, volume: Volume, proposed: bool = False, offset: Point = (0, 0)
) -> Trace:
    geometry = volume.geometry
    ends = [(row + offset[0], column + offset[1]) for row, column in (measurement.start, measurement.end)]
    text = measurement.in_words(volume).replace("Midline shift", "Shift") + ("?" if proposed else "")
    if measurement.gauge == Gauge.ROI:
        ring = circle(ends[0], measurement.length_mm(geometry), geometry.pixel_mm)
        return Trace([ring], MEASURE_COLOUR, text=text, handles=ends)
    style = DASHED if proposed else SOLID
    return Trace([np.array(ends)[:, ::-1]], MEASURE_COLOUR, 1.2, style, closed=False, text=text, handles=ends)


def draw_traces(
    painter: QPainter, traces: Sequence[Trace], to_device: QTransform, taken: Sequence[QRectF] = ()
) -> None:
    """`to_device` maps pixels, with their centres at whole numbers. Labels keep out of `taken`."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    tags = []
    for trace in traces:
        lines = [to_device.map(QPolygonF([QPointF(x, y) for x, y in path.tolist()])) for path in trace.paths]
        if trace.strong:
            _draw_edging(painter, lines, trace.width)
        pen = QPen(QColor(trace.colour), trace.width, trace.style)
        if trace.style == DASHED:
            pen.setDashPattern(_DASHES)
        painter.setPen(pen)
        for line in lines:
            (painter.drawPolygon if trace.closed else painter.drawPolyline)(line)
        for row, column in trace.handles:
            handle = QRectF(-HANDLE, -HANDLE, 2 * HANDLE, 2 * HANDLE).translated(to_device.map(QPointF(column, row)))
            painter.fillRect(handle.adjusted(-1, -1, 1, 1), Qt.GlobalColor.black)
            painter.fillRect(handle, QColor(trace.colour))
        if trace.text and lines:
            points = max(lines, key=QPolygonF.size).toList()
            anchor = min(points, key=QPointF.y) if trace.closed else points[-1]
            if trace.centred:
                anchor = to_device.map(QPointF(*_deepest_point(max(trace.paths, key=len))))
            tags.append(Tag(trace.text, trace.colour, anchor, trace.strong, trace.centred))
    draw_tags(painter, tags, QRectF(painter.window()), taken)


def _deepest_point(path: np.ndarray) -> list[float]:
    """Within it even where it is a crescent."""
    corner = path.min(axis=0) - 1
    points = np.rint(path - corner).astype(np.int32)
    inside = cv2.fillPoly(np.zeros(points.max(axis=0)[::-1] + 2, np.uint8), [points], 1)
    return (corner + cv2.minMaxLoc(cv2.distanceTransform(inside, cv2.DIST_L2, 3))[3]).tolist()


def _draw_edging(painter: QPainter, lines: Sequence[QPolygonF], width: float) -> None:
    """Qt draws a hairline many times faster than a wide line, so the edge is hairlines on either side."""
    painter.setPen(QPen(QColor(0, 0, 0, 190), 0))
    reach = width / 2 + 0.4
    for line in lines:
        for across, down in ((reach, 0), (-reach, 0), (0, reach), (0, -reach)):
            painter.drawPolygon(line.translated(across, down))
