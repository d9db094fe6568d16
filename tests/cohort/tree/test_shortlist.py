import numpy as np
import pytest

from medclust_gui.cohort.tree import growth
from medclust_gui.cohort.tree.ranks import rank_records
from medclust_gui.cohort.tree.shortlist import is_wide


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_grows_the_tree_of_the_full_search(monkeypatch, n_classes, gaps, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(150, 70)).round(1)
    values[:, :4] = rng.integers(4, size=(150, 4))
    values[:, 9] = values[:, 8]  # a tie, which goes to the earlier column
    classes = (values[:, 8] + values[:, 0] + rng.normal(size=150)).astype(int) % n_classes
    values[rng.random(values.shape) < gaps] = np.nan
    records = rank_records(values, np.arange(70) < 4)
    assert is_wide(records)
    short = growth.Grower(records, classes, 6, 3).grow(np.arange(20, 150))
    monkeypatch.setattr(growth, "is_wide", lambda _: False)
    full = growth.Grower(records, classes, 6, 3).grow(np.arange(20, 150))
    assert len(full) > 10
    for part in ("column", "threshold", "sides", "counts"):
        np.testing.assert_array_equal(getattr(short, part), getattr(full, part))
