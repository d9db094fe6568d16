"""EEG in the shared loop."""
