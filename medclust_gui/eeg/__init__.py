"""EEG: recordings, montages, segmentation and features."""
