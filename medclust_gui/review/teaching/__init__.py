"""Carries the names of reviewed cases to the next one, as suggestions."""
