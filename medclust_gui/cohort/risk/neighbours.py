"""k nearest neighbours."""

import numpy as np

from medclust_gui.cohort.prediction.scores import Prediction
from medclust_gui.cohort.risk.fold import Fold
from medclust_gui.jobs.progress import Progress

_BLOCK = 1 << 19  # distances at once, which then stay in the processor's cache while they are searched


def vote(fold: Fold, k: int, progress: Progress) -> Prediction:
    """Equal rows share the votes that are left, so no vote hangs on their order. A tie goes to the nearest."""
    n_nearest = min(k, len(fold.train))
    if fold.train.shape[1] == 1:
        nearest = _nearest_on_a_line(fold.train[:, 0], fold.test, n_nearest)
    else:
        nearest = _nearest(fold.train, fold.test, n_nearest, progress)
    counts = fold.counts[nearest]  # test rows x neighbours x classes
    sizes = counts.sum(axis=2)
    voting = np.clip(k - (np.cumsum(sizes, axis=1) - sizes), 0, sizes)
    ballots = counts * (voting / sizes)[:, :, None]
    shares = (ballots.sum(axis=1) / voting.sum(axis=1, keepdims=True)).round(12)
    for_tied = ballots * (shares == shares.max(axis=1, keepdims=True))[:, None]
    deciding = for_tied[np.arange(len(shares)), for_tied.any(axis=2).argmax(axis=1)]
    return Prediction(shares[fold.test_rows], deciding.argmax(axis=1)[fold.test_rows])


def _nearest(train: np.ndarray, test: np.ndarray, k: int, progress: Progress) -> np.ndarray:
    # One product gives the squared distances, less a constant for each test row.
    terms = np.vstack([-2 * train.T, np.vecdot(train, train)])
    test = np.column_stack([test, np.ones(len(test), np.float32)])
    nearest = np.empty((len(test), k), np.intp)
    step = max(_BLOCK // len(train), 32)
    for start in range(0, len(test), step):
        progress(0)
        distances = test[start : start + step] @ terms
        rows = np.arange(len(distances))
        for rank in range(k):  # for a small k, several times faster than a partition
            nearest[start : start + step, rank] = closest = distances.argmin(axis=1)
            distances[rows, closest] = np.inf
    return nearest


def _nearest_on_a_line(train: np.ndarray, test: np.ndarray, k: int) -> np.ndarray:
    order, width = np.argsort(train), min(2 * k, len(train))
    first = np.clip(np.searchsorted(train[order], test) - k, 0, len(train) - width)
    around = order[first + np.arange(width)]
    return np.take_along_axis(around, np.argsort(np.abs(train[around] - test), kind="stable")[:, :k], axis=1)
