"""The one loop of the c-means family: assign the items, move the centres, and stop when they rest or go round."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.assignment import Rule
from medclust_gui.cluster.cloud import Cloud, centre_gaps
from medclust_gui.cluster.clustering import assigned
from medclust_gui.jobs.progress import Progress

_REMEMBERED = 50  # sets of centres in which a cycle is looked for
_ROUNDED_FROM = 400_000  # values
_SINGLE_TOL = 1e-5  # the finest tolerance that single precision can meet
_FINISHING_STEPS = 2


@dataclass(frozen=True, eq=False)
class Descent:
    centres: np.ndarray
    history: list[float]
    stop_reason: str


def descend(cloud: Cloud, start: np.ndarray, rule: Rule, max_iter: int, tol: float, progress: Progress) -> Descent:
    """On many points FCM nears its result in single precision, which is twice as fast, and ends in double.

    The other methods do not: there rounding could move an item across a border, and send the centres elsewhere.
    """
    if rule.algorithm != "fcm" or max_iter <= _FINISHING_STEPS or not _worth_rounding(cloud, start):
        return _iterate(cloud, start, rule, max_iter, tol, progress)
    rounded = replace(cloud, lifted=cloud.lifted.astype(np.float32), weights=cloud.weights.astype(np.float32))
    near = _iterate(rounded, start, rule, max_iter - _FINISHING_STEPS, tol and max(tol, _SINGLE_TOL), progress)
    end = _iterate(cloud, near.centres, rule, max_iter - len(near.history), tol, progress.part(1, 1))
    return replace(end, history=near.history + end.history)


def _worth_rounding(cloud: Cloud, start: np.ndarray) -> bool:
    large = cloud.lifted.dtype == np.float64 and cloud.width > 1 and cloud.lifted.size >= _ROUNDED_FROM
    # Distances come from differences of squared norms, which must fit single precision and not dwarf the gaps.
    return large and 1e-9 < cloud.spread < 1e9 and centre_gaps(start).min() > cloud.spread / 30


def _iterate(cloud: Cloud, start: np.ndarray, rule: Rule, max_iter: int, tol: float, progress: Progress) -> Descent:
    """Rough methods minimise nothing and may loop for ever: they then return the best state of the loop."""
    at_rest = (tol * cloud.spread) ** 2
    states = np.empty((_REMEMBERED if rule.rough else 0, *start.shape))
    history: list[float] = []
    centres, moved = start, _step(cloud, start, rule)[0]

    def best_of_last(count: int) -> np.ndarray:
        return states[(len(history) - count + np.argmin(history[-count:])) % _REMEMBERED].copy()

    for iteration in range(max_iter):
        progress(iteration / (iteration + 20), "Clustering")  # how many iterations it will take is not known
        shift = _squared_shift(moved, centres)
        centres = moved
        moved, objective = _step(cloud, centres, rule)
        history.append(objective)
        if shift < at_rest or not cloud.spread:
            return Descent(centres, history, "converged")
        if rule.rough:
            met = np.flatnonzero(_squared_shift(states[:iteration], centres) < at_rest / 100**2)
            states[iteration % _REMEMBERED] = centres
            if len(met):
                return Descent(best_of_last(((iteration - met - 1) % _REMEMBERED).min() + 1), history, "cycle")
    if not shift:
        return Descent(centres, history, "converged")
    return Descent(best_of_last(min(max_iter, _REMEMBERED)) if rule.rough else centres, history, "limit")


def _squared_shift(centres: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.square(centres - others).sum(axis=-1).max(axis=-1)


def _step(cloud: Cloud, centres: np.ndarray, rule: Rule) -> tuple[np.ndarray, float]:
    """Where the centres move to, and the objective where they are now."""

    def gather(block: slice) -> tuple[np.ndarray, float]:
        assignment, weights = assigned(cloud, centres, rule, block), cloud.weights[block]
        return cloud.weighted_sums(assignment.pulls(weights), block), float(assignment.costs() @ weights)

    parts, costs = zip(*cloud.map_blocks(gather), strict=True)
    sums = sum(parts, start=np.zeros(parts[0].shape))
    totals = sums[:, -2]
    moved = rule.blend(sums[:, :-2], totals)
    if not totals.all():
        empty = ~totals.reshape(-1, len(centres)).any(axis=0)
        if empty.any():
            moved[empty] = cloud.points[np.argsort(-cloud.to_nearest(centres), kind="stable")[: empty.sum()]]
    return moved, sum(costs)
