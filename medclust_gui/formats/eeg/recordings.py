"""Opens an EEG recording in any format that MedClust reads."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from medclust_gui.eeg.channels import describe_channels
from medclust_gui.eeg.recording import Recording
from medclust_gui.eeg.survey import surveyed
from medclust_gui.formats.eeg.bids import with_bids_sidecars
from medclust_gui.formats.eeg.contents import Contents
from medclust_gui.formats.eeg.files import Watch, beside, stamp
from medclust_gui.formats.eeg.limits import MAX_ANNOTATIONS, check_extent, check_limit
from medclust_gui.formats.eeg.persyst import read_persyst
from medclust_gui.formats.eeg.vendors import format_of, read_vendor_file
from medclust_gui.jobs.errors import FileError

EDITION = 2  # rises whenever a file is read to other times, names or files than before
# The ending of a file that is only a part of a recording -> those of the header that it may belong to.
HEADERS = {
    ".eeg": (".vhdr", ".ahdr"),
    ".dat": (".lay", ".vhdr"),
    ".vmrk": (".vhdr",),
    ".amrk": (".ahdr",),
    ".fdt": (".set",),
    **dict.fromkeys((".21e", ".log", ".pnt"), (".eeg",)),
}
CLOSED_FORMATS = {".trc": "Micromed", ".e": "Nicolet", ".erd": "Natus XLTEK", ".ezdata": "Cadwell"}
MIN_SECONDS = 0.5


def read_recording(path: Path | str, edition: int = EDITION) -> Recording:
    """Open a recording by any of its files. Its samples are read when they are needed.

    An earlier `edition` gives the times, channel names and files that a project saved with it rests on.
    """
    path = Path(path)
    try:
        path = header_of(path) or path
        before = stamp(path)
        contents = _read(path, edition)
        if edition > 1:
            contents = with_bids_sidecars(path, contents)
    except OSError as error:
        raise FileError.from_os(path, error) from error
    timeline = contents.timeline
    check_extent(path, [each.rate for each in contents.channels], timeline.stretches[-1].end)
    check_limit(path, "annotations", len(timeline.annotations), MAX_ANNOTATIONS)
    if sum(stretch.duration for stretch in timeline.stretches) < MIN_SECONDS:
        raise FileError(path, "it holds less than half a second of signal.")
    files = tuple(dict.fromkeys(file.resolve() for file in contents.files))
    watch = Watch({file: stamp(file) for file in files} | {path.resolve(): before})

    def read(channels: Sequence[int], first: int, end: int) -> np.ndarray:
        watch.check()
        return contents.read(channels, first, end)

    recording = Recording(
        describe_channels(contents.channels),
        timeline.stretches,
        read,
        timeline.annotations,
        contents.started,
        contents.date_known,
        contents.patient,
        files,
        tuple(dict.fromkeys((*contents.notes, *timeline.notes))),
        clock_known=timeline.clock_known,
        prefilter=contents.prefilter,
        digest=watch.digest,
    )
    return surveyed(recording)


def header_of(path: Path) -> Path | None:
    """The file that describes this one, if this is only a part of a recording."""
    endings = HEADERS.get(path.suffix.lower())
    return beside(path, *endings) if endings and path.exists() else None


def _read(path: Path, edition: int) -> Contents:
    ending = path.suffix.lower()
    if maker := CLOSED_FORMATS.get(ending) or (ending == ".data" and beside(path, ".head") and "Nicolet"):
        raise FileError(path, f"it is in {maker}'s own format. Export it as EDF from the {maker} software.")
    if ending == ".lay":
        return read_persyst(path)
    if format_of(path):
        return read_vendor_file(path, edition)
    from medclust_gui.formats.eeg.edf import read_edf

    return read_edf(path, edition)
