"""Patient tables: encoding, risk factors and the MMDBM tree."""

from typing import Any

__all__ = ["MMDBMClassifier"]


def __getattr__(name: str) -> Any:
    # The estimator brings scikit-learn, which the window and the command line never need.
    if name in __all__:
        from medclust_gui.cohort.tree import estimator

        return getattr(estimator, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
