"""The EEG workspace."""
