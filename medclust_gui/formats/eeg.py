"""Opens an EEG recording in any format that MedClust reads."""

from pathlib import Path

from medclust_gui.eeg.recording import Recording
from medclust_gui.formats.eeg_vendors import FORMATS, read_vendor_file


def read_recording(path: Path) -> Recording:
    if path.name.lower().endswith(tuple(FORMATS)):
        return read_vendor_file(path)
    from medclust_gui.formats.edf import read_edf

    return read_edf(path)
