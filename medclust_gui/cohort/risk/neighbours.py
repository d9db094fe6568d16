"""k nearest neighbours."""

import numpy as np

from medclust_gui.cohort.prediction.scores import Prediction
from medclust_gui.cohort.risk.lessons import Lesson
from medclust_gui.jobs.progress import Progress

_BLOCK = 1 << 19  # distances at once, which then stay in the processor's cache while they are searched


def vote(lesson: Lesson, k: int, progress: Progress) -> Prediction:
    """Equal rows share the votes that are left, so no vote hangs on their order. A tie goes to the nearest."""
    n_nearest = min(k, len(lesson.items))
    if lesson.items.shape[1] == 1:
        nearest = _nearest_on_a_line(lesson.items[:, 0], lesson.questions, n_nearest)
    else:
        nearest = _nearest(lesson.items, lesson.questions, n_nearest, progress)
    counts = lesson.counts[nearest]  # questions x neighbours x classes
    sizes = counts.sum(axis=2)
    voting = np.clip(k - (np.cumsum(sizes, axis=1) - sizes), 0, sizes)
    ballots = counts * (voting / sizes)[:, :, None]
    shares = (ballots.sum(axis=1) / voting.sum(axis=1, keepdims=True)).round(12)
    for_tied = ballots * (shares == shares.max(axis=1, keepdims=True))[:, None]
    deciding = for_tied[np.arange(len(shares)), for_tied.any(axis=2).argmax(axis=1)]
    return Prediction(shares[lesson.asked], deciding.argmax(axis=1)[lesson.asked])


def _nearest(items: np.ndarray, questions: np.ndarray, k: int, progress: Progress) -> np.ndarray:
    # One product gives the squared distances, less a constant for each question.
    terms = np.vstack([-2 * items.T, np.vecdot(items, items)])
    questions = np.column_stack([questions, np.ones(len(questions), np.float32)])
    nearest = np.empty((len(questions), k), np.intp)
    step = max(_BLOCK // len(items), 32)
    for start in range(0, len(questions), step):
        progress(0)
        distances = questions[start : start + step] @ terms
        rows = np.arange(len(distances))
        for rank in range(k):  # for a small k, several times faster than a partition
            nearest[start : start + step, rank] = closest = distances.argmin(axis=1)
            distances[rows, closest] = np.inf
    return nearest


def _nearest_on_a_line(items: np.ndarray, questions: np.ndarray, k: int) -> np.ndarray:
    order, width = np.argsort(items), min(2 * k, len(items))
    first = np.clip(np.searchsorted(items[order], questions) - k, 0, len(items) - width)
    around = order[first + np.arange(width)]
    return np.take_along_axis(around, np.argsort(np.abs(items[around] - questions), kind="stable")[:, :k], axis=1)
