"""The decision tree as words and tables."""
