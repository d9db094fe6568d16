"""Kaplan-Meier curves as a journal prints them: in steps, with intervals and the numbers at risk."""

from math import floor, isnan

import numpy as np

from medclust_gui.cohort.survival.curves import CurveSet, FollowUpSummary
from medclust_gui.figures.charts.chart import Axis, Band, Chart, Layer, Line, Scatter, TextRow
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.wording import shortened
from medclust_gui.review.colours import cluster_colours
from medclust_gui.workflows.table.prediction.survival import landmark, spell_time
from medclust_gui.workflows.table.prediction.wording import p_in_words, spell_share

MOST_BANDS = 4  # curves; more intervals than this hide each other
CURVES_NOTE = "Kaplan-Meier estimates. Bands are 95% intervals, and ticks mark patients who left follow-up."


def survival_chart(follow_up: FollowUpSummary, groups: CurveSet, event: str, colours: list[str] | None = None) -> Chart:
    colours = colours or list(cluster_colours(len(groups.curves)))
    bands: list[Layer] = []
    lines: list[Layer] = []
    rows = []
    for curve, colour in zip(groups.curves, colours, strict=True):
        times = curve.steps[0].repeat(2)[1:]
        survival, low, high = curve.steps[1:].repeat(2, axis=1)[:, :-1]
        bands.append(Band(times, low, high, colour=colour, opacity=0.13))
        lines.append(Line(times, survival, curve.name, colour))
        marks = [curve.at(time).value for time in curve.censored]
        lines.append(Scatter(curve.censored, marks, colour=colour, symbol="tick", size=6))
        rows.append(TextRow(curve.name, colour, [f"{n:,}" for n in curve.at_risk]))
    lowest = min(np.nanmin(curve.steps[1:3]) for curve in groups.curves)
    bottom = 0 if lowest < 0.7 else floor(20 * lowest) / 20 - 0.05  # a rare event would leave the curves on the ceiling
    test = "" if isnan(groups.p) else f": log-rank {p_in_words(groups.p)}"
    return Chart(
        [*bands, *lines] if len(bands) <= MOST_BANDS else lines,
        f"By {shortened(groups.by, 60)}{test}" if groups.by else "All patients",
        Axis(f"Follow-up ({follow_up.axis})", limits=(0, follow_up.everyone.steps[0, -1]), at=follow_up.ticks),
        Axis(f"Without {event}" if len(event) < 22 else "Without the event", limits=(bottom, 1.01), tick_format=".0%"),
        legend=False,
        rows=rows,
        rows_heading="Number at risk",
    )


def everyone(follow_up: FollowUpSummary) -> CurveSet:
    return CurveSet("", (follow_up.everyone,), np.nan, np.nan)


def survival_table(follow_up: FollowUpSummary, groups: CurveSet) -> Table:
    time = landmark(follow_up)
    rows = []
    for curve in groups.curves:
        median = spell_time(curve.median.value)
        if not isnan(curve.median.value):
            median += f" ({spell_time(curve.median.low)} to {spell_time(curve.median.high)})"
        rows.append([curve.name, f"{curve.n:,}", f"{curve.n_events:,}", spell_share(curve.at(time)), median])
    return Table(["Group", "Patients", "Events", f"Event-free at {time:,g} (95% CI)", "Median time (95% CI)"], rows)
