"""How scores are shown, for risk models and for the tree."""
