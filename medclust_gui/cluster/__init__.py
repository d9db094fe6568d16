"""The c-means family and its validity indices."""

from importlib import import_module
from typing import Any

# Loaded on first use: the pipelines import this package too, and have no need of scikit-learn.
_HOMES = {
    "HardCMeans": "estimators",
    "FuzzyCMeans": "estimators",
    "RoughCMeans": "estimators",
    "RoughFuzzyCMeans": "estimators",
    "silhouette_scores": "silhouette",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
