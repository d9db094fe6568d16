"""MedClust: cluster medical data, then judge, name and correct the clusters."""

__version__ = "0.1.0"

INTENDED_USE = "A second opinion for research, not a medical device."
