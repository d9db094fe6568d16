"""The tables of a risk factor analysis as they are read, on screen and on paper."""

from collections.abc import Sequence
from math import isnan

from medclust_gui.cohort.prediction.scores import Estimate, Scores
from medclust_gui.cohort.risk.findings import CLASSIFIERS, SIGNIFICANT, Model, OddsTable, RiskAnalysis
from medclust_gui.figures.pdf.document import Table
from medclust_gui.workflows.table.risk.table_one import spell_p

MODELS_NOTE = (
    "Scores are of held-out patients, by {validation}, with 95% intervals. Filling of missing values, scaling and "
    "components are learnt within each fold. The best of several scores flatters: judge by logistic regression."
)
ODDS_NOTE = "Odds ratios show association, not cause, and their p-values are not corrected."
CORRELATION_NOTE = "Each pair on the patients with both values. Categories of more than two levels have no correlation."
COMPONENTS_NOTE = "Of standardised factors, without regard to the target: high variance does not mean high risk."
NORMALITY_NOTE = (
    "Kolmogorov-Smirnov distance from the fitted normal, with Lilliefors' simulated p. In large groups even a trivial "
    "departure is significant. The p-values of Table 1 do not assume normality."
)


def scores_by_model(analysis: RiskAnalysis) -> dict[str, Scores]:
    return {f"{model.short_name}, {model.inputs.removeprefix('principal ')}": model.scores for model in analysis.models}


def odds_table(odds: OddsTable) -> Table:
    rows = [
        [ratio.label, _odds(ratio.crude), spell_p(ratio.crude_p), _odds(ratio.adjusted), spell_p(ratio.adjusted_p)]
        for ratio in odds.ratios
    ]
    return Table(["Factor", "Crude (95% CI)", "p", "Adjusted (95% CI)", "p"], rows)


def odds_title(analysis: RiskAnalysis, odds: OddsTable) -> str:
    return f"Odds of {analysis.target} = {odds.event}" + (" against all others" if len(analysis.odds) > 1 else "")


def single_factor_table(factors: Sequence[Sequence[Model]]) -> Table:
    rows = [["Majority baseline", *[f"0.50; {factors[0][0].scores.majority:.0%}"] * len(CLASSIFIERS)]]
    for models in factors:
        cells = [f"{each.scores.auc.spelled('.2f')}; {each.scores.accuracy.value:.0%}" for each in models]
        rows.append([models[0].inputs, *cells])
    return Table(["AUC; accuracy", *CLASSIFIERS], rows)


def normality_table(analysis: RiskAnalysis) -> Table:
    rows = []
    for check in analysis.normality:
        numbers = ["n/a"] * 4
        if not isnan(check.p):
            verdict = "not normal" if check.p < SIGNIFICANT else "may be normal"
            numbers = [f"{check.skewness:.2f}", f"{check.distance:.3f}", spell_p(check.p), verdict]
        rows.append([check.factor, check.group, f"{check.n:,}", *numbers])
    return Table(["Factor", analysis.target, "n", "Skewness", "D", "p", "Verdict"], rows)


def _odds(ratio: Estimate) -> str:
    return ratio.spelled(".2f" if ratio.low >= 0.01 and ratio.high < 1000 else ".2g")
