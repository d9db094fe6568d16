"""The formats that are read through MNE, which is an optional extra, and MNE's warnings and errors in plain words."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from medclust_gui.formats.eeg import research
from medclust_gui.formats.eeg.brainvision import read_brainvision
from medclust_gui.formats.eeg.contents import CUT_OFF, Contents
from medclust_gui.formats.eeg.mne_raw import PER_VOLT, contents_of
from medclust_gui.formats.eeg.nihon_kohden import read_nihon_kohden
from medclust_gui.jobs.errors import FileError


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Path, Path], Contents]  # the file, and an empty folder that lasts for the call


FORMATS = {
    ".vhdr": Format("BrainVision", read_brainvision),
    ".ahdr": Format("BrainVision", read_brainvision),
    ".eeg": Format("Nihon Kohden", read_nihon_kohden),
    ".set": Format("EEGLAB", research.read_eeglab),
    ".fif": Format("FIF", research.read_fif),
    ".fif.gz": Format("FIF", research.read_fif),
    ".gdf": Format("GDF", research.read_gdf),
    ".cnt": Format("CNT", research.read_cnt),
    ".nxe": Format("Nexstim eXimia", research.read_other),
    ".nedf": Format("Neuroelectrics NEDF", research.read_other),
    ".cdt": Format("Curry", research.read_other),
}
# What a warning speaks of -> its note. An empty one is for what gets a note of its own, or is true of no recording.
WARNINGS = {
    r"Invalid tag|outside|truncated|tag directory missing|does not match the file size": CUT_OFF,
    r"No LOG file": "No .LOG file lies beside it, so it has no annotations.",
    r"No PNT file": "No .PNT file lies beside it.",
    r"log version mismatch": "Its .LOG file comes from another version of the software. Check the annotations.",
    r"names are not unique": "Some channels share a name, and were numbered.",
    r"buffer could not be read": "Some of its samples could not be read, and are zero.",
    r"file name must have changed": "Its files were renamed. The samples were read from the .fdt of the same name.",
    r"onset that is NaN|sample index of -1": "Some of its events have no time within the recording, and were left out.",
    r"record length": "Its header gives no length of a record. One second was assumed: check the time scale.",
    r"[Cc]ould not parse meas|measurement date": "The start time in the file cannot be read.",
    r"head radius|[Ff]iducial|positions|digitization": "Its electrode coordinates are doubtful, and not used.",
    r"(high|low)pass|different .* filters": "Its channels state different or impossible filters.",
    r"Unknown types found": "Some channels have a type that is not a standard one.",
    r"mixed sampling": "Its channels have different rates, and were brought to the highest.",
    r"'boundary' events|range is not defined|factor will not be defined|Unsupported physical dimension": "",
    r"naming conventions|Could not inspect .set": "",  # of the file's name, and of how MNE loads it
}
OLD_SIDECARS = {"BrainVision": (".vmrk",), "Nihon Kohden": (".21e", ".log", ".pnt")}
_catching = Lock()  # the filters of `warnings` belong to the whole process


def format_of(path: Path) -> Format | None:
    return next((entry for ending, entry in FORMATS.items() if path.name.lower().endswith(ending)), None)


def read_vendor_file(path: Path, edition: int) -> Contents:
    found = format_of(path)
    assert found
    if not find_spec("mne"):
        advice = 'Install it from the checkout with: pip install ".[mne]". Or export the recording as EDF'
        raise FileError(path, f"{found.name} files are read through MNE, which is not installed. {advice}.")
    path.open("rb").close()  # so that a missing file or permission is reported as that
    try:
        with _catching, warnings.catch_warnings(record=True) as caught, TemporaryDirectory() as scratch:
            warnings.simplefilter("always")
            contents = found.read(path, Path(scratch)) if edition > 1 else _as_first_read(path, found.name)
    except FileError:
        raise
    except Exception as error:  # MNE lets through whatever its parsers raise
        raise FileError(path, _cause(found.name, error)) from error
    # The other categories are addressed to programmers.
    said = [str(each.message) for each in caught if issubclass(each.category, RuntimeWarning | UserWarning)]
    return replace(contents, notes=[*contents.notes, *filter(None, (_note(each, contents) for each in said))])


def _cause(name: str, error: Exception) -> str:
    missing = re.search(r"\b(pymatreader|antio|curryreader|defusedxml|h5py)\b", str(error))
    if missing and not find_spec(missing[1]):
        return f"reading this {name} file needs another package (pip install {missing[1]}). Or export it as EDF."
    if isinstance(error, FileNotFoundError):
        return f"one of the files of this {name} recording is not in the same folder."
    return f"it cannot be read as {name}: it is damaged, or of a variant that is not read. Try an EDF export."


def _note(warning: str, contents: Contents) -> str:
    for pattern, note in WARNINGS.items():
        if re.search(pattern, warning):
            return note
    # Its first sentence, without paths and file names, which can name the patient, or names from the library.
    for file in contents.files:
        warning = warning.replace(str(file), "the file").replace(file.name, "the file")
    sentence = re.split(r"\.\s|\n", warning.strip())[0].rstrip(".:")
    return "The file is unusual: " + re.sub(r"\S*([/\\`]|\w[._]\w*[A-Za-z]|\(\))\S*", "…", sentence) + "."


def _as_first_read(path: Path, name: str) -> Contents:
    """By MNE alone: sidecars only as it finds them, every pause left out of the times, and the start in UTC."""
    import mne

    raw = mne.io.read_raw(path, verbose="warning")
    contents = contents_of(path, raw, scales=[PER_VOLT] * len(raw.ch_names) if name == "Nihon Kohden" else None)
    if name == "Nihon Kohden":
        contents = replace(contents, channels=[replace(each, unit="µV", type="") for each in contents.channels])
    if contents.started:
        utc = raw.info["meas_date"].replace(tzinfo=None) + timedelta(seconds=raw.first_time)
        contents = replace(contents, started=utc)
    namesakes = [each for each in path.parent.iterdir() if each.stem == path.stem]
    sidecars = [each for ending in OLD_SIDECARS.get(name, ()) for each in namesakes if each.suffix.lower() == ending]
    return replace(contents, files=[*contents.files, *sidecars])
