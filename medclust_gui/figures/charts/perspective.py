"""Renders 3-D charts through matplotlib, which needs no OpenGL. Any thread may call it."""

import io
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from medclust_gui.figures.charts.chart import Chart3D, Mesh, Scatter3D
from medclust_gui.figures.palette import Style
from medclust_gui.review.colours import cluster_colours

MESH_LINES = 48  # along each axis; a larger table is sampled evenly
MOST_POINTS = 4000  # likewise; a note says so

_matplotlib = Lock()  # its settings and font cache are global


@dataclass(frozen=True)
class Angle:
    """Where the viewer stands, in degrees."""

    elevation: float = 24
    azimuth: float = -58


def render_3d(
    chart: Chart3D, style: Style, size: tuple[float, float], angle: Angle, scale: float = 1, file_format: str = "png"
) -> bytes:
    """The bytes of a PNG or SVG file. `size` is in screen pixels, each of which gets `scale` × `scale` in a PNG."""
    with _matplotlib:
        import matplotlib
        from matplotlib.figure import Figure

        looks: Any = {
            "text.parse_math": False,  # a "$" in a column's name is only a dollar
            "svg.fonttype": "none",
            "font.size": 8,
            "grid.color": style.grid,
            **dict.fromkeys(("text.color", "axes.labelcolor"), style.ink),
            **dict.fromkeys(("xtick.color", "ytick.color", "axes.edgecolor"), style.muted),
            **dict.fromkeys(("figure.facecolor", "axes.facecolor"), style.background),
            **dict.fromkeys((f"axes3d.{axis}axis.panecolor" for axis in "xyz"), style.grid + "50"),
        }
        with matplotlib.rc_context(looks):
            figure = Figure((size[0] / 96, size[1] / 96))
            axes: Any = figure.add_axes((0, 0.05, 0.96, 0.9), projection="3d", elev=angle.elevation, azim=angle.azimuth)
            note = _draw_mesh(axes, chart) if isinstance(chart, Mesh) else _draw_points(axes, chart)
            axes.set(**{f"{axis}label": label for axis, label in zip("xyz", chart.axis_labels, strict=True)})
            axes.locator_params(nbins=5)
            axes.tick_params(pad=0)
            axes.set_box_aspect(None, zoom=0.92)
            figure.text(6 / size[0], 1 - 8 / size[1], chart.title, va="top", weight="bold", size=9)
            figure.text(6 / size[0], 4 / size[1], note, color=style.muted, size=7)
            file = io.BytesIO()
            quick: Any = {"pil_kwargs": {"compress_level": 1}} if file_format == "png" else {}
            figure.savefig(file, format=file_format, dpi=96 * scale, **quick)
            return file.getvalue()


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _draw_mesh(axes: Any, mesh: Mesh) -> str:
    rows, columns = (_evenly(count, MESH_LINES) for count in mesh.values.shape)
    heights = mesh.values[np.ix_(rows, columns)].astype(float)
    if min(heights.shape) < 2 or not np.isfinite(heights).any():
        return "A surface needs two rows and two columns."
    low, high = mesh.limits or (np.nanmin(heights), np.nanmax(heights))
    high = high if high > low else low + 1
    floor = low - 0.45 * (high - low)
    x, y = np.meshgrid(rows + 1, columns + 1, indexing="ij")
    shades = {"cmap": "viridis", "vmin": low, "vmax": high}
    axes.computed_zorder = False
    axes.contour(x, y, heights, np.linspace(low, high, 9), offset=floor, linewidths=0.6, **shades)
    axes.plot_surface(x, y, heights, rstride=1, cstride=1, linewidth=0, antialiased=False, zorder=3, **shades)
    axes.set_zlim(floor, high)
    for axis in "xy":
        axes.locator_params(axis, integer=True)
    if heights.shape == mesh.values.shape:
        return ""
    return f"{len(rows)} × {len(columns)} of {mesh.values.shape[0]:,} × {mesh.values.shape[1]:,} values shown"


def _draw_points(axes: Any, scatter: Scatter3D) -> str:
    from matplotlib.colors import to_rgba_array
    from matplotlib.lines import Line2D

    known = np.flatnonzero((scatter.groups >= 0) & np.isfinite(scatter.points).all(1))
    if not known.size:
        return "No row has all three values."
    shown = known[_evenly(len(known), MOST_POINTS)]
    colours = scatter.colours or cluster_colours(len(scatter.names))
    # One collection, so that near points hide far ones whatever their group.
    shades, area = to_rgba_array(list(colours), 0.85)[scatter.groups[shown]], np.clip(300 / len(shown) ** 0.5, 4, 24)
    axes.scatter(*scatter.points[shown].T, c=shades, s=area, linewidths=0, depthshade=False)
    keys = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours]
    axes.figure.legend(keys, scatter.names, loc="upper right", frameon=False, handletextpad=0)
    return "" if len(shown) == len(known) else f"{len(shown):,} of {len(known):,} points shown"
