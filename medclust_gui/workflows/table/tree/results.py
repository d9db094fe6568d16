"""A decision tree in words and tables."""

from dataclasses import replace
from typing import Any

import numpy as np

from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.table import in_prose
from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.formats.table.export import Sheet
from medclust_gui.formats.table.tree_file import tree_json
from medclust_gui.jobs.wording import counted
from medclust_gui.workflows.table.prediction.results import (
    calibration_sheets,
    caveat_lines,
    caveats_summary,
    confusion_sheet,
    giveaway_sheets,
    roc_sheet,
    scores_in_words,
    scores_sheet,
    scores_summary,
)
from medclust_gui.workflows.table.tree.scoring_results import rows_sheet

NAME = "MMDBM tree"
PADDING = "padding"  # a detail of nothing but the zeros that fill the counts up to a power of two
PRINTED_RULES = 12
COUNTS_NOTE = "A rule's own counts are of the rows that the tree was fitted on, and flatter it."
CLUSTERS_NOTE = (
    "The clusters were made from these same columns, so the scores say how faithfully the rules retell them, "
    "and not that the clusters are real."
)


def labelled(analysis: TreeAnalysis, labels: Labels) -> TreeAnalysis:
    return replace(analysis, model=analysis.model.labelled(labels))


def with_classes(analysis: TreeAnalysis, titles: dict[str, str]) -> TreeAnalysis:
    classes = tuple(titles[name] for name in analysis.model.classes)
    return replace(analysis, model=replace(analysis.model, classes=classes))


def headline(analysis: TreeAnalysis) -> str:
    model = analysis.model
    subject = "the clusters" if analysis.explains_clusters else in_prose(model.target)
    rules = (
        f"{counted(len(model.paths), 'rule')} for {subject}" if len(model.tree) > 1 else f"No split predicts {subject}"
    )
    return f"{analysis.caveats.preface}{rules}: {scores_in_words(analysis.scores)}"


def method(analysis: TreeAnalysis) -> str:
    made = "grown and pruned" if analysis.settings.prune else "grown"
    scored = f"Scores are by {analysis.validation}, with 95% intervals; the tree is {made} anew in each fold."
    return f"{scored} {COUNTS_NOTE}" + (f" {CLUSTERS_NOTE}" if analysis.explains_clusters else "")


def details(analysis: TreeAnalysis) -> list[str]:
    rules = [path.rule for path in analysis.model.paths]
    if len(rules) > PRINTED_RULES:
        rules[PRINTED_RULES:] = [f"and {len(rules) - PRINTED_RULES:,} more in rules.txt"]
    return [*caveat_lines(analysis.caveats), *rules, method(analysis), *analysis.notes]


def summary(analysis: TreeAnalysis) -> dict[str, Any]:
    model = analysis.model
    return {
        "target": model.target,
        "n_analysed": len(analysis.rows),
        "validation": analysis.validation,
        "majority_accuracy": analysis.scores.majority,
        **scores_summary(analysis.scores, analysis.settings.threshold),
        "n_rules": len(model.paths),
        "n_stopped_for_missing": model.tree.ended[~model.tree.is_leaf].sum(),
        **caveats_summary(analysis.caveats),
        "warnings": analysis.caveats.warnings,
        "tree_notes": analysis.notes,
        "tree_settings": analysis.settings.in_words(),
    }


def sheets(analysis: TreeAnalysis, labels: Labels) -> list[Sheet]:
    model, scores, order = analysis.model, {NAME: analysis.scores}, np.argsort(analysis.rows)
    by_class = [f"n: {name}" for name in model.classes]
    paths = [
        [
            *(path.name, " AND ".join(path.conditions), path.outcome, path.counts.sum(), *path.counts),
            model.missing_on_the_way(path.node),
        ]
        for path in (*model.paths, *model.missing_paths)
    ]
    return [
        scores_sheet("tree-scores", scores),
        roc_sheet("tree-roc", scores),
        *calibration_sheets("tree-", scores),
        confusion_sheet("tree-confusion", scores, model.classes),
        Sheet.from_rows("tree-paths", ["rule", "if", "then", "n", *by_class, "stopped_earlier_for_missing"], paths),
        Sheet("tree-haar", ["coefficient", "all", *model.classes], [haar_names(analysis), *analysis.haar]),
        rows_sheet("tree-rows", model, analysis.rows[order], analysis.reached[order]),
        *giveaway_sheets("tree-flagged-columns", analysis.caveats),
    ]


def haar_names(analysis: TreeAnalysis) -> list[str]:
    """The mean, then for each detail the rules whose two halves it compares."""
    length, n_rules = analysis.haar.shape[1], len(analysis.model.paths)
    spans = [length >> level for level in range(length.bit_length() - 1)]
    details = [(start + 1, min(start + span, n_rules)) for span in spans for start in range(0, length, span)]
    return ["mean", *(PADDING if a > b else f"R{a}" if a == b else f"R{a}–{b}" for a, b in details)]


def texts(analysis: TreeAnalysis) -> dict[str, str]:
    preface = [headline(analysis), *analysis.caveats.warnings, method(analysis), *analysis.notes]
    comments = "".join(f"# {' '.join(line.split())}\n" for line in preface)
    return {"rules.txt": f"{analysis.model.rules_text()}\n{comments}", "tree.json": tree_json(analysis.model)}
