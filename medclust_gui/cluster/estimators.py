"""The four algorithms as scikit-learn estimators."""

import warnings
from dataclasses import dataclass
from math import inf
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from medclust_gui.cluster.cmeans import COLLAPSED, TOLERANCE, fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings

# The type and range of each numeric parameter, and which ends of the range belong to it.
_ALLOWED: dict[str, tuple[Any, float, float, str]] = {
    "n_clusters": (Integral, 1, inf, "left"),
    "max_iter": (Integral, 1, inf, "left"),
    "n_init": (Integral, 1, inf, "left"),
    "tol": ((Integral, float, np.floating), 0, inf, "left"),
    "m": ((Integral, float, np.floating), 1, inf, "neither"),
    "delta": ((Integral, float, np.floating), 0, 1, "left"),
    "w_low": ((Integral, float, np.floating), 0.5, 1, "right"),
}


@dataclass(frozen=True)
class _CheckedSettings(ClusterSettings):
    def __post_init__(self) -> None:
        """Already checked against the ranges of the mathematics, which are wider than those the window offers."""


class _CMeans(ClusterMixin, BaseEstimator):
    _algorithm: ClassVar[str]

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        init: np.ndarray | None = None,
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = TOLERANCE,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of `X` (n_samples, n_features). `sample_weight` (n_samples,) holds counts."""
        settings = self._settings()
        X = validate_data(self, X, ensure_all_finite=False)  # the engine checks that on its way
        if self.init is not None and len(self.init) != self.n_clusters:
            raise ValueError(f"init must be None or hold n_clusters={self.n_clusters} centres, not {len(self.init)}.")
        fitted = self.clustering_ = fit_cmeans(X, settings, sample_weight, self.init, tol=self.tol)
        self.cluster_centers_, self.labels_ = fitted.centres, fitted.labels
        self.n_iter_, self.history_, self.stop_reason_ = fitted.n_iter, fitted.history, fitted.stop_reason
        if fitted.rule.fuzzy:
            self.m_ = fitted.fuzzifier
        if fitted.rule.rough:
            self.boundary_, self.second_labels_ = fitted.boundary, fitted.second
        if COLLAPSED in fitted.notes:
            warnings.warn(COLLAPSED, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row, of shape (n_samples,)."""
        rows = self._checked(X)
        return self.clustering_.assign(rows)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Memberships, of shape (n_samples, n_clusters). Each row sums to 1."""
        rows = self._checked(X)
        return self.clustering_.memberships(rows)

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    def _settings(self) -> ClusterSettings:
        given = self.get_params()
        for name, (kind, low, high, ends) in _ALLOWED.items():
            if name not in given or (name == "m" and given[name] is None):
                continue
            if np.isnan(check_scalar(given[name], name, kind, min_val=low, max_val=high, include_boundaries=ends)):
                raise ValueError(f"{name} must be a number, not NaN.")
        seed = self.random_state
        return _CheckedSettings(
            algorithm=self._algorithm,
            clusters=self.n_clusters,
            fuzzifier=given.get("m"),
            delta=given.get("delta", ClusterSettings.delta),
            w_low=given.get("w_low", ClusterSettings.w_low),
            restarts=self.n_init,
            max_iter=self.max_iter,
            seed=int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)),
        )


class HardCMeans(_CMeans):
    """Hard c-means, or k-means: each sample belongs to its nearest centre.

    Parameters
    ----------
    n_clusters : int, default 3
    init : array (n_clusters, n_features) or None, default None
        Centres to begin from. None draws `n_init` k-means++ starts and keeps the best.
    n_init : int, default 10
    max_iter : int, default 300
    tol : float, default 1e-4
        Stop when no centre moves this share of the samples' spread. With 0, all `max_iter` iterations run.
    random_state : int, RandomState or None, default 0

    Attributes
    ----------
    cluster_centers_ : array (n_clusters, n_features), in ascending order
    labels_ : array (n_samples,)
    n_iter_ : int
    history_ : array (n_iter_,), the objective after each iteration
    stop_reason_ : "converged", "cycle" or "limit"
    clustering_ : the same result as a `Clustering`
    """

    _algorithm = "hcm"


class FuzzyCMeans(_CMeans):
    """Fuzzy c-means (Bezdek 1981): each sample belongs to every cluster, by degrees.

    It has the parameters and attributes of `HardCMeans`, and:

    m : float above 1, or None, default None
        The fuzzifier. None is 2, lowered if the clusters collapse into one. `m_` holds the value used.
    """

    _algorithm = "fcm"

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float | None = None,
        init: np.ndarray | None = None,
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = TOLERANCE,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(n_clusters, init=init, n_init=n_init, max_iter=max_iter, tol=tol, random_state=random_state)
        self.m = m


class _RoughCMeans(_CMeans):
    def __init__(
        self,
        n_clusters: int = 3,
        *,
        delta: float = ClusterSettings.delta,
        w_low: float = ClusterSettings.w_low,
        init: np.ndarray | None = None,
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = TOLERANCE,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(n_clusters, init=init, n_init=n_init, max_iter=max_iter, tol=tol, random_state=random_state)
        self.delta = delta
        self.w_low = w_low

    @property
    def lower_approximation_(self) -> np.ndarray:
        """Whether each fitted sample surely belongs to each cluster, of shape (n_samples, n_clusters)."""
        return np.column_stack([self.clustering_.lower(cluster) for cluster in range(self.clustering_.n_clusters)])

    @property
    def upper_approximation_(self) -> np.ndarray:
        """Whether each fitted sample belongs to each cluster or its boundary, of shape (n_samples, n_clusters)."""
        return np.column_stack([self.clustering_.upper(cluster) for cluster in range(self.clustering_.n_clusters)])


class RoughCMeans(_RoughCMeans):
    """Rough c-means (Lingras and West 2004): a sample is sure of one cluster, or in the boundary of two.

    It has the parameters and attributes of `HardCMeans`, and:

    delta : float in [0, 1), default 0.2
        A sample is in the boundary if its two smallest distances differ by less than this share of the gap between
        those two centres.
    w_low : float in (0.5, 1], default 0.9
        The share of a centre that its sure members decide.
    boundary_, second_labels_ : arrays (n_samples,)
    lower_approximation_, upper_approximation_ : arrays (n_samples, n_clusters)
    """

    _algorithm = "rcm"


class RoughFuzzyCMeans(_RoughCMeans):
    """Rough-fuzzy c-means (Mitra, Banka and Pedrycz 2006): rough c-means on fuzzy memberships.

    It has the parameters and attributes of `FuzzyCMeans` and `RoughCMeans`. Here a sample is in the boundary if its
    two highest memberships differ by less than `delta`.
    """

    _algorithm = "rfcm"

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float | None = None,
        delta: float = ClusterSettings.delta,
        w_low: float = ClusterSettings.w_low,
        init: np.ndarray | None = None,
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = TOLERANCE,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        shared: dict[str, Any] = {"init": init, "n_init": n_init, "max_iter": max_iter, "tol": tol}
        super().__init__(n_clusters, delta=delta, w_low=w_low, random_state=random_state, **shared)
        self.m = m
