"""Risk factors: group comparisons, odds ratios and out-of-sample classifiers."""
