"""The working grids of the analysis, and operations on them."""
