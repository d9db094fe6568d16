"""What a chart shows, apart from where it is drawn. Free of Qt, so any thread may build one.

All text is plain text. A colour is "#rrggbb", or one of `INK`, `MUTED`, `ACCENT` and `WARNING` from `palette`, which
suit both screen and paper; None takes the next cluster colour. Points that are NaN are left out. A layer with a
`label` appears in the legend.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

Numbers = np.ndarray | Sequence[float]
Symbol = Literal["dot", "ring", "square", "diamond", "cross", "plus", "tick"]


@dataclass(frozen=True, eq=False)
class Line:
    x: Numbers
    y: Numbers
    label: str = ""
    colour: str | None = None
    _: KW_ONLY
    dashed: bool = False
    markers: bool = False  # dots on the points, which can then be clicked
    width: float = 1.6


@dataclass(frozen=True, eq=False)
class Band:
    """The filled area between two curves: an interval, a histogram or a silhouette profile."""

    x: Numbers
    low: Numbers | float
    high: Numbers
    label: str = ""
    colour: str | None = None
    _: KW_ONLY
    opacity: float = 0.25


@dataclass(frozen=True, eq=False)
class Scatter:
    x: Numbers
    y: Numbers
    label: str = ""
    colour: str | None = None
    _: KW_ONLY
    symbol: Symbol = "dot"
    size: float | None = None  # pixels; None suits the number of points
    ids: np.ndarray | None = None  # what a click reports in place of the index; the lasso takes only points with ids


@dataclass(frozen=True, eq=False)
class Series:
    values: Numbers
    label: str = ""
    colour: str | Sequence[str] | None = None  # or one for each bar


@dataclass(frozen=True, eq=False)
class Bars:
    """One bar for each value of each series, side by side unless stacked."""

    series: Sequence[Series]
    _: KW_ONLY
    positions: Numbers | None = None  # 0, 1, 2, ... are the places of an axis's categories
    width: float = 0.8
    stacked: bool = False
    horizontal: bool = False
    value_format: str = ""  # such as ".0%": writes each value on its bar, where there is room


@dataclass(frozen=True, eq=False)
class Intervals:
    """Estimates with their intervals, as in a forest plot. An arrow marks one that runs off the axis."""

    values: Numbers
    low: Numbers
    high: Numbers
    label: str = ""
    colour: str | None = None
    _: KW_ONLY
    positions: Numbers | None = None
    horizontal: bool = True
    symbol: Symbol = "square"


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A matrix or a grey image, row 0 at the top. Cell (row, column) is centred on x = column, y = row."""

    values: np.ndarray
    label: str = ""  # of the colour bar
    _: KW_ONLY
    colours: Literal["sequential", "diverging", "grey"] = "sequential"
    limits: tuple[float, float] | None = None
    value_format: str = ""  # such as ".2f": writes each value in its cell, where there is room
    colour_bar: bool = True


@dataclass(frozen=True, eq=False)
class Raster:
    """RGB bytes (rows, columns, 3), placed like a heat map and never smoothed."""

    pixels: np.ndarray
    x_span: tuple[float, float] | None = None  # its left and right edge, if columns are not the unit of x


@dataclass(frozen=True, eq=False)
class Cards:
    """Boxes of text centred on points, such as a tree's nodes, each with a bar of shares along its foot."""

    x: Numbers
    y: Numbers
    texts: Sequence[tuple[str, str, str]]  # title, which may break at its "\n"; verdict, if any; footer
    shares: np.ndarray  # (cards, parts), each row summing to 1
    colours: Sequence[str]  # of the parts
    _: KW_ONLY
    width: float  # in the units of the axes
    height: float
    ids: np.ndarray | None = None  # as for a scatter


@dataclass(frozen=True)
class Rule:
    """A reference line across the whole chart, at this x or this y."""

    _: KW_ONLY
    x: float | None = None
    y: float | None = None
    text: str = ""
    colour: str | None = None  # None is muted


@dataclass(frozen=True)
class Mark:
    """A few words beside a point."""

    x: float
    y: float
    text: str
    colour: str | None = None  # None is ink


Layer = Line | Band | Scatter | Bars | Intervals | HeatMap | Raster | Cards | Rule | Mark


@dataclass(frozen=True)
class Axis:
    label: str = ""
    _: KW_ONLY
    log: bool = False
    categories: Sequence[str] = ()  # names at 0, 1, 2, ...; on the y axis the first is at the top
    limits: tuple[float, float] | None = None  # high before low turns the axis round
    whole: bool = False  # ticks on whole numbers only
    tick_format: str = ""  # such as ".0%"
    ticks: bool = True
    at: Sequence[float] = ()  # where the ticks go, in place of round values


@dataclass(frozen=True)
class TextColumn:
    """Figures to the right of the data, one for each category of the y axis, as in a forest plot."""

    heading: str
    texts: Sequence[str]


@dataclass(frozen=True)
class TextRow:
    """Figures below the data, one for each place in the x axis's `at`, such as the numbers at risk."""

    label: str
    colour: str
    texts: Sequence[str]


@dataclass(frozen=True, eq=False)
class Chart:
    layers: Sequence[Layer]
    title: str = ""
    x: Axis = Axis()
    y: Axis = Axis()
    _: KW_ONLY
    equal_aspect: bool = False
    legend: bool = True
    sides: tuple[str, str] = ("", "")  # written at the left and right edge at any zoom, such as ("R", "L")
    columns: Sequence[TextColumn] = ()
    rows: Sequence[TextRow] = ()
    rows_heading: str = ""


@dataclass(frozen=True, eq=False)
class Mesh:
    """A matrix as a surface over (row, column), with its contours below."""

    values: np.ndarray
    title: str = ""
    axis_labels: tuple[str, str, str] = ("Row", "Column", "Value")
    limits: tuple[float, float] | None = None  # of height and colour, to compare several meshes


@dataclass(frozen=True, eq=False)
class Scatter3D:
    """Points (n, 3), coloured by their group's index into `names`. Group -1 is left out."""

    points: np.ndarray
    groups: np.ndarray
    names: Sequence[str]
    title: str = ""
    axis_labels: tuple[str, str, str] = ("", "", "")
    colours: Sequence[str] = ()


Chart3D = Mesh | Scatter3D


def scatters_by_group(
    points: np.ndarray, groups: np.ndarray, names: Sequence[str], colours: Sequence[str] = ()
) -> list[Scatter]:
    """One layer for each name, whose ids are row numbers of `points` (n, 2). Group -1 is left out."""
    members = [np.flatnonzero(groups == group) for group in range(len(names))]
    return [
        Scatter(points[ids, 0], points[ids, 1], name, colours[group] if colours else None, ids=ids)
        for group, (name, ids) in enumerate(zip(names, members, strict=True))
    ]
