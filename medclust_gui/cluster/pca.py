"""Principal components, by the eigenvectors of the covariance matrix."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.distinct import as_rows, checked_range, checked_weights

_BLOCK = 1 << 20  # values centred at once, so that no copy of the items is made


@dataclass(frozen=True, eq=False)
class Components:
    mean: np.ndarray
    axes: np.ndarray  # components × values: the loadings, each row's largest one positive
    variances: np.ndarray  # along every direction, kept or not, largest first

    @property
    def shares(self) -> np.ndarray:
        """The share of the variance along every direction, kept or not."""
        return self.variances / (self.variances.sum() or 1)

    @property
    def rank(self) -> int:
        """How many directions the items truly vary in."""
        return int(np.count_nonzero(self.variances))

    def project(self, items: np.ndarray) -> np.ndarray:
        """Items × components."""
        items = as_rows(items)
        mean, axes = self.mean.astype(_precision(items)), self.axes.T.astype(_precision(items))
        with one_blas_thread():
            return np.concatenate([(items[block] - mean) @ axes for block in _blocks(items)])


@one_blas_thread()
def principal_components(items: np.ndarray, count: int | None = None, weights: np.ndarray | None = None) -> Components:
    """The first `count` components of items that are already scaled, or all that have any variance.

    There are always `count` axes: those past the items' rank are zero, so that a 2-D view of one column still works.
    """
    items = as_rows(items)
    checked_range(items)
    weights = checked_weights(weights, len(items))
    total = len(items) if weights is None else weights.sum()
    mean = items.mean(axis=0, dtype=np.float64) if weights is None else weights @ items / total
    precision = _precision(items)
    wide = len(items) < items.shape[1]

    def centred(block: slice) -> np.ndarray:
        rows = items[block] - mean.astype(precision)
        return rows if weights is None else rows * np.sqrt(weights[block, None]).astype(precision)

    if wide:  # the items' products with each other have the same eigenvalues, in a far smaller matrix
        rows = centred(slice(None)).astype(np.float64)
        scatter = rows @ rows.T
    else:
        scatter = np.zeros((items.shape[1],) * 2)
        for rows in map(centred, _blocks(items)):
            scatter += rows.T @ rows
    variances, vectors = np.linalg.eigh(scatter / (total - 1 if total > 1 else total))
    variances, axes = variances[::-1], vectors.T[::-1]
    noise = variances[0] * np.finfo(precision).eps * max(10, items.shape[1] ** 0.5)
    variances = np.where(variances > noise, variances, 0)
    axes = axes[variances > 0][:count]
    if wide:
        axes = axes @ rows
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        variances = np.pad(variances, (0, items.shape[1] - len(items)))
    largest = np.abs(axes).round(9).argmax(axis=1)  # rounded, so that the first of equal loadings decides
    axes = axes * np.sign(axes[np.arange(len(axes)), largest, None])
    return Components(mean, np.pad(axes, ((0, (count or len(axes)) - len(axes)), (0, 0))), variances)


def _precision(items: np.ndarray) -> type[np.floating]:
    return np.float32 if items.dtype == np.float32 else np.float64


def _blocks(items: np.ndarray) -> list[slice]:
    step = max(1, _BLOCK // items.shape[1])
    return [slice(at, at + step) for at in range(0, max(len(items), 1), step)]
