"""Runs, expert decisions, undo and the project file, for any kind of data."""
