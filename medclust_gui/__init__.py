"""MedClust: cluster medical data, then judge, name and correct the clusters."""

__version__ = "0.1.0"

SOFTWARE = f"MedClust {__version__}"
INTENDED_USE = "A second opinion for research, not a medical device."
