"""Hard, fuzzy, rough and rough-fuzzy c-means, from items to a `Clustering`."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.assignment import Rule
from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.cloud import Cloud, centre_gaps
from medclust_gui.cluster.clustering import Clustering, assigned, joined_ranks, ranks
from medclust_gui.cluster.descent import Descent, descend
from medclust_gui.cluster.distinct import Distinct, as_rows, checked_range, distinct_items
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cluster.starts import best_start, sample_for
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

TOLERANCE = 1e-4  # of the items' spread
FUZZIFIERS = (2.0, 1.5, 1.3, 1.2, 1.1, 1.05)  # tried in turn, until the clusters stay apart
_COLLAPSED_BELOW, _CLEAR_FROM = 0.01, 0.1  # crispness: 0 when all memberships are equal, 1 when all are 0 or 1
COLLAPSED = "The clusters run into one another, so they mean little. Try fewer clusters."


def fit_cmeans(
    items: np.ndarray,
    settings: ClusterSettings,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
    progress: Progress = SILENT,
    tol: float = TOLERANCE,
) -> Clustering:
    """Cluster n × d items, or n single values. Weights are counts.

    `start` holds centres to begin from, in place of the seeded restarts; it then sets the number of clusters too.
    """
    distinct = distinct_items(items, weights)
    begun = begin(Cloud.of(distinct), settings, start, progress.part(0, 0.3))
    return for_given_items(fit_from(begun, settings, progress.part(0.3, 1), tol), distinct)


@dataclass(frozen=True, eq=False)
class Beginning:
    """What the four algorithms share, so that a comparison or a sweep finds it once."""

    cloud: Cloud
    sample: Cloud
    centres: np.ndarray


@one_blas_thread()
def begin(
    cloud: Cloud, settings: ClusterSettings, start: np.ndarray | None = None, progress: Progress = SILENT
) -> Beginning:
    clusters = settings.clusters if start is None else len(start)
    cloud.require(clusters)
    rng = np.random.default_rng(settings.seed)
    sample = sample_for(cloud, clusters, rng)
    if start is None:
        return Beginning(cloud, sample, best_start(cloud, sample, clusters, settings.restarts, rng, progress))
    return Beginning(cloud, sample, _checked_start(start, cloud))


@one_blas_thread()
def fit_from(
    begun: Beginning, settings: ClusterSettings, progress: Progress = SILENT, tol: float = TOLERANCE
) -> Clustering:
    """The clustering of the cloud's points."""
    cloud, sample, start = begun.cloud, begun.sample, begun.centres
    rule = Rule(settings.algorithm, settings.fuzzifier or FUZZIFIERS[0], settings.delta, settings.w_low)
    rules = [rule]
    if rule.fuzzy and settings.fuzzifier is None:
        rules = [replace(rule, fuzzifier=fuzzifier) for fuzzifier in FUZZIFIERS]
    for rule in rules:
        # Once the usual fuzzifier is given up, go on to one that does better than barely avoid a collapse.
        least = _COLLAPSED_BELOW if rule in (rules[0], rules[-1]) else _CLEAR_FROM
        if sample is not cloud and rule is not rules[-1]:  # a collapse shows on the sample, at a fraction of the cost
            trial = descend(sample, start, rule, settings.max_iter, 10 * TOLERANCE, progress.part(0, 0))
            if _collapsed(sample, start, _labelled(sample, trial, rule), least):
                continue
        fitted = _labelled(cloud, descend(cloud, start, rule, settings.max_iter, tol, progress), rule)
        if not _collapsed(cloud, start, fitted, least):
            return replace(fitted, notes=_notes(fitted, lowered=rule is not rules[0]))
    return replace(fitted, notes=(COLLAPSED, *_notes(fitted, lowered=False)))


def for_given_items(fitted: Clustering, distinct: Distinct) -> Clustering:
    """A clustering of the cloud's points, restated for the items that the cloud was made from."""
    ranked = (fitted.labels, fitted.second, fitted.boundary)
    if len(fitted.labels) < len(distinct.rows):  # items without weight took no part, yet get a label
        ranked = fitted.assign(distinct.source[distinct.rows])
    labels, second = distinct.spread(ranked[0]), distinct.spread(ranked[1])
    boundary = distinct.spread(ranked[2]) if fitted.rule.rough else np.zeros(len(labels), bool)
    return replace(fitted, labels=labels, second=second, boundary=boundary)


def _checked_start(start: np.ndarray, cloud: Cloud) -> np.ndarray:
    start = as_rows(start)
    checked_range(start)
    if start.shape[1] != cloud.width:
        raise UserError(f"The starting centres have {start.shape[1]} values each, but the items have {cloud.width}.")
    return start - cloud.origin


def _labelled(cloud: Cloud, descent: Descent, rule: Rule) -> Clustering:
    # Coordinates that differ only by rounding must not decide the order.
    coarse = np.round((descent.centres - descent.centres[0]) / (cloud.spread or 1), 6)
    centres = descent.centres[np.lexsort([descent.centres[:, 0], *coarse.T[::-1]])]
    labels, second, boundary = joined_ranks(
        cloud.map_blocks(lambda block: ranks(assigned(cloud, centres, rule, block)))
    )
    return Clustering(
        centres=centres + cloud.origin,
        labels=labels,
        second=second,
        boundary=boundary,
        history=np.array(descent.history),
        n_iter=len(descent.history),
        stop_reason=descent.stop_reason,
        algorithm=rule.algorithm,
        fuzzifier=rule.fuzzifier,
        delta=rule.delta,
        w_low=rule.w_low,
    )


def _collapsed(cloud: Cloud, start: np.ndarray, fitted: Clustering, least_crispness: float) -> bool:
    """Whether two centres have met, or memberships are all but equal, as happens to fuzzy methods on wide data."""
    count, rule, centres = fitted.n_clusters, fitted.rule, fitted.centres - cloud.origin
    if count == 1 or not rule.fuzzy:
        return False
    # Centres that began close together, beside some far outlier, have not collapsed.
    if centre_gaps(centres).min() <= min(0.01 * cloud.spread, centre_gaps(start).min() / 2):
        return True
    if rule.delta <= Rule.delta and cloud.weights[fitted.boundary].sum() > cloud.total / 2:
        return True  # a boundary of the usual width that holds most items tells nothing about any of them

    def crispness(block: slice) -> float:
        return float(np.square(assigned(cloud, centres, rule, block).memberships()).sum(axis=0) @ cloud.weights[block])

    partition_coefficient = sum(cloud.map_blocks(crispness)) / cloud.total
    return (count * partition_coefficient - 1) / (count - 1) < least_crispness


def _notes(fitted: Clustering, lowered: bool) -> tuple[str, ...]:
    notes = []
    if lowered:
        notes.append(f"Fuzziness was lowered to {fitted.fuzzifier:g}, because the clusters ran together at 2.")
    if fitted.stop_reason == "limit":
        notes.append(f"The centres were still moving at the limit of {fitted.n_iter} iterations.")
    return tuple(notes)
