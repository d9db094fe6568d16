"""Pages of traces, and the charts and report of an EEG study."""
