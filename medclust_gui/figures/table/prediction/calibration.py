"""Calibration, and the scores at a threshold."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np

from medclust_gui.cohort.prediction.calibration import STEPS, Calibration
from medclust_gui.cohort.prediction.estimate import proportion
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.figures.charts.chart import Axis, Chart, Intervals, Line, Rule
from medclust_gui.figures.palette import INK, MUTED
from medclust_gui.figures.pdf.document import Table
from medclust_gui.workflows.table.prediction.wording import spell_share

CALIBRATION_NOTE = (
    "Calibration sets the observed rate, with its 95% interval, against the mean predicted risk in groups of rising "
    "risk. A slope of 1 is right; below it the risks are too extreme."
)


def calibration_chart(calibration: Calibration, title: str) -> Chart:
    predicted = calibration.groups[:, 0]
    values, low, high = np.transpose([astuple(proportion(events, n)) for _, events, n in calibration.groups.tolist()])
    limits = (0, min(np.ceil(10.5 * max(high.max(), predicted.max())) / 10, 1))
    return Chart(
        [
            Line([0, 1], [0, 1], "Ideal", MUTED, dashed=True),
            Intervals(
                values,
                low,
                high,
                f"Observed; slope {calibration.slope.spelled('z.2f')}",
                INK,
                positions=predicted,
                horizontal=False,
                symbol="dot",
            ),
        ],
        title,
        Axis("Predicted risk", limits=limits, tick_format=".0%"),
        Axis("Observed rate", limits=limits, tick_format=".0%"),
    )


def threshold_chart(calibration: Calibration, threshold: float | None) -> Chart:
    thresholds, chosen = np.arange(STEPS + 1) / STEPS, calibration.at(threshold).threshold
    below = (np.cumsum(calibration.counts, axis=1) - calibration.counts) / calibration.counts.sum(axis=1, keepdims=True)
    return Chart(
        [
            Line(thresholds, 1 - below[1], "Sensitivity"),
            Line(thresholds, below[0], "Specificity"),
            Rule(x=chosen, colour=INK),
        ],
        "By threshold",
        Axis("Risk from which a patient is called positive", limits=(0, 1), tick_format=".0%"),
        Axis(limits=(0, 1.01), tick_format=".0%"),
    )


def threshold_table(by_model: Mapping[str, Scores], threshold: float | None) -> Table:
    points = {name: scores.calibration.at(threshold) for name, scores in by_model.items() if scores.calibration}
    rows = [
        [name, *map(spell_share, (each.sensitivity, each.specificity, each.ppv, each.npv)), f"{each.positive:.0%}"]
        for name, each in points.items()
    ]
    first = f"Positive from a risk of {100 * next(iter(points.values())).threshold:.3g}%"
    return Table([first, "Sensitivity", "Specificity", "PPV", "NPV", "Called positive"], rows)


def threshold_note(threshold: float | None) -> str:
    origin = "The threshold is the event's rate in this cohort."
    if threshold is not None:
        origin = "The threshold was set by the user; one picked from these same scores flatters them."
    return f"{origin} Predictive values (PPV, NPV) hold only where the event is as common as here."
