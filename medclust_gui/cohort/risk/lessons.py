"""What a model learns from and is asked in one trial. Equal rows are merged, so a single factor costs little."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cluster.distinct import distinct_items


@dataclass(frozen=True, eq=False)
class Lesson:
    items: np.ndarray  # the distinct training rows x features
    counts: np.ndarray  # those rows x classes
    questions: np.ndarray  # the distinct held-out rows x features
    asked: np.ndarray  # for each held-out row, its place among the questions

    def sample(self, size: int) -> "Lesson":
        """With no more than this many items to learn from."""
        if len(self.items) <= size:
            return self
        kept = np.random.default_rng(0).choice(len(self.items), size, replace=False)
        return replace(self, items=self.items[kept], counts=self.counts[kept])


def make_lesson(train: np.ndarray, classes: np.ndarray, n_classes: int, test: np.ndarray) -> Lesson:
    items, places = _merged(train)
    counts = count_table(places, classes, shape=(len(items), n_classes))
    return Lesson(items, counts, *_merged(test))


def _merged(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct = distinct_items(rows)
    occurs = distinct.weights > 0
    return distinct.source[distinct.rows[occurs]].astype(np.float32), (np.cumsum(occurs) - 1)[distinct.inverse]
