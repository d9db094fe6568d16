"""The target's rate in each subgroup, as a chart and as a table."""

from collections.abc import Sequence

from medclust_gui.cohort.survival.curves import CurveSet
from medclust_gui.figures.charts.chart import Axis, Chart, Intervals, Layer, Rule, TextColumn
from medclust_gui.figures.pdf.document import Table
from medclust_gui.workflows.table.outcomes import Outcomes
from medclust_gui.workflows.table.prediction.wording import spell_share

OUTCOMES_NOTE = "Rates have 95% Wilson intervals. The target took no part in the clustering."


def rates_chart(outcomes: Outcomes, code: int, colours: Sequence[str]) -> Chart:
    rates, counts = outcomes.rates(code), outcomes.counts
    overall = counts[:, code].sum() / counts.sum()
    layers: list[Layer] = [Rule(x=overall)]
    layers += [
        Intervals([rate.value], [rate.low], [rate.high], colour=colour, positions=[place])
        for place, (rate, colour) in enumerate(zip(rates, colours, strict=True))
    ]
    highest = max(rate.high for rate, own in zip(rates, counts, strict=True) if own.any())
    return Chart(
        layers,
        f"Rate of {outcomes.event_name(code)}",
        Axis(f"The line is all patients, {overall:.1%}", limits=(0, min(1.1 * highest, 1)), tick_format=".0%"),
        Axis(categories=outcomes.subgroups.titles),
        columns=[
            TextColumn("Patients", [f"{own[code]:,} of {own.sum():,}" for own in counts]),
            TextColumn("Rate (95% CI)", [spell_share(rate, 1) for rate in rates]),
        ],
    )


def rates_table(outcomes: Outcomes) -> Table:
    """A row for each class, since their names are the longer ones."""
    rows = [[outcomes.target.classes[code], *map(spell_share, outcomes.rates(code))] for code in outcomes.events]
    header = [f"Subgroup {number} (n={own.sum():,})" for number, own in enumerate(outcomes.counts, 1)]
    return Table([outcomes.target.name, *header], rows)


def curve_colours(outcomes: Outcomes, curves: CurveSet, colours: Sequence[str]) -> list[str]:
    """A subgroup in which nobody was followed has no curve."""
    return [colours[outcomes.subgroups.titles.index(curve.name)] for curve in curves.curves]
