"""Merges equal items into weights and puts them in one order, so that neither repetition nor row order matters."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.jobs.errors import UserError

_CHUNK = 1 << 16  # values per step, so that the temporaries stay in the processor's cache
_MAX_INTEGER_SPAN = 1 << 17
_MAX_MAGNITUDE = 1e15  # squares and their sums must fit single precision


@dataclass(frozen=True, eq=False)
class Distinct:
    """The distinct items are `source[rows]`. They are gathered by whoever needs them, which saves a copy."""

    source: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    inverse: np.ndarray  # for each given item, its place among the distinct ones

    def spread(self, per_distinct: np.ndarray) -> np.ndarray:
        """One value per given item, from one per distinct item."""
        painted = np.empty(len(self.inverse), per_distinct.dtype)
        for at in range(0, len(painted), _CHUNK):
            per_distinct.take(self.inverse[at : at + _CHUNK], out=painted[at : at + _CHUNK], mode="clip")
        return painted


def as_rows(items: np.ndarray) -> np.ndarray:
    """Items as an n × d array. A flat array is n items of one value each."""
    items = np.asarray(items)
    if items.ndim not in (1, 2) or items.dtype.kind not in "biuf":
        raise UserError("Items must be a list or a table of numbers.")
    return items[:, None] if items.ndim == 1 else items


def checked_weights(weights: np.ndarray | None, count: int) -> np.ndarray | None:
    if weights is None:
        return None
    weights = np.asarray(weights, dtype=np.float64)
    if weights.shape != (count,):
        raise UserError(f"There must be one weight for each of the {count:,} items, not {weights.shape}.")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise UserError("Weights must be finite and not negative.")
    if not weights.any():
        raise UserError("Every weight is zero, so there is nothing to cluster.")
    return weights


def checked_range(items: np.ndarray) -> tuple[float, float]:
    """The smallest and the largest value, of items that distances can be computed on."""
    if not items.size:
        raise UserError("There is nothing to cluster: no items, or no values for them.")
    low, high = float(items.min()), float(items.max())
    if not np.isfinite([low, high]).all():
        raise UserError("The items hold missing (NaN) or infinite values. Fill them in or leave those items out.")
    if max(-low, high) > _MAX_MAGNITUDE:
        raise UserError(f"The items hold values beyond ±{_MAX_MAGNITUDE:g}. Scale them down first.")
    return low, high


def distinct_items(items: np.ndarray, weights: np.ndarray | None = None) -> Distinct:
    items = as_rows(items)
    low, high = checked_range(items)
    weights = checked_weights(weights, len(items))
    if items.shape[1] > 1:
        rows, inverse = _distinct_rows(items)
        return Distinct(items, rows, np.bincount(inverse, weights).astype(np.float64), inverse)
    if high - low < min(_MAX_INTEGER_SPAN, len(items)) and low.is_integer():
        counted = _counted_integers(items[:, 0], weights, low, int(high - low) + 1)
        if counted is not None:
            return counted
    values, inverse = np.unique(items[:, 0], return_inverse=True)
    return Distinct(values[:, None], np.arange(len(values)), np.bincount(inverse, weights).astype(np.float64), inverse)


def _counted_integers(values: np.ndarray, weights: np.ndarray | None, low: float, span: int) -> Distinct | None:
    """A histogram in place of a sort. None if some value is not whole."""
    bins = np.empty(len(values), np.min_scalar_type(span))
    totals = np.zeros(span)
    for at in range(0, len(values), _CHUNK):
        part = slice(at, at + _CHUNK)
        whole = values[part].astype(np.intp)
        if values.dtype.kind == "f" and (whole != values[part]).any():
            return None
        whole -= int(low)
        totals += np.bincount(whole, None if weights is None else weights[part], span)
        bins[part] = whole
    # Values that do not occur stay in, with no weight: that saves renumbering every item.
    return Distinct(low + np.arange(span)[:, None], np.arange(span), totals, bins)


def _distinct_rows(items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorts by position along one fixed direction, which is many times faster than comparing whole rows."""
    direction = np.random.default_rng(0).uniform(1, 2, items.shape[1])
    step = max(1, _CHUNK // items.shape[1])
    # Unlike a BLAS product, einsum rounds equal rows alike wherever they stand.
    position = np.concatenate(
        [
            np.einsum("ij,j->i", np.ascontiguousarray(items[at : at + step], np.float64), direction)
            for at in range(0, len(items), step)
        ]
    )
    order = position.argsort()
    is_new = np.diff(position[order], prepend=-np.inf) > 0
    repeats = np.flatnonzero(~is_new)
    for at in range(0, len(repeats), step):
        places = repeats[at : at + step]
        if (items[order[places]] != items[order[places - 1]]).any():
            _, rows, inverse = np.unique(items, axis=0, return_index=True, return_inverse=True)
            return rows, inverse.ravel()
    inverse = np.empty(len(items), np.intp)
    inverse[order] = is_new.cumsum() - 1
    return order[is_new], inverse
