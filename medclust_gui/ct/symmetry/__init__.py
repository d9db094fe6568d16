"""The midline, and each hemisphere beside its mirror image."""
