"""Rows scored by a fitted tree, in words and as a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.cohort.tree.scoring import Scoring
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.wording import counted


def rows_sheet(name: str, model: NamedTree, rows: np.ndarray, reached: np.ndarray) -> Sheet:
    tree = model.tree
    rules = np.array([f"stopped: no usable {model.column_name(c)}" if c >= 0 else "" for c in tree.column], object)
    rules[tree.is_leaf] = [path.name for path in model.paths]
    outcomes = np.array(model.classes, object)[tree.counts.argmax(axis=1)]
    header = ["row", "predicted", "rule", *(f"share: {each}" for each in model.classes)]
    return Sheet(name, header, [rows + 1, outcomes[reached], rules[reached], *tree.shares[reached].T])


def predicted_counts(scoring: Scoring) -> dict[str, int]:
    classes = scoring.model.classes
    counts = np.bincount(scoring.model.tree.counts.argmax(axis=1)[scoring.reached], minlength=len(classes))
    return dict(zip(classes, counts.tolist(), strict=True))


def labelled(scoring: Scoring, labels: Labels) -> Scoring:
    return replace(scoring, model=scoring.model.labelled(labels))


def headline(scoring: Scoring) -> str:
    counts = "; ".join(f"{name}: {count:,}" for name, count in predicted_counts(scoring).items())
    return f"{counted(len(scoring.rows), 'row')} scored for {scoring.model.target} ({counts})."


def details(scoring: Scoring) -> list[str]:
    if not scoring.n_stopped:
        return []
    return [
        f"{counted(scoring.n_stopped, 'row')} reached no leaf, for a missing value or a category that the tree never "
        "saw, and got the shares of the last node reached."
    ]


def summary(scoring: Scoring) -> dict[str, Any]:
    return {"n_scored": len(scoring.rows), "n_stopped": scoring.n_stopped, "predicted": predicted_counts(scoring)}


def sheets(scoring: Scoring, labels: Labels) -> list[Sheet]:
    return [rows_sheet("predictions", scoring.model, scoring.rows, scoring.reached)]


def texts(scoring: Scoring) -> dict[str, str]:
    return {"rules.txt": scoring.model.rules_text()}
