from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from medclust_gui.figures.charts import chart as c
from medclust_gui.figures.charts.chart_file import PNG_SCALE, save_chart
from medclust_gui.jobs.errors import FileError
from medclust_gui.review.colours import rgb
from tests.figures.builders import MARKUP, gallery, grey_image

pytestmark = pytest.mark.usefixtures("qapp")
CHARTS = gallery()
RED = "#ff0000"
BARE = c.Axis(limits=(0, 100), ticks=False)


def where(path, colour):
    """The rows and columns that have this colour, as shares of the picture."""
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    found = np.argwhere(np.abs(pixels - rgb(colour)).max(axis=2) < 125)
    return (found / pixels.shape[:2]).T


@pytest.mark.parametrize("name", CHARTS)
def test_every_kind_is_saved_from_a_worker(name, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(save_chart, CHARTS[name], tmp_path / "chart.png", (400, 300)).result()
    picture = Image.open(tmp_path / "chart.png")
    assert picture.size == (400 * PNG_SCALE, 300 * PNG_SCALE)
    assert np.mean(np.asarray(picture.convert("L")) < 200) > 0.01


@pytest.mark.parametrize("name", ["lines", "stacked", "forest", "mesh", "space"])
def test_markup_stays_text(name, tmp_path):
    save_chart(CHARTS[name], tmp_path / "chart.svg")
    assert MARKUP in [text.text for text in ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")]


def test_svg_matches_png_with_values_in_the_millions(tmp_path):
    chart = c.Chart([c.Line(5e6 + np.arange(4), [0, 3, 1, 2], colour=RED, width=4)])
    for name in ("chart.png", "chart.svg"):
        save_chart(chart, tmp_path / name, (400, 300))
    image = QImage(1200, 900, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(tmp_path / "chart.svg")).render(painter)
    image.save(str(tmp_path / "from-svg.png"))
    svg, png = (set(map(tuple, where(tmp_path / name, RED).T)) for name in ("from-svg.png", "chart.png"))
    assert len(svg & png) > 0.9 * len(svg | png)


@pytest.mark.parametrize("count", [1, 50_000])
def test_sparse_and_dense_scatters_land_alike(count, tmp_path):
    chart = c.Chart([c.Scatter(np.full(count, 25), np.full(count, 75), colour=RED)], x=BARE, y=BARE)
    save_chart(chart, tmp_path / "chart.png", (600, 600))
    assert where(tmp_path / "chart.png", RED).mean(axis=1) == pytest.approx([0.255, 0.255], abs=0.002)


def test_one_spike_survives_in_a_long_line(tmp_path):
    values = np.full(300_000, 10.0)
    values[100_001] = 90
    chart = c.Chart([c.Line(np.linspace(0, 100, len(values)), values, colour=RED)], x=BARE, y=BARE)
    save_chart(chart, tmp_path / "chart.png", (600, 600))
    rows, columns = where(tmp_path / "chart.png", RED)
    assert (rows.min(), columns[rows.argmin()]) == pytest.approx((0.108, 0.337), abs=0.005)


@pytest.mark.parametrize("size", [2, 200])
def test_an_image_is_neither_flipped_nor_turned(size, tmp_path):
    values = np.ones((size, size))
    values[: size // 2, size // 2 :] = 0
    save_chart(grey_image(values), tmp_path / "chart.png", (300, 300))
    assert where(tmp_path / "chart.png", "#000000").mean(axis=1) == pytest.approx([0.26, 0.74], abs=0.01)


@given(st.lists(st.floats(width=32), max_size=5), st.booleans(), st.booleans(), st.integers(1, 200))
def test_any_numbers_in_any_box_can_be_drawn(tmp_path_factory, values, log, equal, size):
    layers = [
        c.Line(values, values[::-1], "line", markers=True, dashed=True),
        c.Band(values, 0, values),
        c.Scatter(values, values),
        c.Bars([c.Series(values)], value_format=".1f"),
        c.Intervals(values, values[::-1], values),
        *(c.Rule(x=value, text="rule") for value in values),
        *(c.Mark(value, 1, "mark") for value in values),
    ]
    path = tmp_path_factory.getbasetemp() / "any.png"
    for shown in (layers, [c.HeatMap(np.array([values]), value_format=".1f")]):
        save_chart(c.Chart(shown, x=c.Axis(log=log and shown is layers), equal_aspect=equal), path, (size, 120))
        assert Image.open(path).width == size * PNG_SCALE


@pytest.mark.parametrize(
    "chart",
    [c.Mesh(np.ones((5, 5))), c.Mesh(np.ones((5, 1))), c.Scatter3D(np.full((2, 3), np.nan), np.zeros(2, int), ["a"])],
)
def test_3d_charts_of_next_to_nothing(chart, tmp_path):
    save_chart(chart, tmp_path / "chart.svg")
    assert ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")


def test_failures_raise(tmp_path):
    with pytest.raises(FileError, match=r"\.png or \.svg"):
        save_chart(CHARTS["bars"], tmp_path / "chart.jpg")
    with pytest.raises(FileNotFoundError):
        save_chart(CHARTS["bars"], tmp_path / "absent" / "chart.png")


def test_a_raster_lies_on_its_span(tmp_path):
    pixels = np.full((2, 4, 3), 255, np.uint8)
    pixels[0, 3] = rgb(RED)
    layers = [c.Raster(pixels, (100, 500)), c.Scatter([450], [0], colour="#0000ff")]
    save_chart(c.Chart(layers, x=c.Axis(ticks=False), y=c.Axis(ticks=False)), tmp_path / "chart.png", (600, 600))
    for colour in (RED, "#0000ff"):
        assert where(tmp_path / "chart.png", colour).mean(axis=1) == pytest.approx([0.255, 0.867], abs=0.003)


def test_sides_stay_in_view_at_any_zoom(tmp_path):
    chart = c.Chart([c.HeatMap(np.eye(3))], sides=("R", "L"))
    save_chart(chart, tmp_path / "chart.svg", zoom=((0.4, 0.5), (0, 0.1)))
    texts = {text.text: text.get("x") for text in ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")}
    assert 0 < float(texts["R"]) < 100 < 500 < float(texts["L"]) < 640
