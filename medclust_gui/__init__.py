"""MedClust: cluster medical data, then judge, name and correct the clusters."""

__version__ = "0.1.0"
