"""Patient tables: encoding, risk factors and the MMDBM tree."""

from medclust_gui.jobs.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(__name__, {"MMDBMClassifier": "tree.estimator"})
