"""Scores and give-away columns in words and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

from medclust_gui.cohort.prediction.calibration import OperatingPoint
from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.estimate import proportion
from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.table.prediction.wording import spell_share

MEASURES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc")
AT_THRESHOLD = ("sensitivity", "specificity", "ppv", "npv")


def scores_in_words(scores: Scores) -> str:
    return (
        f"AUC {scores.auc.spelled('.2f')}, accuracy {scores.accuracy.spelled('.1%')} "
        f"against a majority baseline of {scores.majority:.1%}. {scores.verdict}."
    )


def threshold_in_words(point: OperatingPoint) -> str:
    return (
        f"At a threshold of {100 * point.threshold:.3g}%, sensitivity is {spell_share(point.sensitivity)} and "
        f"specificity {spell_share(point.specificity)}."
    )


def scores_summary(scores: Scores, threshold: float | None) -> dict[str, Any]:
    summary: dict[str, Any] = _with_intervals(scores, (*MEASURES, "brier")) | {"verdict": scores.verdict}
    if calibration := scores.calibration:
        point = calibration.at(threshold)
        summary["calibration"] = _with_intervals(calibration, ["slope"])
        summary["calibration"] |= {"observed": calibration.observed, "expected": calibration.expected}
        summary["at_threshold"] = {"threshold": point.threshold, **_with_intervals(point, AT_THRESHOLD)}
    return summary


def _with_intervals(found: object, names: Sequence[str]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for name in names:
        summary[name], *summary[f"{name}_interval"] = astuple(getattr(found, name))
    return summary


def _columns(names: Sequence[str]) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


def _cells(found: object, names: Sequence[str]) -> list[float]:
    return [number for name in names for number in astuple(getattr(found, name))]


def caveat_lines(caveats: Caveats) -> list[str]:
    """The warnings as the command line prints them, with the flags that settle them."""
    lines = list(caveats.warnings)
    if any(each.left_out for each in caveats.giveaways):
        lines.append("Name the baseline columns with --columns. For a length of follow-up, use --time.")
    if caveats.codes or caveats.checks:
        lines.append("Settle the cells of cells-to-check.csv with --missing or --real.")
    return lines


def caveats_summary(caveats: Caveats) -> dict[str, Any]:
    flagged = list(map(asdict, caveats.giveaways))
    return {"provisional": bool(caveats.preface), "flagged_columns": flagged, "unsettled_codes": caveats.codes}


def scores_sheet(name: str, by_model: Mapping[str, Scores]) -> Sheet:
    header = ["model", "majority_accuracy", *_columns(MEASURES), "verdict", *_columns(["brier"])]
    rows = [
        [model, scores.majority, *_cells(scores, MEASURES), scores.verdict, *astuple(scores.brier)]
        for model, scores in by_model.items()
    ]
    return Sheet.from_rows(name, header, rows)


def calibration_sheets(prefix: str, by_model: Mapping[str, Scores]) -> list[Sheet]:
    """None unless the target has two classes."""
    found = {model: scores.calibration for model, scores in by_model.items() if scores.calibration}
    groups = [
        [model, n, predicted, *astuple(proportion(events, n))]
        for model, calibration in found.items()
        for predicted, events, n in calibration.groups.tolist()
    ]
    points = [
        [model, point.threshold, point.positive, *_cells(point, AT_THRESHOLD)]
        for model, calibration in found.items()
        for point in (calibration.at(percent / 100) for percent in range(1, 100))
    ]
    sheets = [
        Sheet.from_rows(f"{prefix}calibration", ["model", "patients", "predicted", *_columns(["observed"])], groups),
        Sheet.from_rows(f"{prefix}thresholds", ["model", "threshold", "positive", *_columns(AT_THRESHOLD)], points),
    ]
    return sheets if found else []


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
