"""The charts, printed tables and report of a risk factor analysis."""
