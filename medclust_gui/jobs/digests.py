"""SHA-256 of files, whatever they are named."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from medclust_gui.jobs.parallel import thread_map

# Projects store these digests, so neither number nor the way of joining pieces may ever change.
PIECE_BYTES = 2**27
READ_BYTES = 2**20


def files_digest(files: Sequence[Path], ordered: bool = True) -> str:
    """The SHA-256 of one usual file. Several files, or a day's recording, are hashed in pieces on every core."""
    pieces = [(path, first) for path in files for first in range(0, path.stat().st_size, PIECE_BYTES)]
    found = thread_map(_piece_digest, pieces)
    return found[0].hex() if len(found) == 1 else sha256(b"".join(found if ordered else sorted(found))).hexdigest()


def _piece_digest(piece: tuple[Path, int]) -> bytes:
    path, first = piece
    digest = sha256()
    with path.open("rb") as file:
        file.seek(first)
        for _ in range(PIECE_BYTES // READ_BYTES):
            if not (block := file.read(READ_BYTES)):
                break
            digest.update(block)
    return digest.digest()
