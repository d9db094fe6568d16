"""A risk factor analysis in words."""

from math import isnan
from typing import Any

from medclust_gui.cohort.risk.findings import SIGNIFICANT, RatioTable, RiskAnalysis
from medclust_gui.cohort.table import in_prose
from medclust_gui.jobs.wording import counted, shortened, some_of
from medclust_gui.workflows.table.prediction.results import (
    caveat_lines,
    caveats_summary,
    scores_in_words,
    scores_summary,
    threshold_in_words,
)
from medclust_gui.workflows.table.prediction.survival import follow_up_in_words, follow_up_summary
from medclust_gui.workflows.table.prediction.wording import class_name, spell_ratio
from medclust_gui.workflows.table.risk.labelling import labelled
from medclust_gui.workflows.table.risk.sheets import sheets

__all__ = ["details", "headline", "labelled", "sheets", "summary", "texts"]

SEVERAL_CLASSES = " To set some of these against the rest, choose the event."
MOST_NAMED = 6


def headline(analysis: RiskAnalysis) -> str:
    """Names the reference model. The best of six would flatter, having been picked by the same scores."""
    differing = sum(each.differs for each in analysis.comparisons)
    return (
        f"{analysis.caveats.preface}{differing} of {counted(len(analysis.comparisons), 'factor')} "
        f"differ by {in_prose(analysis.target)}. Logistic regression: {scores_in_words(analysis.models[0].scores)}"
    )


def main_findings(analysis: RiskAnalysis) -> list[str]:
    """The sentences that an abstract would hold."""
    n, two_classes = sum(analysis.sizes), len(analysis.classes) == 2
    if two_classes:
        event = class_name(analysis.target, analysis.classes[1])
        lines = [f"The event is {event}, in {analysis.sizes[1]:,} of {n:,} patients ({analysis.sizes[1] / n:.1%})."]
    else:
        sizes = "; ".join(f"{name}: {size:,}" for name, size in zip(analysis.classes, analysis.sizes, strict=True))
        lines = [f"{n:,} patients by {in_prose(analysis.target)} ({sizes}).{SEVERAL_CLASSES}"]
    if survival := analysis.survival:
        lines.append(" ".join([follow_up_in_words(survival.follow_up), *survival.follow_up.notes]))
        lines.append(_leading_ratios(survival.hazards, "Hazard ratios", analysis.settings.adjust))
    elif two_classes:
        lines.append(_leading_ratios(analysis.odds[0], "Odds ratios", analysis.settings.adjust))
    scores = analysis.models[0].scores
    if scores.calibration:
        lines.append(
            f"Logistic regression has a Brier score of {scores.brier.value:.3f}, against {scores.majority_brier:.3f} "
            f"with no model. {threshold_in_words(scores.calibration.at(analysis.settings.threshold))}"
        )
    return lines


def _leading_ratios(table: RatioTable, noun: str, adjust: tuple[str, ...]) -> str:
    found = [(each.adjusted_p, each.label, each.adjusted) for each in table.ratios if not isnan(each.adjusted_p)]
    kind = f"adjusted for {some_of(adjust) or 'each other'}" if found else "unadjusted"
    found = found or [(each.crude_p, each.label, each.crude) for each in table.ratios]
    clear = sorted((each for each in found if each[0] < SIGNIFICANT), key=lambda each: each[0])
    listed = "; ".join(f"{label}: {spell_ratio(ratio)}" for _, label, ratio in clear[:MOST_NAMED]) or "none"
    more = f"; and {len(clear) - MOST_NAMED:,} more" if len(clear) > MOST_NAMED else ""
    sentence = f"{noun}, {kind}, whose 95% interval excludes 1: {listed}{more}."
    if kind != "unadjusted" and any(warning.startswith("Too few events:") for warning in table.warnings):
        sentence += " They rest on too few events to be stable."
    if lost := dict.fromkeys(each.factor for each in table.ratios if isnan(each.crude_p)):
        sentence += f" No finite ratio, as where a factor parts the groups completely: {some_of(lost)}."
    return sentence


def details(analysis: RiskAnalysis) -> list[str]:
    differing = sorted((each for each in analysis.comparisons if each.differs), key=lambda each: each.q)
    return [
        *caveat_lines(analysis.caveats),
        *main_findings(analysis),
        f"Differing after correction: {some_of((in_prose(each.factor) for each in differing), 10) or 'none'}.",
        f"Held-out scores by {analysis.validation}, with 95% intervals:",
        *(
            f"  {model.name:<44} AUC {model.scores.auc.spelled('.3f')}  accuracy {model.scores.accuracy.spelled('.1%')}"
            for model in analysis.models
        ),
        *_ratio_warnings(analysis),
        *analysis.notes,
    ]


def summary(analysis: RiskAnalysis) -> dict[str, Any]:
    return {
        "target": analysis.target,
        "classes": dict(zip(analysis.classes, analysis.sizes, strict=True)),
        "event": analysis.classes[1] if len(analysis.classes) == 2 else None,
        "n_analysed": analysis.n_rows,
        "validation": analysis.validation,
        "majority_accuracy": analysis.models[0].scores.majority,
        "models": {model.name: scores_summary(model.scores, analysis.settings.threshold) for model in analysis.models},
        "factors": {
            each.factor: {"test": each.test.name, "p": each.test.p, "q": each.q} for each in analysis.comparisons
        },
        **_survival_summary(analysis),
        **caveats_summary(analysis.caveats),
        "warnings": [*analysis.caveats.warnings, *_ratio_warnings(analysis)],
        "risk_notes": analysis.notes,
        "risk_settings": analysis.settings.in_words(),
    }


def texts(analysis: RiskAnalysis) -> dict[str, str]:
    return {}


def _survival_summary(analysis: RiskAnalysis) -> dict[str, Any]:
    if (survival := analysis.survival) is None:
        return {}
    tests = {each.by: each.p for each in survival.by_factor}
    return {"survival": follow_up_summary(survival.follow_up) | {"log_rank_p": tests}}


def _ratio_warnings(analysis: RiskAnalysis) -> list[str]:
    warnings = list(analysis.survival.hazards.warnings) if analysis.survival else []
    for odds in analysis.odds:
        whose = f'Class "{shortened(odds.event, 30)}": ' if len(analysis.odds) > 1 else ""
        warnings += [whose + warning for warning in odds.warnings]
    return warnings
