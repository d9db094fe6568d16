"""A drawn anatomy of the brain, and its fit to a scan."""
