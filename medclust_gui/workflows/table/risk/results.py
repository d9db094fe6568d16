"""A risk factor analysis in words."""

from typing import Any

from medclust_gui.cohort.risk.findings import Model, RiskAnalysis
from medclust_gui.cohort.table import in_prose
from medclust_gui.jobs.wording import counted, shortened, some_of
from medclust_gui.workflows.table.prediction.results import caveats_summary, scores_in_words, scores_summary
from medclust_gui.workflows.table.risk.sheets import sheets

__all__ = ["details", "headline", "sheets", "summary", "texts"]

SEVERAL_CLASSES = " To set some of these against the rest, choose the event: under Classes, or with --event."


def headline(analysis: RiskAnalysis) -> str:
    """Names the reference model. The best of six would flatter, having been picked by the same scores."""
    differing = sum(each.differs for each in analysis.comparisons)
    return (
        f"{analysis.caveats.preface}{differing} of {counted(len(analysis.comparisons), 'factor')} "
        f"differ by {in_prose(analysis.target)}. Logistic regression: {scores_in_words(analysis.models[0].scores)}"
    )


def groups_in_words(analysis: RiskAnalysis) -> str:
    sizes = "; ".join(f"{name}: {size:,}" for name, size in zip(analysis.classes, analysis.sizes, strict=True))
    event = f" The event is {analysis.classes[1]}." if len(analysis.classes) == 2 else SEVERAL_CLASSES
    return f"Patients by {in_prose(analysis.target)} ({sizes}).{event}"


def details(analysis: RiskAnalysis) -> list[str]:
    differing = sorted((each for each in analysis.comparisons if each.differs), key=lambda each: each.q)
    return [
        *analysis.caveats.warnings,
        groups_in_words(analysis),
        f"Differing after correction: {some_of((in_prose(each.factor) for each in differing), 10) or 'none'}.",
        f"Held-out scores by {analysis.validation}, with 95% intervals:",
        *(
            f"  {model.name:<44} AUC {model.scores.auc.spelled('.3f')}  accuracy {model.scores.accuracy.spelled('.1%')}"
            for model in analysis.models
        ),
        *_odds_warnings(analysis),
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
        "models": _by_name(analysis.models),
        "factors": {
            each.factor: {"test": each.test.name, "p": each.test.p, "q": each.q} for each in analysis.comparisons
        },
        **caveats_summary(analysis.caveats),
        "warnings": [*analysis.caveats.warnings, *_odds_warnings(analysis)],
        "risk_notes": analysis.notes,
        "risk_settings": analysis.settings.in_words(),
    }


def texts(analysis: RiskAnalysis) -> dict[str, str]:
    return {}


def _by_name(models: tuple[Model, ...]) -> dict[str, Any]:
    return {model.name: scores_summary(model.scores) for model in models}


def _odds_warnings(analysis: RiskAnalysis) -> list[str]:
    several = len(analysis.odds) > 1
    return [
        f'Class "{shortened(odds.event, 30)}": ' * several + warning
        for odds in analysis.odds
        for warning in odds.warnings
    ]
