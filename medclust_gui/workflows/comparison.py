"""Results of one case side by side: the four algorithms, or any earlier runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from medclust_gui.cluster.agreement import adjusted_rand, count_table
from medclust_gui.cluster.cmeans import COLLAPSED
from medclust_gui.cluster.comparison import Scores, dissent, matched_numbers, scores, timed_fits
from medclust_gui.cluster.settings import ALGORITHMS
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.colours import cluster_colour
from medclust_gui.review.run import Run
from medclust_gui.workflows.item_map import ItemMap
from medclust_gui.workflows.registry import item_map_of
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.validity import shown_as

_PAGES_SEARCHED = 30


@dataclass(frozen=True, eq=False)
class Contender:
    title: str
    run: Run
    seconds: float  # to cluster the prepared items
    scores: Scores
    numbers: np.ndarray  # each cluster's number among those of the whole comparison
    agreement: float  # the share that it labels as the reference does
    adjusted_rand: float  # against the reference

    @property
    def short_title(self) -> str:
        return self.title.partition(":")[0]

    @property
    def caption(self) -> str:
        title = ALGORITHMS.get(self.title.lower(), self.title)
        return f"{title}. Its clusters collapsed." if COLLAPSED in self.run.clustering.notes else title


@dataclass(frozen=True, eq=False)
class Comparison:
    contenders: tuple[Contender, ...]
    reference: Contender  # the one whose clusters the others are matched to
    names: tuple[str, ...]  # by number
    colours: tuple[str, ...]
    disputed: float  # the share that not all label alike
    places: ItemMap

    @property
    def same_items(self) -> bool:
        return _same_items([contender.run for contender in self.contenders])

    @property
    def verdict(self) -> str:
        whole = self.places.whole
        share = f"{self.disputed:.1%}" if self.disputed >= 0.001 else "less than 0.1%"
        verdict = f"The results disagree on {share} of {whole}." if self.disputed else "The results are the same."
        if self.same_items:
            return verdict
        return f"{verdict} The data was prepared differently for each, so their indices cannot be ranked."

    def difference_text(self, contender: Contender) -> str:
        if contender is self.reference:
            return "the reference"
        share = 1 - contender.agreement
        amount = "nowhere" if share < 1e-9 else "on less than 0.1%" if share < 0.001 else f"on {share:.1%}"
        return f"differs from {self.reference.short_title} {amount}"

    def labels_on(self, page: int) -> list[np.ndarray]:
        """For each contender, the matched cluster number at each place of the page, or -1."""
        return [np.append(each.numbers, -1)[_found_on(self.places, each.run, page)] for each in self.contenders]

    def first_page(self, position: Any = None) -> int:
        """The page at the centre view's position, or without one, that with most disagreement."""
        if position is not None:
            return min(self.places.page_at(position), self.places.pages - 1)
        pages = np.unique(np.linspace(0, self.places.pages - 1, _PAGES_SEARCHED).round().astype(int)).tolist()
        # Where nothing is disputed, the fullest page shows that best.
        counts = [(np.sum(dissent(labels) > 0), np.sum(labels[0] >= 0)) for labels in map(self.labels_on, pages)]
        return pages[counts.index(max(counts))]


def compare_algorithms(study: Study, progress: Progress = SILENT) -> Comparison:
    """All four with the study's settings and one start, matched to the algorithm that the study uses."""
    prepared, settings = study.run.prepared, study.run.settings
    fits = timed_fits(prepared.space, settings, prepared.weights, progress.part(0, 0.6))
    runs = [study.adopting(replace(settings, algorithm=fitted.algorithm), fitted).run for fitted, _ in fits]
    reference = list(ALGORITHMS).index(settings.algorithm)
    runs[reference] = study.run
    titles, times = [name.upper() for name in ALGORITHMS], [seconds for _, seconds in fits]
    return _compared(study, runs, titles, times, reference, progress.part(0.6, 1))


def compare_runs(study: Study, runs: Sequence[Run], titles: Sequence[str], progress: Progress = SILENT) -> Comparison:
    """Earlier runs of this case, matched to the first."""
    times = [
        timed_fits(
            run.prepared.space, run.settings, run.prepared.weights, progress.part(0, 0), [run.settings.algorithm]
        )[0][1]
        for run in runs
    ]
    return _compared(study, runs, titles, times, 0, progress)


def adopting_run(study: Study, run: Run) -> Study:
    """The study with this run's settings. If it had other items, they wait to be made anew under the present edits."""
    if run.prepared is study.run.prepared and not study.state.stale:
        return study.adopting(run.settings, run.clustering)
    return study.with_settings(**asdict(run.settings))


def run_titles(runs: Sequence[Run]) -> list[str]:
    """Each run's number, algorithm and clusters, and whichever other settings tell it from the first."""
    titles, first = [], runs[0].settings.in_words()
    for number, run in enumerate(runs, 1):
        changed = replace(run.settings, algorithm=runs[0].settings.algorithm, clusters=runs[0].settings.clusters)
        others = [f"{label.lower()} {value}" for label, value in changed.in_words().items() if value != first[label]]
        parts = [run.settings.algorithm.upper(), f"{run.clustering.n_clusters} clusters", *others]
        titles.append(f"Run {number}: {', '.join(parts)}")
    return titles


def comparison_figures(comparison: Comparison) -> dict[str, Any]:
    """What summary.json holds. `results` is also the exported table."""
    return {
        "verdict": comparison.verdict,
        "disputed_share": comparison.disputed,
        "reference": comparison.reference.title,
        "results": [_result_row(contender) for contender in comparison.contenders],
    }


def _result_row(contender: Contender) -> dict[str, Any]:
    fitted, found, sizes = contender.run.clustering, contender.scores, contender.run.prepared.sizes
    thresholds = fitted.thresholds if fitted.centres.shape[1] == 1 else ()
    return {
        "result": contender.title,
        "clusters": fitted.n_clusters,
        "davies_bouldin": found.davies_bouldin,
        "xie_beni": found.xie_beni,
        "silhouette": found.silhouette.score,
        "silhouette_margin": found.silhouette.margin,
        "agreement": contender.agreement,
        "adjusted_rand": contender.adjusted_rand,
        "doubtful_share": float(sizes[fitted.boundary].sum() / sizes.sum()) if fitted.rule.rough else np.nan,
        "fuzzifier": fitted.fuzzifier if fitted.rule.fuzzy else np.nan,
        "thresholds": ", ".join(f"{threshold:.1f}" for threshold in thresholds) or None,
        "iterations": fitted.n_iter,
        "seconds": contender.seconds,
        "notes": " ".join(fitted.notes),
    }


def _compared(
    study: Study, runs: Sequence[Run], titles: Sequence[str], times: Sequence[float], reference: int, progress: Progress
) -> Comparison:
    if runs[reference] is not study.run:
        study = study.at(replace(study.state, run=runs[reference], groups=())).showing_stale()
    places = item_map_of(study)
    labellings, sizes = _side_by_side(places, runs, progress.part(0, 0.3))
    # The adjusted Rand index counts pairs, so millilitres and seconds are scaled to a number of items.
    weights = study.run.prepared.weights
    observations = len(study.run.clustering.labels) if weights is None else weights.sum()
    contenders = []
    for run, title, seconds, labels, found in zip(
        runs, titles, times, labellings, _scored(runs, progress.part(0.3, 1)), strict=True
    ):
        table = count_table(labels, labellings[reference], sizes, (len(run.suggested), len(study.run.suggested)))
        numbers, table = matched_numbers(table), table / table.sum()
        agreement = sum(table[own, other] for own, other in enumerate(numbers) if other < table.shape[1])
        rand = adjusted_rand(table * observations)
        contenders.append(Contender(title, run, seconds, found, numbers, float(agreement), rand))
    differs = dissent([each.numbers[labels] for each, labels in zip(contenders, labellings, strict=True)]) > 0
    names, colours = _looks(study, max(len(run.suggested) for run in runs))
    disputed = float(sizes[differs].sum() / sizes.sum())
    return Comparison(tuple(contenders), contenders[reference], names, colours, disputed, places)


def _same_items(runs: Sequence[Run]) -> bool:
    return all(run.prepared is runs[0].prepared for run in runs)


def _found_on(places: ItemMap, run: Run, page: int) -> np.ndarray:
    items = places.items(run.prepared, page)
    return np.where(items >= 0, run.clustering.labels[items], -1)


def _side_by_side(places: ItemMap, runs: Sequence[Run], progress: Progress) -> tuple[Sequence[np.ndarray], np.ndarray]:
    """Each run's labels of the parts of the source that all of them clustered, and the size of each part."""
    if _same_items(runs):
        return [run.clustering.labels for run in runs], runs[0].prepared.sizes
    shape = [run.clustering.n_clusters for run in runs]
    sizes = np.zeros(np.prod(shape))
    for page in range(places.pages):
        progress(page / places.pages, "Comparing")
        found = np.array([_found_on(places, run, page).ravel() for run in runs])
        together = np.ravel_multi_index(tuple(found[:, (found >= 0).all(axis=0)]), shape)
        sizes += places.place_size(page) * np.bincount(together, minlength=len(sizes))
    if not sizes.any():
        raise UserError("These runs share no rows, channels or voxels, so they cannot be compared place by place.")
    return np.unravel_index(np.arange(len(sizes)), shape), sizes


def _scored(runs: Sequence[Run], progress: Progress) -> list[Scores]:
    groups = [runs] if _same_items(runs) else [[run] for run in runs]
    found = []
    for place, group in enumerate(groups):
        prepared, share = group[0].prepared, progress.nth(place, len(groups))
        found += scores(prepared.space, [run.clustering for run in group], prepared.weights, share)
    return found


def _looks(study: Study, clusters: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and colours that the study shows, but with a colour of its own for every cluster."""
    shown, own = shown_as(study), study.kind.colours(study)
    spare = (colour for colour in map(cluster_colour, count()) if colour not in own)
    names = [study.partition.clusters[cluster].title for cluster in shown]
    colours: list[str] = []
    for cluster in shown:
        colours.append(next(spare) if own[cluster] in colours else own[cluster])
    further = range(len(shown), clusters)
    return (*names, *("No counterpart" for _ in further)), (*colours, *(next(spare) for _ in further))
