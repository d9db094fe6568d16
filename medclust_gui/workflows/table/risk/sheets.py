"""The result tables of a risk factor analysis, with every number in a cell of its own and unrounded."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.risk.findings import RatioTable, RiskAnalysis, Structure
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.table.prediction.results import (
    calibration_sheets,
    confusion_sheet,
    giveaway_sheets,
    roc_sheet,
    scores_sheet,
)
from medclust_gui.workflows.table.prediction.survival import survival_sheets
from medclust_gui.workflows.table.risk.labelling import labelled
from medclust_gui.workflows.table.risk.table_one import footnote, table_one

_SUMMARIES = ("mean", "sd", "median", "lower_quartile", "upper_quartile")


def sheets(analysis: RiskAnalysis, labels: Labels) -> list[Sheet]:
    models = {model.name: model.scores for model in analysis.models}
    normality = [astuple(check) for check in analysis.normality]
    return [
        _table_one(labelled(analysis, labels)),
        _groups(analysis),
        _tests(analysis),
        _ratios("odds-ratios", "or", analysis.odds, analysis),
        *_survival(analysis),
        scores_sheet("models", models),
        _single_factors(analysis),
        *calibration_sheets("", models),
        roc_sheet("models-roc", models),
        confusion_sheet("models-confusion", models, analysis.classes),
        Sheet.from_rows("normality", ["factor", "group", "n", "skewness", "ks_distance", "lilliefors_p"], normality),
        *_structure(analysis.structure),
        *giveaway_sheets("flagged-columns", analysis.caveats),
    ]


def _table_one(analysis: RiskAnalysis) -> Sheet:
    """With its footnotes, since this is the file that is pasted into a paper."""
    header, rows = table_one(analysis)
    notes = (*analysis.caveats.warnings, *analysis.notes, footnote(analysis))
    return Sheet.from_rows("table1", header, rows + [[note, *[""] * (len(header) - 1)] for note in notes])


def _groups(analysis: RiskAnalysis) -> Sheet:
    rows = []
    for each in analysis.comparisons:
        for group, known, missing, own in zip(analysis.classes, each.known, each.missing, each.summary.T, strict=True):
            start = [each.factor, group, known, missing]
            if each.levels:
                levels = zip(each.levels, own, own / (known or np.nan), strict=True)
                rows += [[*start, *level, *[None] * len(_SUMMARIES)] for level in levels]
            else:
                rows.append([*start, None, None, None, *own])
    return Sheet.from_rows("groups", ["factor", "group", "n", "missing", "level", "count", "share", *_SUMMARIES], rows)


def _tests(analysis: RiskAnalysis) -> Sheet:
    rows = []
    for each in analysis.comparisons:
        rows.append([each.factor, *astuple(each.test), each.q, each.effect_name, each.effect])
        rows += [[each.factor, *astuple(test), None, None, None] for test in each.further]
    return Sheet.from_rows("tests", ["factor", "test", "statistic", "p", "q", "effect_measure", "effect"], rows)


def _ratios(name: str, short: str, tables: Sequence[RatioTable], analysis: RiskAnalysis) -> Sheet:
    numbers = [f"{kind}_{end}" for kind in ("crude", "adjusted") for end in (short, "low", "high", "p")]
    rows = [
        [
            *(table.event, ratio.factor, ratio.contrast, ratio.n),
            *(*astuple(ratio.crude), ratio.crude_p, *astuple(ratio.adjusted), ratio.adjusted_p),
            None if place else " ".join([*analysis.caveats.warnings, *table.warnings, table.basis]),
            ratio.adjusted_n,
        ]
        for table in tables
        for place, ratio in enumerate(table.ratios)
    ]
    return Sheet.from_rows(name, ["event", "factor", "contrast", "n", *numbers, "note", "adjusted_n"], rows)


def _survival(analysis: RiskAnalysis) -> list[Sheet]:
    if (survival := analysis.survival) is None:
        return []
    hazards = _ratios("hazard-ratios", "hr", [survival.hazards], analysis)
    return [hazards, *survival_sheets("", survival.follow_up, survival.by_factor)]


def _single_factors(analysis: RiskAnalysis) -> Sheet:
    models = analysis.single_factor_models
    sheet = scores_sheet("single-factors", {model.name: model.scores for model in models})
    return Sheet(sheet.name, [*sheet.header, "n"], [*sheet.columns, [model.n_patients for model in models]])


def _structure(structure: Structure) -> list[Sheet]:
    names, shares = structure.correlated, structure.shares
    components = [f"PC{number}" for number in range(1, len(shares) + 1)]
    return [
        Sheet("correlations-pearson", ["factor", *names], [names, *structure.pearson]),
        Sheet("correlations-spearman", ["factor", *names], [names, *structure.spearman]),
        Sheet("components", ["component", "share_of_variance", "cumulative"], [components, shares, shares.cumsum()]),
        Sheet(
            "loadings", ["feature", *components[: len(structure.loadings)]], [structure.features, *structure.loadings]
        ),
    ]
