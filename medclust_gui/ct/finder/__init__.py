"""Finds and outlines infarcts and blood."""
