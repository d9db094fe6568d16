"""What each name looked like in one case: the mean of its items, and how far from it they lay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread

SHRINKAGE = 0.1  # of the covariance towards its diagonal, since one case is few observations of many features
REACH_QUANTILE, REACH_MARGIN = 0.99, 1.25  # an item resembles a name up to a little beyond nearly all of its own
LEAST_REACH = 1.0  # in standard deviations
# The share of a reach within which the mean of many items must lie. Tuned on EEG, where a patient's next seizure lay
# within 0.45, and other people's resting EEG nearly always beyond 0.85.
MEAN_REACH = 0.8
BLOCK = 2**16  # items


@dataclass(frozen=True, eq=False)
class Described:
    """Items in terms that mean the same in another case."""

    features: tuple[str, ...]
    values: np.ndarray  # (items, features); NaN where unknown
    sizes: np.ndarray  # (items,)
    variances: np.ndarray | None = None  # (features,) that distances are measured in; None to learn them
    slack: float = 1e-3  # where they are learnt: the SD by which any feature may differ between cases

    def take(self, items: np.ndarray | slice) -> "Described":
        return Described(self.features, self.values[items], self.sizes[items])

    def mean(self) -> "Described":
        """As one item."""
        known = ~np.isnan(self.values)
        with np.errstate(invalid="ignore"):
            mean = self.sizes @ np.where(known, self.values, 0) / (self.sizes @ known)
        return Described(self.features, mean[None], np.ones(1))


@dataclass(frozen=True, eq=False)
class Prototype:
    name: str  # empty for what the reviewer saw and left unnamed
    mean: np.ndarray
    reach: float  # the distance within which an item resembles it
    cluster: int  # the algorithm's cluster that it was all or part of
    carved: bool  # the reviewer split it off


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Averages only: no item of the case is kept."""

    features: tuple[str, ...]
    mean: np.ndarray  # of all items, which stands in for an unknown value
    covariance: np.ndarray  # (features, features), or (features,) for variances alone
    centres: np.ndarray  # (clusters, features)
    members: tuple[Prototype, ...]

    def shared_with(self, features: Sequence[str]) -> tuple[list[int], list[int]]:
        """The places of the features that both have: here, and there."""
        there = {name.casefold(): at for at, name in enumerate(features)}
        here = [at for at, name in enumerate(self.features) if name.casefold() in there]
        return here, [there[self.features[at].casefold()] for at in here]

    def remoteness(self, items: Described) -> np.ndarray:
        """(items, members): each distance in units of that prototype's reach."""
        distances = self.distances(items, np.array([each.mean for each in self.members]))
        return distances / np.array([each.reach for each in self.members], np.float32)

    def distances(self, items: Described, points: np.ndarray) -> np.ndarray:
        """(items, points): Mahalanobis distances on the shared features, scaled up to stand for all of them."""
        here, there = self.shared_with(items.features)
        covariance = self.covariance[here] if self.covariance.ndim == 1 else self.covariance[np.ix_(here, here)]
        found = _distances(items.values, there, points[:, here], self.mean[here], covariance)
        return found * np.float32(np.sqrt(len(self.features) / len(here)))


def learn_prototypes(
    items: Described,
    clusters: np.ndarray,
    codes: np.ndarray,
    names: Sequence[str],
    carved: Sequence[bool],
    least_items: int = 1,
) -> Prototypes:
    """One for each name within each cluster. `codes` gives each item's index into `names` and `carved`."""
    unknown = np.isnan(items.values)
    mean = np.where(unknown, 0, items.values).sum(axis=0, dtype=float) / np.maximum((~unknown).sum(axis=0), 1)
    values = np.where(unknown, mean, items.values)
    pairs, pair_of = np.unique(clusters.astype(np.int64) * len(names) + codes, return_inverse=True)
    rows = {int(pair): np.flatnonzero(pair_of == at) for at, pair in enumerate(pairs)}
    rows = {pair: own for pair, own in rows.items() if len(own) >= least_items and items.sizes[own].any()}
    means = {pair: np.average(values[own], axis=0, weights=items.sizes[own]) for pair, own in rows.items()}
    covariance = items.variances
    if covariance is None:
        covariance = _within_covariance([values[own] - means[pair] for pair, own in rows.items()], len(mean))
        covariance += items.slack**2 * np.eye(len(mean))
    members, totals = [], []
    kept = sorted({pair // len(names) for pair in rows})
    for pair, own in rows.items():
        distances = _distances(values[own], slice(None), means[pair][None], mean, covariance)[:, 0]
        reach = float(np.quantile(distances, REACH_QUANTILE, weights=items.sizes[own], method="inverted_cdf"))
        cluster, code = divmod(pair, len(names))
        reach = max(REACH_MARGIN * reach, LEAST_REACH)
        members.append(Prototype(names[code], means[pair], reach, kept.index(cluster), carved[code]))
        totals.append(items.sizes[own].sum())
    shares = np.array(totals) * (np.arange(len(kept))[:, None] == [each.cluster for each in members])
    centres = shares / shares.sum(axis=1, keepdims=True) @ np.reshape(list(means.values()), (-1, len(mean)))
    return Prototypes(items.features, mean, covariance, centres, tuple(members))


def pooled(examples: Sequence[Prototypes]) -> Prototypes:
    """Those of several cases that have the same features, as one. It knows no clusters."""
    return Prototypes(
        examples[0].features,
        np.mean([each.mean for each in examples], axis=0),
        np.mean([each.covariance for each in examples], axis=0),
        examples[0].centres[:0],
        tuple(member for each in examples for member in each.members),
    )


def _within_covariance(residuals: list[np.ndarray], width: int) -> np.ndarray:
    """Of the items about their own prototypes."""
    stacked = np.concatenate([np.zeros((1, width)), *residuals])
    covariance = stacked.T @ stacked / len(stacked)
    return (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal())


@one_blas_thread()
def _distances(
    values: np.ndarray, columns: list[int] | slice, points: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    whitening = covariance**-0.5 if covariance.ndim == 1 else np.linalg.inv(np.linalg.cholesky(covariance)).T

    def whitened(rows: np.ndarray) -> np.ndarray:
        centred = np.nan_to_num(rows - mean)
        return centred * whitening if whitening.ndim == 1 else centred @ whitening

    targets = whitened(points)
    found = np.empty((len(values), len(points)), np.float32)
    for first in range(0, len(values), BLOCK):
        block = whitened(values[first : first + BLOCK, columns])
        squares = np.square(block).sum(axis=1)[:, None] - 2 * block @ targets.T + np.square(targets).sum(axis=1)
        found[first : first + BLOCK] = np.sqrt(squares.clip(0))
    return found
