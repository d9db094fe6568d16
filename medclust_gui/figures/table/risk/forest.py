"""Odds or hazard ratios as a forest plot with its numbers, and as a table."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import groupby
from math import isnan

import numpy as np

from medclust_gui.cohort.prediction.estimate import Estimate
from medclust_gui.cohort.risk.findings import Ratio, RatioTable, RiskAnalysis
from medclust_gui.figures.charts.chart import Axis, Chart, Intervals, Layer, Rule, Symbol, TextColumn
from medclust_gui.figures.palette import INK, MUTED
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.wording import shortened
from medclust_gui.workflows.table.prediction.wording import class_name, spell_p, spell_ratio
from medclust_gui.workflows.table.risk.table_one import INDENT

WIDEST = 20  # an interval past this ratio, or its inverse, ends in an arrow
LONGEST_EVENT = 55  # characters, in a title
TICKS = {150: (0.1, 1, 10), 25: (0.1, 0.3, 1, 3, 10), 0: (0.1, 0.2, 0.5, 1, 2, 5, 10)}  # by the range of the axis
OFFSET = 0.2  # of a row, between its middle and each of its two intervals
RATIOS_NOTE = "Ratios show association, not cause, and their p-values are not corrected."

Row = tuple[str, Ratio | None]  # None under a category's heading


def ratio_names(analysis: RiskAnalysis, table: RatioTable) -> tuple[str, str]:
    """The title of a table's plot, and what its ratios are called."""
    event = shortened(class_name(analysis.target, table.event), LONGEST_EVENT)
    if analysis.survival and table is analysis.survival.hazards:
        return f"Hazard of {event}", "Hazard ratio"
    return f"Odds of {event}" + (" against all others" if len(analysis.odds) > 1 else ""), "Odds ratio"


def forest_rows(ratios: Sequence[Ratio]) -> list[list[Row]]:
    """The rows of each factor. Several levels stand under one heading, which names their reference."""
    factors: list[list[Row]] = []
    for factor, found in groupby(ratios, lambda ratio: ratio.factor):
        own = list(found)
        if len(own) > 1 and own[0].reference:
            factors.append([(f"{factor}, vs {own[0].reference}", None), *((INDENT + each.level, each) for each in own)])
        else:
            factors.append([(each.label, each) for each in own])
    return factors


def forest_chart(rows: Sequence[Row], table: RatioTable, title: str, measure: str) -> Chart:
    """`rows` may be part of the `table`, whose parts then share one scale."""
    sides: list[tuple[str, str, Symbol, float]] = [
        ("crude", MUTED, "ring", -OFFSET),
        ("adjusted", INK, "square", OFFSET),
    ]
    if all(isnan(ratio.adjusted.value) for ratio in table.ratios):
        sides = [("crude", INK, "square", 0)]
    layers: list[Layer] = [Rule(x=1, colour=INK)]
    columns = []
    for side, colour, symbol, offset in sides:
        estimates = [getattr(ratio, side) if ratio else Estimate() for _, ratio in rows]
        values, low, high = np.transpose([astuple(each) for each in estimates])
        places = np.arange(len(rows)) + offset
        layers.append(Intervals(values, low, high, side.capitalize(), colour, positions=places, symbol=symbol))
        texts = [spell_ratio(getattr(ratio, side)) if ratio else "" for _, ratio in rows]
        columns.append(TextColumn(f"{side.capitalize()} (95% CI)", texts))
    columns.append(
        TextColumn("p", [spell_p(getattr(ratio, f"{sides[-1][0]}_p")) if ratio else "" for _, ratio in rows])
    )
    bounds = [0.5, 2, *(bound for each in table.ratios for bound in (*astuple(each.crude), *astuple(each.adjusted)))]
    low, high = max(np.nanmin(bounds) / 1.1, 1 / WIDEST), min(np.nanmax(bounds) * 1.1, WIDEST)
    ticks = next(ticks for least_range, ticks in TICKS.items() if high / low > least_range)
    return Chart(
        layers,
        title,
        Axis(measure, log=True, limits=(low, high), at=ticks),
        Axis(categories=[label for label, _ in rows]),
        columns=columns,
    )


def ratios_table(table: RatioTable) -> Table:
    rows = [
        [
            *(ratio.label, f"{ratio.n:,}", spell_ratio(ratio.crude), spell_p(ratio.crude_p)),
            *(spell_ratio(ratio.adjusted), spell_p(ratio.adjusted_p)),
        ]
        for ratio in table.ratios
    ]
    return Table(["Factor", "n", "Crude (95% CI)", "p", "Adjusted (95% CI)", "p"], rows)
