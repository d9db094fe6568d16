"""Recordings in, and events out."""
