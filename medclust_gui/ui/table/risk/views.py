"""The tabs of a risk factor analysis."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.figures.pdf.document import Table
from medclust_gui.figures.table.prediction.scores import scores_table, verdicts
from medclust_gui.figures.table.prediction.survival import CURVES_NOTE, everyone, survival_chart, survival_table
from medclust_gui.figures.table.risk import charts, tables
from medclust_gui.ui.charts.surface import SurfaceWidget
from medclust_gui.ui.table.prediction.parts import chooser, instead, long_page, plotted, stacked, tabled
from medclust_gui.ui.widgets.controls import described, label, row
from medclust_gui.workflows.table.prediction.survival import follow_up_in_words
from medclust_gui.workflows.table.prediction.wording import class_name
from medclust_gui.workflows.table.risk.table_one import footnote, table_one

FRAME_HEIGHT, ROW_HEIGHT = 90, 26  # pixels of a chart with one row for each factor
MOST_SINGLE_FACTORS = 60  # in the chart; the table has all


def table_one_view(analysis: RiskAnalysis) -> QWidget:
    return stacked(
        tabled(Table(*table_one(analysis)), "Table 1"), label(" ".join([*analysis.notes, footnote(analysis)]), "muted")
    )


def survival_view(analysis: RiskAnalysis, report: Callable[[list[int]], None]) -> QWidget:
    """`report` is told the places, among the factors, of the curves that the report should draw."""
    if (survival := analysis.survival) is None:
        return instead("Press Follow-up… and name the time to the event, then analyse again.")
    follow_up, event = survival.follow_up, class_name(analysis.target, survival.hazards.event)
    sets = [everyone(follow_up), *survival.by_factor]
    reported = {place for place, each in enumerate(survival.by_factor) if each.by in analysis.settings.curves}
    factor = chooser("Factor", "A measurement is cut into thirds.", [each.by or "All patients" for each in sets])
    in_report = described(QCheckBox("In the report"), "In the report", "With none ticked, it has those of smallest p.")
    chart = plotted(survival_chart(follow_up, sets[0], event), 300)
    table = tabled(survival_table(follow_up, sets[0]), "Survival")

    def show(place: int) -> None:
        chart.show_chart(survival_chart(follow_up, sets[place], event))
        table.show_table(survival_table(follow_up, sets[place]))
        table.fit_height()
        in_report.setEnabled(place > 0)
        in_report.setChecked(place - 1 in reported)

    def toggle() -> None:
        reported.symmetric_difference_update([factor.currentIndex() - 1])
        report(sorted(reported))

    factor.currentIndexChanged.connect(show)
    in_report.clicked.connect(toggle)
    show(0)
    words = " ".join([follow_up_in_words(follow_up), *follow_up.notes, CURVES_NOTE])
    return long_page(row(factor, in_report, None), chart, table, label(words, "muted"))


def models_view(analysis: RiskAnalysis) -> QWidget:
    models = tables.scores_by_model(analysis)
    return long_page(
        tabled(scores_table(models), "Scores", whole=True),
        row(*(plotted(chart, 300) for chart in charts.roc_charts(analysis))),
        label(verdicts(models)),
        label(tables.models_note(analysis), "muted"),
    )


def single_factors_view(analysis: RiskAnalysis) -> QWidget:
    factors = charts.ranked_factors(analysis)
    drawn = factors[:MOST_SINGLE_FACTORS]
    return long_page(
        plotted(charts.single_factor_chart(drawn), FRAME_HEIGHT + ROW_HEIGHT * len(drawn)),
        label(tables.SINGLE_FACTORS_NOTE, "muted"),
        tabled(tables.single_factor_table(factors), "Each factor alone", whole=True),
    )


def correlation_view(analysis: RiskAnalysis) -> QWidget:
    if len(analysis.structure.correlated) < 2:
        return instead("Correlations need two factors that are measured or have two levels. Choose more columns.")
    method = chooser(
        "Method", "Spearman's uses ranks, so it suits skewed values and outliers.", ["Pearson", "Spearman"]
    )
    chart = plotted(charts.correlation_chart(analysis.structure, method.currentText()))
    method.currentTextChanged.connect(lambda name: chart.show_chart(charts.correlation_chart(analysis.structure, name)))
    heading = row(method, label(tables.CORRELATION_NOTE, "muted"))
    heading.setStretch(1, 1)
    return stacked(heading, chart)


def normality_view(analysis: RiskAnalysis) -> QWidget:
    checks = analysis.normality
    if not checks:
        return instead("Only measured factors can be normal. Choose some among the baseline columns.")
    table = tabled(tables.normality_table(analysis), "Normality")
    table.setToolTip("Choose a row to see that factor's quantile plot.")
    chart = plotted(charts.quantile_chart(analysis, checks[0].factor), 190)
    table.currentCellChanged.connect(
        lambda line, *_: chart.show_chart(charts.quantile_chart(analysis, checks[line].factor))
    )
    return stacked(table, chart, label(tables.NORMALITY_NOTE, "muted"))


def components_view(analysis: RiskAnalysis) -> QWidget:
    both = row(plotted(charts.scree_chart(analysis.structure)), plotted(charts.loadings_chart(analysis.structure)))
    both.setStretch(0, 2)
    both.setStretch(1, 3)
    return stacked(both, label(tables.COMPONENTS_NOTE, "muted"))


def three_factor_view(analysis: RiskAnalysis) -> QWidget:
    factors = analysis.measured_by_p
    if len(factors) < 3:
        return instead("This plot needs three measured factors. Choose more among the baseline columns.")
    axes = [chooser(f"{axis} axis", f"The factor along the {axis} axis.", factors, at) for at, axis in enumerate("xyz")]
    scatter = SurfaceWidget()
    scatter.setToolTip("Drag, or use the arrow keys, to turn the plot.")

    def draw() -> None:
        scatter.show_chart(charts.three_factor_chart(analysis, [axis.currentText() for axis in axes]))

    for axis in axes:
        axis.currentIndexChanged.connect(draw)
    draw()
    scatter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return stacked(row(*axes), scatter)
