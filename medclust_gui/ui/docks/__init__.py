"""The panels around the centre view, shared by every kind of data."""
