"""The tables of a risk factor analysis as they are read, on screen and on paper."""

from collections.abc import Sequence
from math import isnan

from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.cohort.risk.findings import CLASSIFIERS, SIGNIFICANT, Model, RiskAnalysis
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.wording import number_text
from medclust_gui.workflows.table.prediction.wording import spell_p

SINGLE_FACTORS_NOTE = (
    "Each on the patients who have it. Logistic regression finds a steady trend; the MLP also finds risk at both ends."
)
CORRELATION_NOTE = "Each pair on the patients with both values. Categories of more than two levels have no correlation."
COMPONENTS_NOTE = "Of standardised factors, without regard to the target: high variance does not mean high risk."
NORMALITY_NOTE = (
    "Kolmogorov-Smirnov distance from the fitted normal, with Lilliefors' simulated p. In large groups even a trivial "
    "departure is significant. The p-values of Table 1 do not assume normality."
)


def scores_by_model(analysis: RiskAnalysis) -> dict[str, Scores]:
    return {f"{model.short_name}, {model.inputs.removeprefix('principal ')}": model.scores for model in analysis.models}


def models_note(analysis: RiskAnalysis) -> str:
    settings = analysis.settings
    censoring = " They are for the event at any time in follow-up, however long that was." if analysis.survival else ""
    return (
        f"Scores are of held-out patients, by {analysis.validation} (seed {settings.fold_seed}), with 95% intervals."
        f"{censoring} Means for missing values, scaling and {settings.components} principal components are "
        f"learnt within each fold; k-NN has {settings.neighbours} neighbours. Accuracy is of the likeliest class. "
        "The best of several scores flatters: judge by logistic regression."
    )


def single_factor_table(factors: Sequence[Sequence[Model]]) -> Table:
    rows = [
        [
            models[0].inputs,
            "all" if models[0].n_patients is None else f"{models[0].n_patients:,}",
            number_text(models[0].scores.majority, ".0%"),
            *(f"{each.scores.auc.spelled('.2f')}; {number_text(each.scores.accuracy.value, '.0%')}" for each in models),
        ]
        for models in factors
    ]
    return Table(["AUC; accuracy", "n", "Majority", *CLASSIFIERS], rows)


def normality_table(analysis: RiskAnalysis) -> Table:
    rows = []
    for check in analysis.normality:
        numbers = ["n/a"] * 4
        if not isnan(check.p):
            verdict = "not normal" if check.p < SIGNIFICANT else "may be normal"
            numbers = [f"{check.skewness:.2f}", f"{check.distance:.3f}", spell_p(check.p), verdict]
        rows.append([check.factor, check.group, f"{check.n:,}", *numbers])
    return Table(["Factor", analysis.target, "n", "Skewness", "D", "p", "Verdict"], rows)
