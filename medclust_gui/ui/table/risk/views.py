"""The tabs of a risk factor analysis."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.figures.pdf.document import Table
from medclust_gui.figures.table.prediction.scores import scores_table, verdicts
from medclust_gui.figures.table.risk import charts, tables
from medclust_gui.ui.charts.surface import SurfaceWidget
from medclust_gui.ui.table.prediction.parts import chooser, long_page, plotted, stacked, tabled
from medclust_gui.ui.widgets.controls import label, row
from medclust_gui.workflows.table.risk.table_one import FOOTNOTE, table_one

FRAME_HEIGHT, ROW_HEIGHT = 90, 26  # pixels of a chart with one row for each factor
MOST_SINGLE_FACTORS = 60  # in the chart; the table has all


def table_one_view(analysis: RiskAnalysis) -> QWidget:
    return stacked(
        tabled(Table(*table_one(analysis)), "Table 1"), label(" ".join([*analysis.notes, FOOTNOTE]), "muted")
    )


def models_view(analysis: RiskAnalysis) -> QWidget:
    models = tables.scores_by_model(analysis)
    return long_page(
        tabled(scores_table(models), "Scores", whole=True),
        row(*(plotted(chart, 300) for chart in charts.roc_charts(analysis))),
        label(verdicts(models)),
        label(tables.MODELS_NOTE.format(validation=analysis.validation), "muted"),
    )


def single_factors_view(analysis: RiskAnalysis) -> QWidget:
    factors = charts.ranked_factors(analysis)
    drawn = factors[:MOST_SINGLE_FACTORS]
    return long_page(
        plotted(charts.single_factor_chart(drawn), FRAME_HEIGHT + (ROW_HEIGHT + 4) * len(drawn)),
        tabled(tables.single_factor_table(factors), "Each factor alone", whole=True),
    )


def correlation_view(analysis: RiskAnalysis) -> QWidget:
    if len(analysis.structure.correlated) < 2:
        return _instead("Correlations need two factors that are measured or have two levels. Choose more columns.")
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
        return _instead("Only measured factors can be normal. Choose some among the baseline columns.")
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
        return _instead("This plot needs three measured factors. Choose more among the baseline columns.")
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


def _instead(message: str) -> QWidget:
    return stacked(label(message, "muted"), None)
