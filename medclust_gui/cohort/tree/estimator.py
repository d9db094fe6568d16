"""The MMDBM tree as a scikit-learn classifier."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from medclust_gui.cohort.table import spell_number
from medclust_gui.cohort.tree.growth import Grower, usual_leaf_size
from medclust_gui.cohort.tree.pruning import grow_pruned
from medclust_gui.cohort.tree.ranks import rank_records
from medclust_gui.cohort.tree.rules import NamedTree


class MMDBMClassifier(ClassifierMixin, BaseEstimator):
    """A binary Gini tree for mixed columns, which imputes nothing (the Mixed Mode Database Miner).

    A record that lacks the value a node tests, or has a category that the node never saw, stops there and gets that
    node's class shares. Missing is NaN or None.

    Parameters
    ----------
    max_depth : int, default=5
    min_samples_leaf : int or None, default=None
        None is 5 for small tables, rising to 10 from 250 records.
    prune : bool, default=True
        Cost-complexity pruning, at a strength chosen by inner 5-fold cross-validation.
    categorical_features : sequence of int or str, default=None
        The columns whose numbers are category codes. Columns of text are categories in any case.
    random_state : int, RandomState or None, default=0
        Deals the inner folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    tree_ : NamedTree
        The nodes as arrays, and the paths with their counts.
    """

    def __init__(
        self,
        max_depth: int = 5,
        min_samples_leaf: int | None = None,
        prune: bool = True,
        categorical_features: Sequence[int | str] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.prune = prune
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """X is (n_samples, n_features). Rows with equal `groups` are one patient's and share an inner fold."""
        check_scalar(self.max_depth, "max_depth", Integral, min_val=1)
        if self.min_samples_leaf is not None:
            check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        X, y = validate_data(self, _as_cells(X), y, dtype=None, ensure_all_finite=False)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        self.classes_, classes = np.unique(y, return_inverse=True)
        names = tuple(getattr(self, "feature_names_in_", [f"x{place}" for place in range(X.shape[1])]))
        declared = self._declared_categories(names)
        levels = tuple(_levels(cells, place in declared) for place, cells in enumerate(X.T))
        records = rank_records(_records(X, levels), np.array([bool(each) for each in levels]))
        grower = Grower(records, classes, self.max_depth, self.min_samples_leaf or usual_leaf_size(len(y)))
        rows = np.arange(len(y))
        if self.prune:
            rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
            tree = grow_pruned(grower, rows, rows if groups is None else np.asarray(groups), rng)
        else:
            tree = grower.grow(rows)
        self.tree_ = NamedTree(tree, "y", tuple(map(str, self.classes_)), names, levels, ((),) * len(names))
        return self

    def apply(self, X: Any) -> np.ndarray:
        """The node at which each record ends."""
        check_is_fitted(self)
        X = validate_data(self, _as_cells(X), dtype=None, ensure_all_finite=False, reset=False)
        return self.tree_.tree.apply(_records(X, self.tree_.levels))

    def predict_proba(self, X: Any) -> np.ndarray:
        nodes = self.apply(X)
        return self.tree_.tree.shares[nodes]

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def rules(self) -> list[str]:
        """One IF-THEN rule per leaf, left to right."""
        check_is_fitted(self)
        return [path.rule for path in self.tree_.paths]

    def _declared_categories(self, names: tuple[str, ...]) -> set[int]:
        places = {key: place for place, name in enumerate(names) for key in (place, name)}
        declared = () if self.categorical_features is None else self.categorical_features
        if unknown := [each for each in declared if isinstance(each, bool | np.bool_) or each not in places]:
            raise ValueError(f"categorical_features must hold column numbers or names, not {unknown}.")
        return {places[each] for each in declared}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _as_cells(X: Any) -> Any:
    """Mixed columns as objects. NumPy would turn a list's numbers into text, and pandas has its own missing value."""
    if hasattr(X, "notna") and any(dtype.kind not in "biuf" for dtype in X.dtypes):
        return X.astype(object).where(X.notna(), None)
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        return np.array(X, object)
    return X


def _distinct(cells: np.ndarray) -> tuple[list[str | None], np.ndarray]:
    """The name of each distinct cell (None for missing), and which of them each cell is."""
    if cells.dtype == object:
        places: dict[Any, int] = {}
        inverse = np.array([places.setdefault(cell, len(places)) for cell in cells.tolist()])
        distinct = list(places)
    else:
        values = np.unique(cells)
        distinct, inverse = values.tolist(), np.searchsorted(values, cells)
    return [None if c is None or c != c else c if isinstance(c, str) else spell_number(c) for c in distinct], inverse


def _levels(cells: np.ndarray, declared: bool) -> tuple[str, ...]:
    if declared or (cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells)):
        return tuple(sorted({name for name in _distinct(cells)[0] if name is not None}))
    return ()


def _records(X: np.ndarray, levels: tuple[tuple[str, ...], ...]) -> np.ndarray:
    records = np.empty(X.shape, order="F")
    for place, cells in enumerate(X.T):
        if levels[place]:
            codes: dict[str | None, int] = {level: code for code, level in enumerate(levels[place])}
            names, inverse = _distinct(cells)
            records[:, place] = np.array([codes.get(name, np.nan) for name in names])[inverse]
        else:
            records[:, place] = cells
    assert_all_finite(records, allow_nan=True, input_name="X")
    return records
