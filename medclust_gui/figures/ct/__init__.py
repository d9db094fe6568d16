"""Slices with their overlays, and the head CT report."""
