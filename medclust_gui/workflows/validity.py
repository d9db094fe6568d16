"""How good a case's clusters are, and how many there should be: the same for every kind of data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from medclust_gui.cluster.advice import Advice, advise
from medclust_gui.cluster.agreement import count_table
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.pca import principal_components
from medclust_gui.cluster.silhouette import Silhouette, labelled_cloud, silhouettes
from medclust_gui.cluster.stability import Stability, bootstrap_stability
from medclust_gui.cluster.sweep import Sweep, growing_sweep
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import NOT_DEFINED, number_text
from medclust_gui.workflows.registry import item_map_of
from medclust_gui.workflows.study import Study

FLATTERED = "Stability flatters CT and EEG, whose neighbouring items are not independent."
_BINS = 120
_TAIL = 0.0005  # of the items at each end, left out of the histogram so that a few extremes do not squeeze it


@dataclass(frozen=True, eq=False)
class Histogram:
    edges: np.ndarray
    shares: np.ndarray  # the expert's clusters × bins
    thresholds: np.ndarray  # between the run's clusters; none if items have several values
    along: str  # what the values are


def sweep_of(study: Study, progress: Progress = SILENT) -> Iterator[Sweep]:
    """The sweep so far, each time that there is more to show."""
    run = study.run
    return growing_sweep(run.prepared.space, run.settings, run.prepared.weights, progress=progress)


def advice_on(study: Study, sweep: Sweep) -> Advice:
    return advise(sweep, study.kind.meaningful_count(study, sweep))


def adopting_count(study: Study, sweep: Sweep, clusters: int) -> Study:
    """The study with this many clusters: ready if its sweep has them, and else waiting to be analysed."""
    point = sweep.at(clusters)
    if point is None or study.state.stale:
        return study.with_settings(clusters=clusters)
    return study.adopting(replace(study.run.settings, clusters=clusters), point.clustering)


def silhouette_of(study: Study, progress: Progress = SILENT) -> Silhouette:
    """Of the clusters as the expert has merged and split them."""
    space, weights = study.run.prepared.space, study.run.prepared.weights
    return silhouettes(*labelled_cloud(distinct_items(space, weights), [study.partition.labels], weights), progress)[0]


def stability_of(study: Study, progress: Progress = SILENT) -> Stability:
    """Of the clusters as the algorithm found them."""
    run, space = study.run, study.run.prepared.space
    # Only single values come merged into counts. An item of several values is one observation, whatever its weight.
    merged = space.shape[1] == 1
    return bootstrap_stability(
        space, run.clustering, run.settings, run.prepared.weights, progress, weights_are_counts=merged
    )


def histogram_of(study: Study) -> Histogram:
    space, sizes = study.run.prepared.space, study.run.prepared.sizes
    projected = space.shape[1] > 1
    values = principal_components(space, 1).project(space)[:, 0] if projected else space[:, 0].astype(np.float64)
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], weights=sizes, method="inverted_cdf")
    levels = np.unique(values[(values >= low) & (values <= high)])
    # Values on a grid, such as whole HU, need a whole number of steps in each bin, or the bars would ripple.
    step = float(np.diff(levels).min(initial=high - low)) or 1.0
    most = min(_BINS, max(10, 2 * round(np.sqrt(len(values))))) if projected else _BINS
    width = step * np.ceil((high - low + step) / most / step)
    bins = np.floor((values - low + step / 2) / width).astype(np.intp)
    count = int((high - low + step / 2) / width) + 1
    inside = (bins >= 0) & (bins < count)
    table = count_table(
        study.partition.labels[inside], bins[inside], sizes[inside], (len(study.partition.clusters), count)
    )
    thresholds = np.empty(0) if projected else study.run.clustering.thresholds
    along = "First principal component" if projected else item_map_of(study).value_name()
    return Histogram(low - step / 2 + width * np.arange(count + 1), table / sizes.sum(), thresholds, along)


def cluster_shares(study: Study) -> np.ndarray:
    sizes = np.array([cluster.size for cluster in study.partition.clusters])
    return sizes / sizes.sum()


def shown_as(study: Study) -> np.ndarray:
    """For each cluster of the run, the expert's cluster that holds most of it."""
    shape = (study.run.clustering.n_clusters, len(study.partition.clusters))
    return count_table(study.run.clustering.labels, study.partition.labels, study.run.prepared.sizes, shape).argmax(1)


def silhouette_text(found: Silhouette) -> str:
    return number_text(found.score, ".3f") + ("" if found.margin is None else f" ± {found.margin:.3f} (estimate)")


def validity_figures(study: Study, sweep: Sweep, silhouette: Silhouette, stability: Stability) -> dict[str, Any]:
    """What summary.json holds. Its lists of rows are also the exported tables."""
    advice = advice_on(study, sweep)
    names = [cluster.name for cluster in study.partition.clusters]
    name_is = ["confirmed" if cluster.confirmed else "suggested" for cluster in study.partition.clusters]
    return {
        "verdict": advice.text,
        "favoured": advice.choices,
        "knees": sweep.knees,
        "sweep": [_sweep_row(sweep, clusters) for clusters in range(1, sweep.most + 1)],
        "silhouette": silhouette.score,
        "silhouette_margin": silhouette.margin,
        "silhouettes": [
            {"name": name, "share": share, "silhouette": score, "name_is": naming}
            for name, naming, share, score in zip(
                names, name_is, cluster_shares(study), silhouette.cluster_scores, strict=False
            )
        ],
        "stability": [
            {"name": names[cluster], "jaccard": overlap, "verdict": verdict, "name_is": name_is[cluster]}
            for cluster, overlap, verdict in zip(shown_as(study), stability.jaccard, stability.verdicts, strict=True)
        ],
        "stability_adjusted_rand": stability.adjusted_rand,
        "stability_note": FLATTERED,
        "stability_sampled": stability.sampled,
    }


def sheet_of(name: str, rows: list[dict[str, Any]]) -> Sheet:
    """Rows of summary.json as a table, with "n/a" for what is undefined."""
    cells = [
        [NOT_DEFINED if isinstance(cell, float) and np.isnan(cell) else cell for cell in row.values()] for row in rows
    ]
    return Sheet.from_rows(name, list(rows[0]), cells)


def _sweep_row(sweep: Sweep, clusters: int) -> dict[str, Any]:
    point = sweep.at(clusters)
    return {
        "clusters": clusters,
        "davies_bouldin": point.davies_bouldin if point else np.nan,
        "xie_beni": point.xie_beni if point else np.nan,
        "silhouette": point.silhouette_score if point else np.nan,
        "silhouette_margin": point.silhouette.margin if point and point.silhouette else None,
        "within_sum_of_squares": sweep.within[clusters - 1],
        "fuzzifier": point.clustering.fuzzifier if point and point.clustering.rule.fuzzy else None,
    }
