"""Many cases at once: their folders, their workers and the list of their results."""
