"""The charts of a clustering's validity, for the panel and for `--validity`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.advice import DAVIES_BOULDIN, ELBOW, SILHOUETTE, XIE_BENI, advise
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.silhouette import Silhouette
from medclust_gui.cluster.stability import STABLE, Stability
from medclust_gui.cluster.sweep import Sweep
from medclust_gui.figures.charts.chart import Axis, Band, Bars, Chart, Layer, Line, Mark, Rule, Scatter, Series
from medclust_gui.figures.charts.chart_file import FORMATS, save_chart
from medclust_gui.figures.palette import ACCENT, INK, WARNING
from medclust_gui.formats.table.export import write_csv
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import NOT_DEFINED, capitalised, counted, number_text
from medclust_gui.review.colours import cluster_colour
from medclust_gui.workflows import validity
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.validity import Histogram

FOLDER = "validity"
_STOPPED = {"converged": "Settled", "cycle": "Went round in a loop", "limit": "Still moving"}


def index_charts(sweep: Sweep, current: int | None = None) -> dict[str, Chart]:
    """One chart for each index. The id of a point that is clicked is its number of clusters."""
    favoured = advise(sweep).choices if sweep.complete else {}
    charts = {}
    for name, values in _indices(sweep).items():
        layers = _clickable(values, 2, ACCENT)
        if name in favoured:
            layers.append(_rings([favoured[name]], values, 2))
        if name == SILHOUETTE:
            layers += _margins(sweep, values)
        if sweep.complete:
            level = float(np.nanmean(values)) if np.isfinite(values).any() else 0.5
            layers += [Mark(place + 2, level, NOT_DEFINED) for place in np.flatnonzero(np.isnan(values)).tolist()]
        better = "higher" if name == SILHOUETTE else "lower"
        title = f"{capitalised(name)} ({better} is better)"
        charts[name] = Chart([*layers, *_now(current)], title, _count_axis(sweep, 2))
    return charts | {ELBOW: _elbow_chart(sweep, current)}


def overview_chart(sweep: Sweep, current: int | None = None) -> Chart:
    """The indices on one scale, for where there is room for only one chart."""
    favoured = advise(sweep).choices if sweep.complete else {}
    layers: list[Layer] = []
    for place, (name, values) in enumerate(_indices(sweep).items()):
        merit = values if name == SILHOUETTE else -np.log(np.maximum(values, 1e-12))
        if np.isfinite(merit).any():
            merit = 1 - (np.nanmax(merit) - merit) / (np.nanmax(merit) - np.nanmin(merit) or 1)
        layers += _clickable(merit, 2, cluster_colour((0, 2, 3)[place]), capitalised(name))
        if name in favoured:
            layers.append(_rings([favoured[name]], merit, 2))
    if sweep.knees:
        ids = np.array(sweep.knees)
        layers.append(Scatter(ids, np.full(len(ids), -0.15), colour=WARNING, symbol="diamond", size=9, ids=ids))
    y = Axis("Better →", limits=(-0.25, 1.12), ticks=False)
    return Chart(
        [*layers, *_now(current)], x=replace(_count_axis(sweep, 2), label="Clusters (◆ a knee of the elbow)"), y=y
    )


def silhouette_chart(study: Study, found: Silhouette) -> Chart:
    """Each cluster's items side by side, the best placed first."""
    layers: list[Layer] = []
    ends = np.concatenate([[0], validity.cluster_shares(study).cumsum()])
    looks = zip(study.partition.clusters, study.kind.colours(study), strict=True)
    for number, (cluster, colour) in enumerate(list(looks)[: len(found.profiles)]):
        profile, label = found.profiles[number], f"{number_text(found.cluster_scores[number], '.2f')} {cluster.title}"
        across = np.linspace(ends[number], ends[number + 1], len(profile))
        layers.append(Band(across, 0, profile, label, colour, opacity=0.9))
    if np.isfinite(found.score):
        layers.append(Rule(y=found.score, colour=INK))
    title = f"Silhouette {validity.silhouette_text(found)}"
    return Chart(layers, title, Axis("Share of all items", limits=(0, 1), tick_format=".0%"))


def stability_chart(study: Study, found: Stability) -> Chart:
    shown, colours = validity.shown_as(study), study.kind.colours(study)
    bars = Series(found.jaccard, colour=[colours[cluster] for cluster in shown])
    return Chart(
        [Bars([bars], horizontal=True, value_format=".2f"), Rule(x=STABLE, colour=INK)],
        f"Stability (good from {STABLE})",
        Axis(f"Overlap in {len(found.overlaps)} resamples", limits=(0, 1)),
        Axis(categories=[study.partition.clusters[cluster].title for cluster in shown]),
    )


def histogram_chart(study: Study, found: Histogram) -> Chart:
    across, tops = found.edges.repeat(2)[1:-1], found.shares.cumsum(axis=0).repeat(2, axis=1)
    layers: list[Layer] = [
        Band(across, top - own.repeat(2), top, cluster.title, colour, opacity=0.9)
        for cluster, colour, own, top in zip(
            study.partition.clusters, study.kind.colours(study), found.shares, tops, strict=True
        )
    ]
    layers += [Rule(x=threshold, text=f"{threshold:.1f}", colour=INK) for threshold in found.thresholds]
    return Chart(layers, "Histogram", Axis(found.along), Axis(ticks=False, limits=(0, 1.15 * tops.max())))


def convergence_chart(fitted: Clustering) -> Chart:
    steps = np.arange(1, fitted.n_iter + 1)
    line = Line(steps, relative_objective(fitted), colour=ACCENT, markers=fitted.n_iter <= 40)
    title = f"{_STOPPED[fitted.stop_reason]} after {counted(fitted.n_iter, 'iteration')}"
    return Chart([line], title, Axis("Iteration", whole=True), Axis("Objective, % of last"))


def relative_objective(fitted: Clustering) -> np.ndarray:
    """Objectives have no scale that a reader knows, and differ between algorithms."""
    return 100 * fitted.history / (fitted.history[-1] or 1)


def save_charts(charts: dict[str, Chart], folder: Path) -> None:
    for name, chart in charts.items():
        for file_format in FORMATS:
            save_chart(chart, folder / f"{name.lower()}.{file_format}")


def write_files(study: Study, folder: Path, progress: Progress) -> dict[str, Any]:
    """Make the subfolder for `--validity`, and return the figures for summary.json."""
    return write_validity(study, folder / FOLDER, progress)


def write_validity(study: Study, folder: Path, progress: Progress) -> dict[str, Any]:
    *_, sweep = validity.sweep_of(study, progress.part(0, 0.5))
    silhouette = validity.silhouette_of(study, progress.part(0.5, 0.6))
    stability = validity.stability_of(study, progress.part(0.6, 1))
    figures = validity.validity_figures(study, sweep, silhouette, stability)
    folder.mkdir()
    for name in ("sweep", "silhouettes", "stability"):
        write_csv(folder / f"{name}.csv", validity.sheet_of(name, figures[name]))
    charts = index_charts(sweep, study.run.clustering.n_clusters) | {
        "silhouettes": silhouette_chart(study, silhouette),
        "stability": stability_chart(study, stability),
        "histogram": histogram_chart(study, validity.histogram_of(study)),
        "convergence": convergence_chart(study.run.clustering),
    }
    save_charts(charts, folder)
    return figures


def _indices(sweep: Sweep) -> dict[str, np.ndarray]:
    return {
        DAVIES_BOULDIN: np.array([point.davies_bouldin for point in sweep.points]),
        XIE_BENI: np.array([point.xie_beni for point in sweep.points]),
        SILHOUETTE: np.array([point.silhouette_score for point in sweep.points]),
    }


def _elbow_chart(sweep: Sweep, current: int | None) -> Chart:
    left = np.array(sweep.within) / sweep.within[0]
    layers = [*_clickable(left, 1, ACCENT), _rings(sweep.knees, left, 1)]
    layers += [Mark(knee, left[knee - 1], "main knee") for knee in sweep.knees[:1]]
    y = Axis(limits=(0, 1.05), tick_format=".0%")
    return Chart([*layers, *_now(current)], "Elbow (variance unexplained)", _count_axis(sweep, 1), y)


def _clickable(values: np.ndarray, first: int, colour: str, label: str = "") -> list[Layer]:
    counts = np.arange(first, first + len(values))
    return [Line(counts, values, colour=colour), Scatter(counts, values, label, colour, size=7, ids=counts)]


def _rings(counts: Any, values: np.ndarray, first: int) -> Scatter:
    ids = np.array(counts, int)
    return Scatter(ids, values[ids - first], colour=WARNING, symbol="ring", size=14, ids=ids)


def _margins(sweep: Sweep, scores: np.ndarray) -> list[Layer]:
    margins = np.array([point.silhouette.margin if point.silhouette else None for point in sweep.points], float)
    if np.isnan(margins).all():
        return []
    counts = np.arange(2, len(scores) + 2)
    return [Band(counts, scores - margins, scores + margins, "Estimate, 95% interval", ACCENT)]


def _now(current: int | None) -> list[Layer]:
    return [] if current is None else [Rule(x=current, text="shown")]


def _count_axis(sweep: Sweep, first: int) -> Axis:
    return Axis("Clusters", limits=(first - 0.5, sweep.most + 0.5), whole=True)
