"""What a model is trained and tested on in one trial. Equal rows are merged, so a single factor costs little."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cluster.distinct import distinct_items


@dataclass(frozen=True, eq=False)
class Fold:
    train: np.ndarray  # the distinct training rows x features
    counts: np.ndarray  # those rows x classes
    test: np.ndarray  # the distinct held-out rows x features
    test_rows: np.ndarray  # for each held-out row, its index into `test`

    def sample(self, size: int) -> "Fold":
        """With no more than this many distinct training rows."""
        if len(self.train) <= size:
            return self
        kept = np.random.default_rng(0).choice(len(self.train), size, replace=False)
        return replace(self, train=self.train[kept], counts=self.counts[kept])


def make_fold(train: np.ndarray, classes: np.ndarray, n_classes: int, test: np.ndarray) -> Fold:
    items, places = _merged(train)
    counts = count_table(places, classes, shape=(len(items), n_classes))
    return Fold(items, counts, *_merged(test))


def _merged(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct = distinct_items(rows)
    occurs = distinct.weights > 0
    return distinct.source[distinct.rows[occurs]].astype(np.float32), (np.cumsum(occurs) - 1)[distinct.inverse]
