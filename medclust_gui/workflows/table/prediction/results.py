"""Scores and give-away columns in words and tables."""

from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Any

from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.formats.table.export import Sheet

MEASURES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc")


def scores_in_words(scores: Scores) -> str:
    return (
        f"AUC {scores.auc.spelled('.2f')}, accuracy {scores.accuracy.spelled('.1%')} "
        f"against a majority baseline of {scores.majority:.1%}. {scores.verdict}."
    )


def scores_summary(scores: Scores) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name in MEASURES:
        summary[name], *summary[f"{name}_interval"] = astuple(getattr(scores, name))
    return summary | {"verdict": scores.verdict}


def caveats_summary(caveats: Caveats) -> dict[str, Any]:
    flagged = list(map(asdict, caveats.giveaways))
    return {"provisional": bool(caveats.preface), "flagged_columns": flagged, "unsettled_codes": caveats.codes}


def scores_sheet(name: str, by_model: Mapping[str, Scores]) -> Sheet:
    header = ["model", "majority_accuracy", *(m + end for m in MEASURES for end in ("", "_low", "_high")), "verdict"]
    rows = [
        [model, scores.majority, *(number for m in MEASURES for number in astuple(getattr(scores, m))), scores.verdict]
        for model, scores in by_model.items()
    ]
    return Sheet.from_rows(name, header, rows)


def roc_sheet(name: str, by_model: Mapping[str, Scores]) -> Sheet:
    curves = [scores.roc for scores in by_model.values()]
    return Sheet(name, ["false_positive_rate", *by_model], [FALSE_POSITIVE_RATES.round(2), *curves])


def confusion_sheet(name: str, by_model: Mapping[str, Scores], classes: tuple[str, ...]) -> Sheet:
    rows = [
        [model, true, *counts]
        for model, scores in by_model.items()
        for true, counts in zip(classes, scores.confusion, strict=True)
    ]
    return Sheet.from_rows(name, ["model", "true", *(f"predicted: {each}" for each in classes)], rows)


def giveaway_sheets(name: str, caveats: Caveats) -> list[Sheet]:
    rows = [(each.column, "left out" if each.left_out else "used", each.reason) for each in caveats.giveaways]
    return [Sheet.from_rows(name, ["column", "was", "flagged_because"], rows)] if rows else []
