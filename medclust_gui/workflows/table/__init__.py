"""Patient tables in the shared loop."""
