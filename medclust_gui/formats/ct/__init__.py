"""Scans in, and label maps out."""
