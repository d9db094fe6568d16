"""A risk factor analysis in a report."""

from collections.abc import Sequence
from typing import TypeVar

from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.figures.pdf.document import Block, Charts, Heading, Notice, Paragraph, Table
from medclust_gui.figures.table.prediction.scores import caveat_blocks, scores_table, settings_note, verdicts
from medclust_gui.figures.table.risk import charts, tables
from medclust_gui.workflows.table.risk.results import groups_in_words, headline
from medclust_gui.workflows.table.risk.table_one import FOOTNOTE, table_one

T = TypeVar("T")

ROWS_PER_CHART = 36
REPORTED_SINGLE_FACTORS = 20


def blocks(analysis: RiskAnalysis) -> list[Block]:
    return [
        Heading("Risk factors"),
        Paragraph(headline(analysis)),
        *caveat_blocks(analysis.caveats),
        Paragraph(" ".join([groups_in_words(analysis), *analysis.notes])),
        Heading("Table 1", level=2),
        Table(*table_one(analysis)),
        Paragraph(FOOTNOTE, small=True),
        *_odds(analysis),
        *_models(analysis),
        *_structure(analysis),
    ]


def _odds(analysis: RiskAnalysis) -> list[Block]:
    results: list[Block] = [Heading("Odds ratios", level=2)]
    for odds in analysis.odds:
        title = tables.odds_title(analysis, odds)
        for ratios in _pages(odds.ratios):
            results.append(Charts([charts.forest_chart(ratios, title)], per_row=1, height_mm=24 + 5.5 * len(ratios)))
        results += [
            *map(Notice, odds.warnings),
            tables.odds_table(odds),
            Paragraph(f"{odds.basis} {tables.ODDS_NOTE}", small=True),
        ]
    return results


def _models(analysis: RiskAnalysis) -> list[Block]:
    models = tables.scores_by_model(analysis)
    factors = charts.ranked_factors(analysis)
    best = factors[:REPORTED_SINGLE_FACTORS]
    return [
        Heading("Prediction", level=2),
        scores_table(models),
        Paragraph(verdicts(models)),
        Paragraph(tables.MODELS_NOTE.format(validation=analysis.validation), small=True),
        settings_note(analysis.settings),
        Charts(charts.roc_charts(analysis), height_mm=90),
        Charts(
            [charts.single_factor_chart(best)],
            f"The best {len(best)} of {len(factors)} factors." if len(best) < len(factors) else "",
            per_row=1,
            height_mm=24 + 7 * len(best),
        ),
        tables.single_factor_table(best),
    ]


def _structure(analysis: RiskAnalysis) -> list[Block]:
    structure = analysis.structure
    results: list[Block] = [Heading("How the factors go together", level=2)]
    if len(structure.correlated) > 1:
        height = min(50 + 6 * len(structure.correlated), 190)
        heat_map = charts.correlation_chart(structure, "Pearson")
        results.append(Charts([heat_map], tables.CORRELATION_NOTE, per_row=1, height_mm=height))
    results.append(Charts([charts.scree_chart(structure), charts.loadings_chart(structure)], tables.COMPONENTS_NOTE))
    if len(analysis.measured_by_p) >= 3:
        scatter = charts.three_factor_chart(analysis, analysis.measured_by_p[:3])
        results.append(Charts([scatter], "The three measured factors with the smallest p.", per_row=1, height_mm=95))
    if analysis.normality:
        note = Paragraph(tables.NORMALITY_NOTE, small=True)
        results += [Heading("Normality", level=2), tables.normality_table(analysis), note]
    return results


def _pages(rows: Sequence[T]) -> list[Sequence[T]]:
    return [rows[start : start + ROWS_PER_CHART] for start in range(0, len(rows), ROWS_PER_CHART)]
