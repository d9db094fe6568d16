"""The result tables of a risk factor analysis, with every number in a cell of its own and unrounded."""

from dataclasses import astuple

import numpy as np

from medclust_gui.cohort.risk.findings import RiskAnalysis, Structure
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.table.prediction.results import confusion_sheet, giveaway_sheets, roc_sheet, scores_sheet
from medclust_gui.workflows.table.risk.table_one import FOOTNOTE, table_one

_SUMMARIES = ("mean", "sd", "median", "lower_quartile", "upper_quartile")


def sheets(analysis: RiskAnalysis) -> list[Sheet]:
    models = {model.name: model.scores for model in analysis.models}
    normality = [astuple(check) for check in analysis.normality]
    return [
        _table_one(analysis),
        _groups(analysis),
        _tests(analysis),
        _odds(analysis),
        scores_sheet("models", models),
        scores_sheet("single-factors", {model.name: model.scores for model in analysis.single_factor_models}),
        roc_sheet("models-roc", models),
        confusion_sheet("models-confusion", models, analysis.classes),
        Sheet.from_rows("normality", ["factor", "group", "n", "skewness", "ks_distance", "lilliefors_p"], normality),
        *_structure(analysis.structure),
        *giveaway_sheets("flagged-columns", analysis.caveats),
    ]


def _table_one(analysis: RiskAnalysis) -> Sheet:
    """With its footnotes, since this is the file that is pasted into a paper."""
    header, rows = table_one(analysis)
    notes = (*analysis.caveats.warnings, *analysis.notes, FOOTNOTE)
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


def _odds(analysis: RiskAnalysis) -> Sheet:
    numbers = [kind + end for kind in ("crude", "adjusted") for end in ("_or", "_low", "_high", "_p")]
    rows = [
        [
            *(odds.event, ratio.factor, ratio.contrast, ratio.n),
            *(*astuple(ratio.crude), ratio.crude_p, *astuple(ratio.adjusted), ratio.adjusted_p),
            None if place else " ".join([*analysis.caveats.warnings, *odds.warnings, odds.basis]),
        ]
        for odds in analysis.odds
        for place, ratio in enumerate(odds.ratios)
    ]
    return Sheet.from_rows("odds-ratios", ["event", "factor", "contrast", "n", *numbers, "note"], rows)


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
