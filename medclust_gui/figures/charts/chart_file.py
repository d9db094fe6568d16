"""Charts as PNG and SVG files, on white. No window is needed, and any thread may call it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from medclust_gui.figures.charts.chart import Chart, Chart3D
from medclust_gui.figures.charts.drawing import WHOLE, ChartDrawing, Zoom
from medclust_gui.figures.charts.perspective import Angle, render_3d
from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.figures.palette import PAPER
from medclust_gui.jobs.errors import FileError

FORMATS = ("png", "svg")
PNG_SCALE = 3  # about 300 dots per inch
WIDTH, HEIGHT = 640, 420
CATEGORY_HEIGHT, FRAME_HEIGHT = 18, 90


def natural_height(chart: Chart | Chart3D, least: float) -> float:
    """A height in pixels with room for the name of every row."""
    rows = len(chart.y.categories) if isinstance(chart, Chart) else 0
    return max(least, FRAME_HEIGHT + CATEGORY_HEIGHT * min(rows, 200))


def save_chart(
    chart: Chart | Chart3D,
    path: Path,
    size: tuple[int, int] | None = None,
    *,
    zoom: Zoom = WHOLE,
    angle: Angle | None = None,
) -> None:
    """Write the format that the file's extension names. `size` is in screen pixels."""
    size = size or (WIDTH, round(natural_height(chart, HEIGHT)))
    if isinstance(chart, Chart):
        save_grid([[chart]], path, size, zoom)
    else:
        path.write_bytes(render_3d(chart, PAPER, size, angle or Angle(), PNG_SCALE, _format_of(path)))


def save_grid(rows: Sequence[Sequence[Chart]], path: Path, each: tuple[int, int], zoom: Zoom = WHOLE) -> None:
    """Several charts of the size `each` in one file."""
    file_format, (width, height) = _format_of(path), each
    ensure_application()
    size = QSize(width * max(map(len, rows)), height * len(rows))
    file, box = QBuffer(), QRect(0, 0, size.width(), size.height())

    def paint(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.fillRect(box, QColor(PAPER.background))
            for row, charts in enumerate(rows):
                for column, chart in enumerate(charts):
                    ChartDrawing(chart, PAPER, QRectF(column * width, row * height, *each), zoom).paint(painter)

    if file_format == "svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
        drawing.setOutputDevice(file)
        drawing.setResolution(96)
        drawing.setSize(size)
        drawing.setViewBox(box)
        drawing.setTitle(rows[0][0].title)
        paint(drawing)
    else:
        image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        paint(image)
        image.save(file, "PNG", 70)  # type: ignore[call-overload]
    path.write_bytes(file.data().data())


def _format_of(path: Path) -> str:
    file_format = path.suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        raise FileError(path, "a chart can be saved as .png or .svg only")
    return file_format
