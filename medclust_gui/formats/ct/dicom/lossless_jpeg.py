"""Checks a JPEG Lossless stream against the image that it was decoded to (ITU-T T.81, annexes B and H).

The format has no checksum, and a damaged stream soon falls back into step, with every later pixel out of place. It then
holds more or fewer bits than its image needs, which the codec does not mention.
"""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

_FRAME, _TABLES, _SCAN, _RESTARTS, _END = 0xC3, 0xC4, 0xDA, 0xDD, b"\xff\xd9"
# The category of each difference modulo 2**16, as runs: 0 up to 16, then down through the negative ones (H.1.2.2).
_CATEGORIES = np.r_[0:17, 15:0:-1]
_RUN_LENGTHS = np.r_[1, 2 ** np.arange(15), 1, 2 ** np.arange(14, -1, -1)]
MAX_FILL_BITS = 64
FEWEST_FOR_HABIT = 4  # damage hardly ever leaves this many streams all within a byte of their right length


class Ending(Enum):
    """What follows the last pixel of a stream."""

    SOUND = auto()  # ones up to the end of the byte, as F.1.2.3 asks
    FILLED = auto()  # zeros, or more ones than needed
    STRAY = auto()  # other bits, within the last byte
    BROKEN = auto()  # more data, or too little


def first_damaged(endings: Sequence[Ending]) -> int | None:
    """An encoder that ends its streams oddly does so on most of a series, and always in the same way."""
    odd = [index for index, ending in enumerate(endings) if ending is not Ending.SOUND]
    habits = []
    if len(odd) > len(endings) / 2:
        habits = [Ending.FILLED, Ending.STRAY] if len(odd) >= FEWEST_FOR_HABIT else [Ending.FILLED]
    return next((index for index in odd if endings[index] not in habits), None)


def is_checkable(encoded: bytes) -> bool:
    """One component, with no restart markers and no point transform: what scanners and archives write."""
    segments, _ = marker_segments(encoded)
    scan = segments.get(_SCAN, b"")
    is_plain = _FRAME in segments and len(scan) == 6 and not any(segments.get(_RESTARTS, b""))
    return is_plain and 1 <= scan[3] <= 7 and scan[5] == 0 and scan[2] >> 4 in _code_lengths(segments.get(_TABLES, b""))


def ending_of(encoded: bytes, decoded: np.ndarray) -> Ending:
    """For a checkable stream, and the 16-bit samples that it gave."""
    segments, start = marker_segments(encoded)
    scan, precision = segments[_SCAN], segments[_FRAME][0]
    lengths = _code_lengths(segments[_TABLES])[scan[2] >> 4]
    costs = lengths[:17] + np.arange(17, dtype=np.uint8) % 16  # the code, then the difference itself
    samples = decoded.view(np.uint16)
    differences = _differences(
        samples if precision == 16 else samples & np.uint16(2**precision - 1), scan[3], precision
    )
    needed = int(costs[_CATEGORIES].repeat(_RUN_LENGTHS).take(differences, mode="wrap").sum(dtype=np.uint32))

    data = encoded[start : encoded.rfind(_END)].rstrip(b"\xff")
    stuffed = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 0xFF))  # each is followed by a zero (F.1.2.3)
    spare = 8 * (len(data) - stuffed) - needed
    if not 0 <= spare <= MAX_FILL_BITS:
        return Ending.BROKEN
    last = int.from_bytes(data[-MAX_FILL_BITS // 4 :].replace(b"\xff\0", b"\xff"))
    tail = f"{last:0{MAX_FILL_BITS}b}"[::-1][:spare][::-1]
    if spare <= 8 and "0" not in tail:
        return Ending.SOUND
    if "01" not in tail:
        return Ending.FILLED
    return Ending.STRAY if spare < 8 else Ending.BROKEN


def marker_segments(encoded: bytes) -> tuple[dict[int, bytes], int]:
    """The marker segments up to the first scan, and where its coded data begins."""
    segments: dict[int, bytes] = {}
    at = 2
    while _SCAN not in segments and at + 4 <= len(encoded):
        marker, end = encoded[at + 1], at + 2 + int.from_bytes(encoded[at + 2 : at + 4])
        segments[marker] = segments.get(marker, b"") + encoded[at + 4 : end]
        at = end
    return segments, at


def _code_lengths(tables: bytes) -> dict[int, np.ndarray]:
    """For each Huffman table, the length of each category's code (B.2.4.2)."""
    found = {}
    while len(tables) >= (end := 17 + sum(tables[1:17])):
        found[tables[0]] = lengths = np.zeros(256, np.uint8)
        lengths[list(tables[17:end])] = np.repeat(np.arange(1, 17), list(tables[1:17]))
        tables = tables[end:]
    return found


def _differences(samples: np.ndarray, predictor: int, precision: int) -> np.ndarray:
    """Each sample less its prediction (H.1.2.1), modulo 2**16."""
    differences = np.empty_like(samples)
    np.subtract(samples[:, 1:], samples[:, :-1], out=differences[:, 1:])
    differences[:, 0] = np.diff(samples[:, 0], prepend=np.uint16(2 ** (precision - 1)))
    if predictor > 1:
        wide = samples.astype(np.int32)
        left, above, corner = wide[1:, :-1], wide[:-1, 1:], wide[:-1, :-1]
        predictions = {
            2: lambda: above,
            3: lambda: corner,
            4: lambda: left + above - corner,
            5: lambda: left + ((above - corner) >> 1),
            6: lambda: above + ((left - corner) >> 1),
            7: lambda: (left + above) >> 1,
        }
        differences[1:, 1:] = wide[1:, 1:] - predictions[predictor]()
    return differences
