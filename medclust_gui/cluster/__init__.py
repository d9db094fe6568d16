"""The c-means family and its validity indices."""

from medclust_gui.jobs.lazy import lazy_names

_ESTIMATORS = ("HardCMeans", "FuzzyCMeans", "RoughCMeans", "RoughFuzzyCMeans")
__getattr__, __dir__, __all__ = lazy_names(
    __name__, dict.fromkeys(_ESTIMATORS, "estimators") | {"silhouette_scores": "silhouette"}
)
