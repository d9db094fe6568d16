"""The decision tree as a command, and as words and tables."""
