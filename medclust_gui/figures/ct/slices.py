"""A slice with its overlay and outlines, drawn the same way on screen and in the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from medclust_gui.ct.grids.planes import CROSS, PixelMm
from medclust_gui.ct.volume import Volume
from medclust_gui.figures.ct.traces import Trace, draw_traces
from medclust_gui.jobs.boxes import box_around
from medclust_gui.review.colours import rgb

Window = tuple[float, float]  # width and level

PRESETS: dict[str, Window] = {
    "Brain": (80, 40),
    "Stroke": (40, 40),
    "Narrow stroke": (8, 32),
    "Subdural": (200, 75),
    "Bone": (2500, 480),
}
PICTURE_WINDOW: Window = (256, 128)
_FRAME_STRIDE, _FRAME_MARGIN_MM = 4, 21
_CRANIUM_MM = 90  # from the top of a head to below its widest and longest section, and above the nose
_LEAST_HEAD_MM2 = 6000  # less soft tissue than this, seen from above, is no head to frame


@dataclass(eq=False)
class Scene:
    image: QImage
    pixel_mm: PixelMm
    traces: list[Trace] = field(default_factory=list)
    edges: tuple[str, str, str, str] = ("", "", "", "")  # what lies to the left, right, top and bottom
    corners: tuple[str, str, str, str] = ("", "", "", "")  # text at top left, top right, bottom left, bottom right
    warning: str = ""
    scaled: bool = True  # whether `pixel_mm` is true
    frame: tuple[slice, ...] = ()  # the rows and columns that fill the view before any zoom; all, if empty
    turn: float = 0.0  # degrees, clockwise, by which the view turns it about the frame's middle


def head_frame(volume: Volume) -> tuple[slice, ...]:
    """The rows and columns that hold the cranium, without the face, air and head rest. Quick enough for a view."""
    slices, rows, columns = volume.voxels.shape
    stride = -(-slices // 32)
    sample = volume.voxels[::stride, ::_FRAME_STRIDE, ::_FRAME_STRIDE]
    soft = (sample > 0) & (sample < 100)
    planes = np.array([cv2.erode(plane.view(np.uint8), np.ones((3, 3), np.uint8)) for plane in soft])
    depths = volume.geometry.depths_mm[::stride]
    top = depths[planes.any(axis=(1, 2))].max(initial=depths[0])
    solid = planes[depths >= top - _CRANIUM_MM].any(axis=0)
    area = np.count_nonzero(solid) * _FRAME_STRIDE**2 * np.prod(volume.geometry.pixel_mm)
    if not (volume.calibrated and area >= _LEAST_HEAD_MM2):
        return slice(0, rows), slice(0, columns)
    margins = [round(_FRAME_MARGIN_MM / mm) for mm in volume.geometry.pixel_mm]
    return tuple(
        slice(span.start * _FRAME_STRIDE - margin, span.stop * _FRAME_STRIDE + margin)
        for span, margin in zip(box_around(solid), margins, strict=True)
    )


def fitted(scene: Scene, width: float, height: float, zoom: float = 1.0) -> QTransform:
    """Maps pixels so that the scene's frame is centred in this area and, at zoom 1, just fits it."""
    rows, columns = scene.frame or (slice(0, scene.image.height()), slice(0, scene.image.width()))
    down_mm, across_mm = scene.pixel_mm
    scale = zoom * min(
        width / ((columns.stop - columns.start) * across_mm), height / ((rows.stop - rows.start) * down_mm)
    )
    to_area = QTransform().translate(width / 2, height / 2).rotate(scene.turn).scale(scale * across_mm, scale * down_mm)
    return to_area.translate((1 - columns.start - columns.stop) / 2, (1 - rows.start - rows.stop) / 2)


def windowed(plane: np.ndarray, window: Window) -> np.ndarray:
    return cv2.LUT(plane.view(np.uint16), _grey_table(*window))


@lru_cache(4)
def _grey_table(width: float, level: float) -> np.ndarray:
    """The linear VOI function of DICOM PS3.3 C.11.2.1.2.1, for every 16-bit value."""
    values = np.arange(2**16, dtype=np.uint16).view(np.int16).astype(np.float32)
    return (((values - (level - 0.5)) / max(width - 1, 1e-3) + 0.5).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def between_slices(section: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Blend a section's rows from the middle of each slice to the next. `sources` is each row's slice; -1 is a hole."""
    starts = np.flatnonzero(np.diff(sources, prepend=-2))
    middles = (starts + np.r_[starts[1:], len(sources)] - 1) / 2
    place = np.interp(np.arange(len(sources)), middles, np.arange(len(starts)))
    lower, upper, share = starts[np.floor(place).astype(int)], starts[np.ceil(place).astype(int)], place[:, None] % 1
    mixed = (section[lower] * (1 - share) + section[upper] * share).round().astype(section.dtype)
    return np.where((np.minimum(sources[lower], sources[upper]) < 0)[:, None], section, mixed)


def tints(colours: np.ndarray, opacities: np.ndarray | float) -> np.ndarray:
    """Rows of red, green and blue as the premultiplied ARGB words that `blended` takes."""
    alpha = np.broadcast_to(opacities, len(colours))[:, None]
    red, green, blue, opacity = np.rint(np.c_[colours, np.full(len(colours), 255)] * alpha).astype(np.uint32).T
    return opacity << 24 | red << 16 | green << 8 | blue


def tints_of(colours: Sequence[str], opacities: np.ndarray | float) -> np.ndarray:
    return tints(np.array([rgb(colour) for colour in colours]), opacities)


def blended(grey: np.ndarray, overlays: Sequence[np.ndarray] = ()) -> QImage:
    grey = np.ascontiguousarray(grey)
    height, width = grey.shape
    image = QImage(grey.data, width, height, width, QImage.Format.Format_Grayscale8).convertToFormat(
        QImage.Format.Format_RGB32
    )
    with QPainter(image) as painter:
        for words in map(np.ascontiguousarray, overlays):
            painter.drawImage(
                0, 0, QImage(words.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied)
            )
    return image


def borders(parts: np.ndarray) -> np.ndarray:
    """Each part's pixels that touch a lower-numbered part, so that two neighbours share one thin line."""
    return parts * (cv2.erode(parts, CROSS) != parts)


def draw_scene(painter: QPainter, scene: Scene, to_device: QTransform, taken: Sequence[QRectF] = ()) -> None:
    """The image and its traces. `to_device` maps pixels, with their centres at whole numbers."""
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.save()
    painter.setTransform(to_device, True)
    painter.drawImage(QPointF(-0.5, -0.5), scene.image)
    painter.restore()
    draw_traces(painter, scene.traces, to_device, taken)
