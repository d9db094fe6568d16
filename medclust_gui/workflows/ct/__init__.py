"""The head CT workflow."""
