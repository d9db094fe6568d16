"""The drawing, charts and report of a decision tree."""
