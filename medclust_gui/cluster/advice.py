"""What a sweep suggests, in plain words. The indices advise, and the expert chooses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.sweep import Sweep

DAVIES_BOULDIN, XIE_BENI, SILHOUETTE, ELBOW = "Davies-Bouldin", "Xie-Beni", "silhouette", "elbow"
MEANING = "meaning"
_WEAK_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's bound for "no substantial structure"


@dataclass(frozen=True)
class Meaningful:
    """The count that a kind of data advises from what its clusters stand for, of which the indices know nothing."""

    clusters: int
    reason: str  # follows the count, as in "3 clusters: the fewest that ..."
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Advice:
    choices: dict[str, int]  # the number of clusters that each index favours, if it favours any
    headline: str
    details: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.details))


def advise(sweep: Sweep, meaningful: Meaningful | None = None) -> Advice:
    by_indices = _by_indices(sweep)
    if meaningful is None:
        return by_indices
    headline = f"{meaningful.clusters} clusters: {meaningful.reason}."
    choices = by_indices.choices | {MEANING: meaningful.clusters}
    return Advice(choices, headline, (*meaningful.details, by_indices.headline, *by_indices.details))


def _by_indices(sweep: Sweep) -> Advice:
    choices = _choices(sweep)
    offered = sorted(set(choices.values()))
    details = []
    if not offered:
        headline = "No index can judge these clusters."
    elif len(choices) == 1:
        headline = f"Only the {next(iter(choices))} index can judge here. It offers {offered[0]} clusters."
    elif offered == [2]:
        headline = "The indices offer only 2 clusters."
        details.append("They often do, since the coarsest split is the cleanest. Finer groups may still matter.")
    elif len(offered) == 1:
        headline = f"The indices agree on {offered[0]} clusters."
    else:
        headline = f"The indices disagree: {_listed(offered, 'or')} clusters."
        backers = {count: [name for name in choices if choices[name] == count] for count in offered}
        votes = "; ".join(f"{count} by {_listed(names, 'and')}" for count, names in backers.items())
        details.append(f"Best is {votes}.")
        details.append("Look at each, and keep the one that makes clinical sense.")
    return Advice(choices, headline, (*details, *_cautions(sweep, offered)))


def _choices(sweep: Sweep) -> dict[str, int]:
    sound = [point for point in sweep.points if not point.collapsed]
    costs = {
        DAVIES_BOULDIN: [point.davies_bouldin for point in sound],
        XIE_BENI: [point.xie_beni for point in sound],
        SILHOUETTE: [-point.silhouette_score for point in sound],
    }
    choices = {name: sound[np.nanargmin(cost)].clusters for name, cost in costs.items() if not np.isnan(cost).all()}
    return choices | ({ELBOW: sweep.knees[0]} if sweep.knees else {})


def _cautions(sweep: Sweep, offered: list[int]) -> Iterable[str]:
    if not sweep.knees:
        yield "There is no clear elbow."
    elif len(sweep.knees) > 1:
        yield f"The elbow also bends at {_listed(sweep.knees[1:], 'and')}."
    if sweep.most in offered and sweep.most > 2:
        yield f"{sweep.most} is the most that were tried, so it may be no true optimum."
    measured = [point.silhouette for point in sweep.points if point.silhouette and np.isfinite(point.silhouette.score)]
    if measured and (best := max(found.score for found in measured)) <= _WEAK_SILHOUETTE:
        yield f"The best silhouette is only {best:.2f}: the groups blend into one another, whatever their number."
    if margins := [found.margin for found in measured if found.margin is not None]:
        yield f"Silhouettes are estimates from a sample, to ±{max(margins):.3f} (95%)."
    if collapsed := [point.clusters for point in sweep.points if point.collapsed]:
        yield f"With {_listed(collapsed, 'and')} clusters the centres ran together, so those are not advised."


def _listed(entries: Iterable[object], conjunction: str) -> str:
    *most, last = map(str, entries)
    return f"{', '.join(most)} {conjunction} {last}" if most else last
