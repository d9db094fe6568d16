"""What each name looked like in one case: the mean of its items, and how far from it they lay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread

SHRINKAGE = 0.1  # of the covariance towards its diagonal, since one case is few observations of many features
REACH_QUANTILE, REACH_MARGIN = 0.99, 1.25  # an item resembles a name up to a little beyond nearly all of its own
LEAST_REACH = 1.0  # in standard deviations
# The share of a reach within which the mean of many items must lie. On EEG, seven children's next seizures lay within
# 0.4, and other people's resting EEG from 0.5 to 1.2. It errs towards proposing.
MEAN_REACH = 0.8
SAMPLE_ITEMS = 4000  # that a prototype is learnt from, and that choose a cluster's example
BLOCK = 2**12  # items, which then stay in the cache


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
        """As one item. It is that of a sample, where they are very many."""
        some = self.take(slice(None, None, 1 + len(self.sizes) // (4 * SAMPLE_ITEMS)))
        known = ~np.isnan(some.values)
        with np.errstate(invalid="ignore"):
            mean = some.sizes @ np.where(known, some.values, 0) / (some.sizes @ known)
        return Described(self.features, mean[None], np.ones(1))


@dataclass(frozen=True, eq=False)
class Prototype:
    name: str  # empty for what the reviewer saw and left unnamed
    mean: np.ndarray
    reach: float  # the distance within which an item resembles it
    cluster: int  # the algorithm's cluster that it was all or part of
    prior: float  # how likely an item of that cluster is to bear it, beside the other names there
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


@one_blas_thread()
def learn_prototypes(
    items: Described,
    clusters: np.ndarray,
    codes: np.ndarray,
    names: Sequence[str],
    carved: Sequence[bool],
    least_items: int = 1,
) -> Prototypes:
    """One for each name within each cluster. `codes` gives each item's index into `names` and `carved`."""
    mean = np.nan_to_num(items.mean().values[0])
    pair_of = clusters.astype(np.int64) * len(names) + codes
    totals, counts = np.bincount(pair_of, items.sizes), np.bincount(pair_of)
    pairs = np.flatnonzero((counts >= least_items) & (totals > 0)).tolist()
    samples = [items.take(np.flatnonzero(pair_of == pair)[:: 1 + counts[pair] // SAMPLE_ITEMS]) for pair in pairs]
    values = [np.where(np.isnan(each.values), mean, each.values) for each in samples]
    means = [np.average(own, axis=0, weights=each.sizes) for own, each in zip(values, samples, strict=True)]
    covariance = items.variances
    if covariance is None:
        residuals = [own - centre for own, centre in zip(values, means, strict=True)]
        covariance = _within_covariance(residuals, counts[pairs], len(mean)) + items.slack**2 * np.eye(len(mean))
    kept, homes = np.unique(np.array(pairs, int) // len(names), return_inverse=True)
    shares = totals[pairs] / np.bincount(homes, totals[pairs])[homes]
    members = []
    for at, pair in enumerate(pairs):
        distances = _distances(values[at], slice(None), means[at][None], mean, covariance)[:, 0]
        reach = float(np.quantile(distances, REACH_QUANTILE, weights=samples[at].sizes, method="inverted_cdf"))
        # On the scales of the clustering, a border lies half way, as c-means drew it.
        prior = float(shares[at]) if items.variances is None else 1.0
        code, reach = pair % len(names), max(REACH_MARGIN * reach, LEAST_REACH)
        members.append(Prototype(names[code], means[at], reach, int(homes[at]), prior, carved[code]))
    centres = (shares * (np.arange(len(kept))[:, None] == homes)) @ np.reshape(means, (len(means), len(mean)))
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


def _within_covariance(residuals: list[np.ndarray], counts: np.ndarray, width: int) -> np.ndarray:
    """Of the items about their own prototypes. `counts` says how many items each sample stands for."""
    covariance = np.zeros((width, width))
    for own, count in zip(residuals, counts, strict=True):
        covariance += own.T @ own * (count / len(own) / counts.sum())
    return (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal())


@one_blas_thread()
def _distances(
    values: np.ndarray, columns: list[int] | slice, points: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    whitening = covariance**-0.5 if covariance.ndim == 1 else np.linalg.inv(np.linalg.cholesky(covariance)).T
    whitening, mean = whitening.astype(np.float32), mean.astype(np.float32)

    def whitened(rows: np.ndarray) -> np.ndarray:
        centred = np.subtract(rows, mean, dtype=np.float32)
        np.copyto(centred, 0, where=np.isnan(centred))
        return centred * whitening if whitening.ndim == 1 else centred @ whitening

    if columns == list(range(values.shape[1])):
        columns = slice(None)  # saves a copy
    targets = whitened(points)
    found = np.empty((len(values), len(points)), np.float32)
    for first in range(0, len(values), BLOCK):
        block = whitened(values[first : first + BLOCK, columns])
        squares = (
            np.einsum("if,if->i", block, block)[:, None] - block @ (2 * targets.T) + np.square(targets).sum(axis=1)
        )
        np.sqrt(np.maximum(squares, 0), out=found[first : first + BLOCK])
    return found
