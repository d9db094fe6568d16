"""Another scan of the same head, laid over the one that is being read."""
