"""The charts of a risk factor analysis."""

from collections.abc import Sequence
from dataclasses import astuple
from statistics import NormalDist

import numpy as np

from medclust_gui.cohort.risk.findings import Model, RiskAnalysis, Structure
from medclust_gui.figures.charts.chart import (
    Axis,
    Bars,
    Chart,
    HeatMap,
    Intervals,
    Line,
    Rule,
    Scatter,
    Scatter3D,
    Series,
    TextColumn,
)
from medclust_gui.figures.palette import INK, MUTED
from medclust_gui.figures.table.prediction.scores import roc_chart
from medclust_gui.jobs.wording import shortened

MOST_COMPONENTS = 20
MOST_LOADINGS = 20
LONGEST_NAME = 28  # characters of a class, in a legend that shares its line with the title


def roc_charts(analysis: RiskAnalysis) -> list[Chart]:
    """One for the models on all factors, one for those on principal components."""
    curve = "Mean ROC" if len(analysis.classes) > 2 else "ROC and AUC"
    return [
        roc_chart({model.short_name: model.scores for model in models}, f"{curve} on {inputs}")
        for inputs, models in by_inputs(analysis.models).items()
    ]


def by_inputs(models: Sequence[Model]) -> dict[str, list[Model]]:
    grouped: dict[str, list[Model]] = {}
    for model in models:
        grouped.setdefault(model.inputs, []).append(model)
    return grouped


def ranked_factors(analysis: RiskAnalysis) -> list[list[Model]]:
    """The models of each single factor, those with the best logistic regression first."""
    factors = by_inputs(analysis.single_factor_models).values()
    return sorted(factors, key=lambda models: -np.nan_to_num(models[0].scores.auc.value))


def single_factor_chart(factors: Sequence[Sequence[Model]]) -> Chart:
    """By logistic regression. The MLP stands beside it in figures, since it also finds a risk at both ends."""
    values, low, high = np.transpose([astuple(models[0].scores.auc) for models in factors])
    columns = [
        TextColumn(models[0].short_name, [each.scores.auc.spelled(".2f").replace(" to ", "–") for each in models])
        for models in ([own[place] for own in factors] for place in (0, -1))
    ]
    if factors[0][0].n_patients is not None:
        columns.insert(0, TextColumn("n", [f"{models[0].n_patients:,}" for models in factors]))
    return Chart(
        [Rule(x=0.5, colour=INK), Intervals(values, low, high, colour=INK)],
        "Each factor alone",
        Axis("Held-out AUC (95% CI); 0.5 is chance"),
        Axis(categories=[models[0].inputs for models in factors]),
        columns=columns,
    )


def correlation_chart(structure: Structure, method: str) -> Chart:
    """`method` is "Pearson" or "Spearman"."""
    names = Axis(categories=structure.correlated)
    matrix = getattr(structure, method.lower())
    heat_map = HeatMap(matrix, colours="diverging", limits=(-1, 1), value_format="z.2f")
    return Chart([heat_map], f"{method} correlation", names, names)


def scree_chart(structure: Structure) -> Chart:
    shares = structure.shares[:MOST_COMPONENTS]
    numbers = np.arange(1, len(shares) + 1)
    return Chart(
        [Bars([Series(shares, "Each")], positions=numbers), Line(numbers, shares.cumsum(), "Together", markers=True)],
        "Scree plot",
        Axis("Principal component", whole=True),
        Axis("Share of the variance", limits=(0, 1.02), tick_format=".0%"),
    )


def loadings_chart(structure: Structure) -> Chart:
    """Of many features, those that weigh most."""
    loadings = structure.loadings
    shown = np.sort(np.argsort(-np.abs(loadings).max(axis=0, initial=0), kind="stable")[:MOST_LOADINGS])
    part = f" of the {len(shown)} weightiest features" if len(shown) < loadings.shape[1] else ""
    return Chart(
        [HeatMap(loadings.T[shown], colours="diverging", limits=(-1, 1), value_format="z.2f")],
        f"Loadings{part}",
        Axis(categories=[f"PC{number}" for number in range(1, len(loadings) + 1)]),
        Axis(categories=[structure.features[place] for place in shown]),
    )


def quantile_chart(analysis: RiskAnalysis, factor: str) -> Chart:
    """Each group's values against those of a normal distribution: a straight line if they are normal."""
    values = analysis.sample.values[factor]
    layers: list[Scatter | Line] = []
    for code, name in enumerate(analysis.classes):
        own = np.sort(values[(analysis.sample.classes == code) & ~np.isnan(values)])
        normal = np.array([NormalDist().inv_cdf((rank + 0.5) / len(own)) for rank in range(len(own))])
        layers.append(Scatter(normal, own, name, size=4))
        if len(own) > 1:
            ends = normal[[0, -1]]
            layers.append(Line(ends, own.mean() + own.std(ddof=1) * ends, colour=MUTED, dashed=True))
    return Chart(layers, f"Normal quantile plot of {factor}", Axis("Normal quantile"), Axis(factor))


def three_factor_chart(analysis: RiskAnalysis, factors: Sequence[str]) -> Scatter3D:
    x, y, z = factors
    points = np.column_stack([analysis.sample.values[factor] for factor in factors])
    complete = ~np.isnan(points).any(axis=1)
    title = f"{complete.sum():,} of {sum(analysis.sizes):,} patients, by {analysis.target}"
    names = [shortened(name, LONGEST_NAME) for name in analysis.classes]
    return Scatter3D(points[complete], analysis.sample.classes[complete], names, title, (x, y, z))
