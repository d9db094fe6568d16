"""Opens an EEG recording in any format that MedClust reads, and hashes its files."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from medclust_gui.eeg.recording import Recording
from medclust_gui.formats.eeg.vendors import FORMATS, read_vendor_file
from medclust_gui.jobs.parallel import thread_map

PIECE_BYTES = 2**27
READ_BYTES = 2**20


def read_recording(path: Path) -> Recording:
    if path.name.lower().endswith(tuple(FORMATS)):
        return read_vendor_file(path)
    from medclust_gui.formats.eeg.edf import read_edf

    return read_edf(path)


def files_digest(files: Sequence[Path]) -> str:
    """The SHA-256 of one usual file. A day's recording is hashed in pieces on every core, and then their hashes."""
    pieces = [(path, first) for path in files for first in range(0, path.stat().st_size, PIECE_BYTES)]
    found = thread_map(_piece_digest, pieces)
    return found[0].hex() if len(found) == 1 else sha256(b"".join(found)).hexdigest()


def _piece_digest(piece: tuple[Path, int]) -> bytes:
    path, first = piece
    digest = sha256()
    with path.open("rb") as file:
        file.seek(first)
        for _ in range(PIECE_BYTES // READ_BYTES):
            digest.update(file.read(READ_BYTES))
    return digest.digest()
