"""How far a chart's axes reach, and where their ticks go. Free of Qt."""

import math
from collections.abc import Iterator

import numpy as np

from medclust_gui.figures.charts import chart as charts
from medclust_gui.figures.charts.chart import Axis, Bars, Chart, HeatMap, Intervals, Numbers, Raster

# From left to right, or from bottom to top. On a log axis these are exponents.
Span = tuple[float, float]
Tick = tuple[float, str]

PADDING = 0.05


def on_axis(axis: Axis, values: Numbers | float) -> np.ndarray:
    """Values in the units of a `Span`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(np.asarray(values, float)) if axis.log else np.asarray(values, float)


def positions(layer: Bars | Intervals, count: int) -> np.ndarray:
    return np.arange(count, dtype=float) if layer.positions is None else np.asarray(layer.positions, float)


def bar_edges(bars: Bars) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each series, its bars' two sides and their two ends, as arrays (2, n)."""
    base: np.ndarray | float = 0.0
    width = bars.width if bars.stacked else bars.width / max(len(bars.series), 1)
    for index, series in enumerate(bars.series):
        values = np.asarray(series.values, float)
        side = positions(bars, len(values)) - bars.width / 2 + (0 if bars.stacked else index * width)
        yield np.stack([side, side + width]), np.stack([base + np.zeros_like(values), base + values])
        if bars.stacked:
            base = base + np.nan_to_num(values)


def colour_limits(heat_map: HeatMap) -> Span:
    if heat_map.limits is not None:
        low, high = heat_map.limits
    else:
        finite = heat_map.values[np.isfinite(heat_map.values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if heat_map.colours == "diverging":
            low, high = -max(-low, high), max(-low, high)
    return (low, high) if high - low > 1e-12 * abs(low) else (low - abs(low) / 2 - 0.5, low + abs(low) / 2 + 0.5)


def picture_of(chart: Chart) -> HeatMap | Raster | None:
    """The layer that fills the plotting area, if there is one."""
    return next((layer for layer in chart.layers if isinstance(layer, HeatMap | Raster)), None)


def picture_spans(picture: HeatMap | Raster) -> tuple[Span, Span]:
    cells, x_span = (picture.pixels, picture.x_span) if isinstance(picture, Raster) else (picture.values, None)
    rows, columns = np.maximum(cells.shape[:2], 1).tolist()
    return x_span or (-0.5, columns - 0.5), (rows - 0.5, -0.5)


def full_spans(chart: Chart) -> tuple[Span, Span]:
    """The spans of x and y that show everything."""
    if (picture := picture_of(chart)) is not None:
        return picture_spans(picture)
    reaches = [reach for layer in chart.layers for reach in _reach(layer)]
    standing = {layer.horizontal for layer in chart.layers if isinstance(layer, Bars)}
    x = _span(chart.x, [x for x, _ in reaches], from_zero=True in standing)
    y = _span(chart.y, [y for _, y in reaches], from_zero=False in standing)
    return x, y[::-1] if chart.y.categories else y


def _reach(layer: charts.Layer) -> Iterator[tuple[Numbers | float, Numbers | float]]:
    """Values of x and of y that the layer needs in view."""
    match layer:
        case charts.Line() | charts.Scatter() | charts.Mark():
            yield layer.x, layer.y
        case charts.Cards():
            yield np.add.outer(layer.x, (-layer.width / 2, layer.width / 2)), np.nan
            yield np.nan, np.add.outer(layer.y, (-layer.height / 2, layer.height / 2))
        case charts.Band():
            yield layer.x, np.append(layer.low, layer.high)
        case charts.Rule():
            yield np.nan if layer.x is None else layer.x, np.nan if layer.y is None else layer.y
        case Bars():
            for sides, ends in bar_edges(layer):
                yield (ends, sides) if layer.horizontal else (sides, ends)
        case Intervals():
            along, across = np.concatenate([layer.values, layer.low, layer.high]), positions(layer, len(layer.values))
            yield (along, across) if layer.horizontal else (across, along)


def _span(axis: Axis, reaches: list[Numbers | float], from_zero: bool) -> Span:
    if axis.limits is not None:
        start, end = on_axis(axis, axis.limits).tolist()
        if start != end and math.isfinite(end - start):
            return start, end
    if len(axis.categories):
        return -0.5, len(axis.categories) - 0.5
    values = np.concatenate([[], *(on_axis(axis, reach).ravel() for reach in reaches)])
    values = values[np.isfinite(values)]
    if not values.size:
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    size = max(abs(low), abs(high))
    padding = PADDING * (high - low) if high - low > 1e-12 * size else PADDING * size or 1.0
    if from_zero and not axis.log and low == 0:
        return 0.0, high + padding
    return low - padding, high + padding


def ticks(axis: Axis, span: Span, room: float) -> list[Tick]:
    """Round values within the span, about `room` of them at most."""
    low, high = sorted(span)
    room = max(room, 2)
    if not axis.ticks:
        return []
    if len(axis.categories):
        shown = range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(axis.categories)))
        return [(index, str(axis.categories[index])) for index in shown[:: max(math.ceil(len(shown) / room), 1)]]
    if len(axis.at):
        marks = [(float(on_axis(axis, value)), format(value, axis.tick_format or ",g")) for value in axis.at]
        return [mark for mark in marks if low - 1e-9 <= mark[0] <= high + 1e-9]
    if not axis.log:
        values, step = _round_values(low, high, room, axis.whole)
        return [
            (value, format(value, axis.tick_format) if axis.tick_format else _spell(value, step)) for value in values
        ]
    low, high = max(low, -300), min(high, 300)
    decades = range(math.floor(low), math.ceil(high) + 1)
    if (high - low) * 3 > 1.5 * room and high - low > 1.5:
        values = [10.0**decade for decade in decades if decade % math.ceil((high - low) / room) == 0]
    elif high - low > 0.9:
        values = [factor * 10.0**decade for decade in decades for factor in (1, 2, 5)]
    else:
        values = _round_values(10**low, 10**high, room, axis.whole)[0]
    marks = [(math.log10(value), format(value, axis.tick_format or "g")) for value in values]
    return [mark for mark in marks if low - 1e-9 <= mark[0] <= high + 1e-9]


def _round_values(low: float, high: float, room: float, whole: bool) -> tuple[list[float], float]:
    least = max((high - low) / room, 1 if whole else 1e-300)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least * (1 - 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    if len(multiples) < 2 and room < 5:  # one tick gives no scale
        return _round_values(low, high, room + 1, whole)
    return [multiple * step for multiple in multiples], step


def _spell(value: float, step: float) -> str:
    if 1e-5 < step < 1e7:
        return f"{value:,.{max(0, -math.floor(math.log10(step) + 1e-9))}f}".replace("-", "−")
    return f"{value:.10g}"
