"""A risk factor analysis in a report: the findings first, and the long lists left to the CSV files."""

from collections.abc import Iterator

import numpy as np

from medclust_gui.cohort.risk.findings import RatioTable, RiskAnalysis, Survival
from medclust_gui.figures.pdf.document import Block, Charts, Heading, Notice, Paragraph, Table
from medclust_gui.figures.table.prediction.calibration import (
    CALIBRATION_NOTE,
    calibration_chart,
    threshold_note,
    threshold_table,
)
from medclust_gui.figures.table.prediction.scores import flagged_blocks, scores_table
from medclust_gui.figures.table.prediction.survival import CURVES_NOTE, survival_chart
from medclust_gui.figures.table.risk import charts, tables
from medclust_gui.figures.table.risk.forest import RATIOS_NOTE, Row, forest_chart, forest_rows, ratio_names
from medclust_gui.workflows.table.prediction.wording import class_name
from medclust_gui.workflows.table.risk.results import headline, main_findings
from medclust_gui.workflows.table.risk.table_one import footnote, table_one

ROWS_PER_CHART, ROW_MM, FRAME_MM = 28, 6.6, 28
MOST_FOREST_ROWS = 84  # of all classes together
REPORTED_SINGLE_FACTORS, REPORTED_CURVES, MOST_CORRELATED = 15, 4, 20


def blocks(analysis: RiskAnalysis) -> list[Block]:
    return [
        Heading(f"Risk factors for {analysis.target}"),
        *map(Paragraph, [headline(analysis), *main_findings(analysis)]),
        *map(Notice, analysis.caveats.warnings),
        Heading(f"Table 1. Patients by {analysis.target}", level=2),
        Table(*table_one(analysis, for_print=True)),
        Paragraph(" ".join([footnote(analysis, for_print=True), *analysis.notes]), small=True),
        *(_survival(analysis, analysis.survival) if analysis.survival else _odds(analysis)),
        *_models(analysis),
        *_further(analysis),
        *flagged_blocks(analysis.caveats, "flagged-columns.csv"),
    ]


def _odds(analysis: RiskAnalysis) -> list[Block]:
    most = MOST_FOREST_ROWS // min(len(analysis.odds), 6)
    forests = (_forest(analysis, odds, most, "Logistic regression.", "odds-ratios.csv") for odds in analysis.odds)
    return [Heading("Odds ratios", level=2), *(block for forest in forests for block in forest)]


def _survival(analysis: RiskAnalysis, survival: Survival) -> list[Block]:
    method = f"Cox regression, with {analysis.settings.ties.capitalize()}'s method for tied times."
    results = [
        Heading("Hazard ratios", level=2),
        *_forest(analysis, survival.hazards, MOST_FOREST_ROWS, method, "hazard-ratios.csv"),
    ]
    shown = [each for each in survival.by_factor if each.by in analysis.settings.curves]
    caption = CURVES_NOTE
    if not shown:
        shown = sorted(survival.by_factor, key=lambda each: np.nan_to_num(each.p, nan=2))[:REPORTED_CURVES]
        if len(shown) < len(survival.by_factor):
            caption += (
                f" The {len(shown)} of {len(survival.by_factor)} factors with the smallest p; log-rank.csv has all."
            )
    if shown:
        event = class_name(analysis.target, survival.hazards.event)
        curves = [survival_chart(survival.follow_up, each, event) for each in shown]
        height = 66 + 4 * max(len(each.curves) for each in shown)
        results += [
            Heading("Survival", level=2),
            Charts(curves, f"{caption} A measurement is cut into thirds.", height_mm=height),
        ]
    return results


def _forest(analysis: RiskAnalysis, table: RatioTable, most_rows: int, method: str, file_name: str) -> list[Block]:
    factors = forest_rows(table.ratios)
    caption = f"{method} {table.basis} {RATIOS_NOTE}"
    if sum(map(len, factors)) > most_rows:
        least_p = [min(np.nan_to_num(ratio.crude_p, nan=2) for _, ratio in rows if ratio) for rows in factors]
        ranked = np.argsort(least_p, kind="stable")
        kept = np.sort(ranked[: max(np.count_nonzero(np.cumsum([len(factors[at]) for at in ranked]) <= most_rows), 1)])
        caption += (
            f" Shown are the {len(kept)} of {len(factors)} factors with the smallest crude p; {file_name} has all."
        )
        factors = [factors[at] for at in kept]
    pages = list(_pages(factors))
    return [
        *(
            Charts(
                [forest_chart(rows, table, *ratio_names(analysis, table))],
                caption if rows is pages[-1] else "",
                per_row=1,
                height_mm=FRAME_MM + ROW_MM * len(rows),
            )
            for rows in pages
        ),
        *map(Notice, table.warnings),
    ]


def _pages(factors: list[list[Row]]) -> Iterator[list[Row]]:
    """No factor is parted from its heading."""
    page: list[Row] = []
    for rows in factors:
        if page and len(page) + len(rows) > ROWS_PER_CHART:
            yield page
            page = []
        page += rows
    if page:
        yield page


def _models(analysis: RiskAnalysis) -> list[Block]:
    models, threshold = tables.scores_by_model(analysis), analysis.settings.threshold
    results: list[Block] = [
        Heading("Prediction", level=2),
        scores_table(models),
        Paragraph(tables.models_note(analysis), small=True),
    ]
    roc, on_components = charts.roc_charts(analysis)
    if calibration := analysis.models[0].scores.calibration:
        both = [roc, calibration_chart(calibration, "Calibration of logistic regression")]
        results += [
            Charts(both, CALIBRATION_NOTE, height_mm=78),
            threshold_table(dict([*models.items()][:3]), threshold),
            Paragraph(threshold_note(threshold), small=True),
        ]
    else:
        results.append(Charts([roc, on_components], height_mm=78))
    factors = charts.ranked_factors(analysis)
    best = factors[:REPORTED_SINGLE_FACTORS]
    caption = tables.SINGLE_FACTORS_NOTE
    if len(best) < len(factors):
        caption += f" The best {len(best)} of {len(factors)}; single-factors.csv has all."
    return [*results, Charts([charts.single_factor_chart(best)], caption, per_row=1, height_mm=24 + ROW_MM * len(best))]


def _further(analysis: RiskAnalysis) -> list[Block]:
    results: list[Block] = []
    if 1 < (count := len(analysis.structure.correlated)) <= MOST_CORRELATED:
        heat_map = charts.correlation_chart(analysis.structure, "Spearman")
        results.append(Charts([heat_map], tables.CORRELATION_NOTE, per_row=1, height_mm=45 + 5 * count))
    odds = "odds ratios, which ignore the length of follow-up (odds-ratios.csv); " if analysis.survival else ""
    files = (
        f"In the files beside this report: {odds}effect sizes and further tests (tests.csv); normality "
        "(normality.csv); correlations (correlations-*.csv); principal components (components.csv, loadings.csv)."
    )
    return [*results, Paragraph(files, small=True)]
