"""The charts of subgroups and of the stroke-subtype experiment."""

from collections.abc import Container, Sequence

import numpy as np

from medclust_gui.cluster.agreement import MatchedAccuracy
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.experiment import METHODS, TREATMENTS, Experiment
from medclust_gui.figures.charts.chart import (
    Axis,
    Bars,
    Chart,
    HeatMap,
    Layer,
    Line,
    Mesh,
    Rule,
    Scatter,
    Series,
    Symbol,
)
from medclust_gui.figures.palette import INK, MUTED
from medclust_gui.review.colours import cluster_colours
from medclust_gui.workflows.table.derived import Subgroups

SHARE = Axis("Matched accuracy", limits=(0, 1), tick_format=".0%")
MESH_SD = 4  # or one outlier would flatten the rest


def cluster_scatter(subgroups: Subgroups, colours: Sequence[str], hidden: Container[int] = ()) -> Chart:
    """Each point's id is its row in the table."""
    layers = []
    doubtful = subgroups.rival >= 0
    for cluster, title in enumerate(subgroups.titles):
        if cluster not in hidden:
            members = subgroups.labels == cluster
            layers.append(_points(subgroups, members & ~doubtful, title, colours[cluster]))
            layers.append(_points(subgroups, members & doubtful, "", colours[cluster], symbol="ring"))
    if doubtful.any():
        layers.append(Scatter([], [], "Doubtful", INK, symbol="ring"))
    return _on_components(subgroups, layers)


def target_scatter(subgroups: Subgroups, target: Target) -> Chart:
    colours = cluster_colours(len(subgroups.names) + len(target.classes))[len(subgroups.names) :]
    layers = [_points(subgroups, target.codes < 0, "Not known", MUTED)] if target.codes.min() < 0 else []
    names = [f"{target.name} = {name}" if len(name) < 4 else name for name in target.classes]
    layers += [_points(subgroups, target.codes == at, name, colours[at]) for at, name in enumerate(names)]
    return _on_components(subgroups, layers)


def _points(subgroups: Subgroups, chosen: np.ndarray, label: str, colour: str, symbol: Symbol = "dot") -> Scatter:
    x, y = subgroups.patients.plane[0][chosen].T
    return Scatter(x, y, label, colour, symbol=symbol, ids=subgroups.patients.cohort.rows[chosen])


def _on_components(subgroups: Subgroups, layers: list[Scatter]) -> Chart:
    x, y = (
        Axis(f"Component {at} ({share:.0%} of variance)") for at, share in enumerate(subgroups.patients.plane[1], 1)
    )
    return Chart(layers, "", x, y)


def confusion_chart(score: MatchedAccuracy, target: Target, titles: Sequence[str]) -> Chart:
    """Clusters stand in the order of their classes, so that agreement lies on the diagonal."""
    order = list(dict.fromkeys([*score.match[score.match >= 0].tolist(), *range(score.table.shape[1])]))
    most = score.table.max()  # the upper half of this scale runs from white, which prints well
    counts = HeatMap(
        score.table[:, order].T, colours="diverging", limits=(-most, most), value_format=",.0f", colour_bar=False
    )
    classes, clusters = Axis(target.name, categories=target.classes), Axis(categories=[titles[at] for at in order])
    return Chart([counts], "Confusion matrix", classes, clusters)


def accuracy_chart(score: MatchedAccuracy, target: Target, colours: Sequence[str]) -> Chart:
    """Each class's bar has the colour of the cluster that it is matched to."""
    bar_colours = [*(colours[cluster] if cluster >= 0 else MUTED for cluster in score.match), INK, MUTED]
    values = Series([*score.per_class, score.overall, score.majority], colour=bar_colours)
    names = Axis(categories=[*target.classes, "All rows", "Majority baseline"])
    return Chart([Bars([values], horizontal=True, value_format=".0%")], "Accuracy by class", SHARE, names)


def experiment_chart(experiment: Experiment) -> Chart:
    series = [
        Series([trial.score.overall for trial in experiment.trials if trial.method == method], method)
        for method in METHODS.values()
    ]
    majority = experiment.trials[0].score.majority
    layers: list[Layer] = [Bars(series, horizontal=True, value_format=".0%"), Rule(x=majority)]
    title = f"Clusters against {experiment.target}; the line is the majority baseline, {majority:.0%}"
    return Chart(layers, title, SHARE, Axis(categories=list(TREATMENTS.values())))


def convergence_charts(experiment: Experiment) -> list[Chart]:
    """As a share of the first objective, because smoothing alone shrinks a table's objective."""
    charts = []
    for method in METHODS.values():
        lines = [
            Line(np.arange(1, len(t.history) + 1), t.history / (t.history[0] or 1), t.treatment)
            for t in experiment.trials
            if t.method == method
        ]
        share = Axis("Relative objective")
        charts.append(Chart(lines, f"{method} from a random start", Axis("Iteration", whole=True), share))
    return charts


def meshes(experiment: Experiment) -> list[Mesh]:
    labels, limits = ("Patient", "Feature", f"SD, cut at ±{MESH_SD}"), (-MESH_SD, MESH_SD)
    return [Mesh(values.clip(*limits), treatment, labels, limits) for treatment, values in experiment.meshes.items()]
