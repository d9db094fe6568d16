"""Silhouettes (Rousseeuw 1987): how much nearer each item is to its own cluster than to the next best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.distance_sums import sums_between_all, sums_from, sums_on_a_line
from medclust_gui.cluster.distinct import Distinct, checked_weights, distinct_items
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

EXACT_UP_TO = 100_000  # distinct items of more than one value; the cost grows with its square
_ESTIMATED_FROM = 2000  # items, each measured against all
_PROFILE_POINTS = 100
_SINGLE_PRECISION_FROM = 4000  # fewer items are quick anyway, and their rounding errors would not average out


@dataclass(frozen=True, eq=False)
class Silhouette:
    """From -1 to 1, higher is better. Whatever is undefined is NaN."""

    score: float
    margin: float | None  # half the 95% interval of an estimate; None if the score is exact
    cluster_scores: np.ndarray
    profiles: np.ndarray  # clusters × evenly spaced quantiles of their items' silhouettes, best first


def silhouette_scores(
    X: np.ndarray,
    labellings: Iterable[np.ndarray],
    sample_weight: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> np.ndarray:
    """The exact mean silhouette of each labelling of the rows of `X`. It is NaN for a single cluster."""
    distinct = distinct_items(X, sample_weight)
    codes = []
    for labels in labellings:
        if np.shape(labels) != distinct.inverse.shape:
            raise UserError(f"Give a list of labellings, each with one label for each of the {len(X):,} items.")
        codes.append(np.unique(labels, return_inverse=True)[1])
    cloud, codes = labelled_cloud(distinct, codes, checked_weights(sample_weight, len(X)))
    return np.array([found.score for found in silhouettes(cloud, codes, progress, exact_up_to=len(cloud))])


def labelled_cloud(
    distinct: Distinct, labellings: Sequence[np.ndarray], weights: np.ndarray | None
) -> tuple[Cloud, list[np.ndarray]]:
    """Items merged where they are equal and also share every label, and the labels of the merged points."""
    merged, item = distinct.inverse.astype(np.intp), np.zeros(len(distinct.rows), np.intp)
    item[merged] = np.arange(len(merged))
    for labels in labellings:
        if (labels[item][merged] != labels).any():
            _, item, merged = np.unique(merged * (labels.max() + 1) + labels, return_index=True, return_inverse=True)
    totals = np.bincount(merged, weights, len(item))
    cloud = Cloud.of(Distinct(distinct.source, distinct.rows[distinct.inverse[item]], totals, merged))
    return cloud, [labels[item[totals > 0]] for labels in labellings]


@one_blas_thread()
def silhouettes(
    cloud: Cloud, labellings: Sequence[np.ndarray], progress: Progress = SILENT, exact_up_to: int = EXACT_UP_TO
) -> list[Silhouette]:
    """One result for each labelling of the cloud's points. Past `exact_up_to` points, seeded estimates."""
    weights = cloud.weights.astype(np.float64)
    if cloud.width == 1 or not labellings:
        return [_on_a_line(cloud.points[:, 0] - cloud.mean, weights, labels, progress) for labels in labellings]
    firsts = np.cumsum([0, *(labels.max() + 1 for labels in labellings)])
    columns = np.array([labels + first for labels, first in zip(labellings, firsts, strict=False)], np.int32)
    precision = np.float32 if _single_precision_will_do(cloud, labellings) else np.float64
    chosen: np.ndarray | slice = slice(None)
    if len(cloud) <= exact_up_to:
        sums, counts = sums_between_all(cloud, columns, precision, progress), None
    else:
        draws = np.random.default_rng(0).choice(len(cloud), _ESTIMATED_FROM, p=weights / weights.sum())
        drawn, counts = np.unique(draws, return_counts=True)
        sums, chosen = sums_from(cloud, columns, drawn, precision, progress), drawn
    results = []
    for labels, first, last in zip(labellings, firsts, firsts[1:], strict=False):
        totals = np.bincount(labels, weights)
        widths = _widths(sums[:, first:last].T, labels[chosen], totals)
        results.append(_summary(widths, labels[chosen], weights if counts is None else counts, totals, counts is None))
    return results


def _on_a_line(values: np.ndarray, weights: np.ndarray, labels: np.ndarray, progress: Progress) -> Silhouette:
    progress(0, "Measuring silhouettes")
    totals = np.bincount(labels, weights)
    sums = (sums_on_a_line(values, weights * (labels == cluster)) for cluster in range(len(totals)))
    return _summary(_widths(sums, labels, totals), labels, weights, totals, exact=True)


def _single_precision_will_do(cloud: Cloud, labellings: Sequence[np.ndarray]) -> bool:
    """Not where distances would drown in rounding: between equal points, or in a tight cluster far from the origin."""
    norms = cloud.lifted[:, -1]
    if len(cloud) < _SINGLE_PRECISION_FROM:
        return False
    alike = np.flatnonzero(norms[1:] == norms[:-1])[:_SINGLE_PRECISION_FROM]
    if (cloud.points[alike] == cloud.points[alike + 1]).all(axis=1).any():
        return False
    few = slice(None, None, len(cloud) // _SINGLE_PRECISION_FROM)
    for labels in labellings:
        for cluster in np.flatnonzero(np.bincount(labels[few]) > 10):
            members = cloud.lifted[few][labels[few] == cluster]
            if not 1e-20 < members[:, -1].mean() < 1000 * members[:, :-2].var(axis=0).sum():
                return False
    return True


def _widths(sums: Iterable[np.ndarray], labels: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each point's silhouette, from its sums of distances to one cluster after another."""
    own, other = np.zeros(len(labels)), np.full(len(labels), np.inf)
    for cluster, (distances, total) in enumerate(zip(sums, totals, strict=True)):
        if total:
            inside = labels == cluster
            own[inside] = distances[inside] / (total - 1) if total > 1 else np.nan
            np.minimum(other, distances / total, out=other, where=~inside)
    larger = np.maximum(own, other)
    return np.divide(other - own, larger, out=np.zeros(len(labels)), where=(larger > 0) & (larger < np.inf))


def _summary(
    widths: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray, exact: bool
) -> Silhouette:
    scores, profiles = np.full(len(totals), np.nan), np.full((len(totals), _PROFILE_POINTS), np.nan)
    if np.count_nonzero(totals) < 2:
        return Silhouette(np.nan, None, scores, profiles)
    for cluster in np.flatnonzero(np.bincount(labels)):
        inside = labels == cluster
        order = widths[inside].argsort()[::-1]
        falling, running = widths[inside][order], weights[inside][order].cumsum()
        scores[cluster] = widths[inside] @ weights[inside] / running[-1]
        profiles[cluster] = falling[running[:-1].searchsorted(np.linspace(0, running[-1], _PROFILE_POINTS))]
    score = float(np.average(widths, weights=weights))
    margin = None if exact else 1.96 * float(np.average((widths - score) ** 2, weights=weights) / weights.sum()) ** 0.5
    return Silhouette(score, margin, scores, profiles)
