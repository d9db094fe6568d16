"""Checks a JPEG Lossless stream against the image that it was decoded to (ITU-T T.81, annexes B and H).

The format has no checksum, and a damaged stream soon falls back into step, with every later pixel out of place. It then
holds a few bits more than its image needs, which the codec does not mention.
"""

import numpy as np

_FRAME, _TABLE, _SCAN, _RESTARTS, _END = 0xC3, 0xC4, 0xDA, 0xDD, b"\xff\xd9"
_CATEGORY = np.frexp(np.arange(2**16, dtype=np.uint16).view(np.int16))[1]  # of each difference, modulo 2**16


def has_bits_to_spare(encoded: bytes, decoded: np.ndarray) -> bool:
    """Whether more than padding follows the last pixel. False for all but first-order prediction, the usual kind."""
    segments, start = _segments(encoded)
    table, scan = segments.get(_TABLE, b""), segments.get(_SCAN, b"")
    is_plain = _FRAME in segments and not any(segments.get(_RESTARTS, b"")) and decoded.itemsize == 2
    if not is_plain or scan[3:] != b"\1\0\0" or len(table) != 17 + sum(table[1:17]) or scan[2] >> 4 != table[0]:
        return False
    lengths = np.zeros(256, np.uint8)
    lengths[list(table[17:])] = np.repeat(np.arange(1, 17), list(table[1:17]))
    costs = lengths[:17] + np.arange(17, dtype=np.uint8) % 16  # the code, then the difference itself

    precision = segments[_FRAME][0]
    samples = decoded.view(np.uint16) & np.uint16(2**precision - 1)
    differences = np.empty_like(samples)
    np.subtract(samples[:, 1:], samples[:, :-1], out=differences[:, 1:])
    differences[:, 0] = np.diff(samples[:, 0], prepend=np.uint16(2 ** (precision - 1)))
    needed = int(costs.take(_CATEGORY).take(differences).sum(dtype=np.uint32))

    data = encoded[start : encoded.rfind(_END)].rstrip(b"\xff")
    spare = 8 * (len(data) - data.count(b"\xff\0")) - needed
    last = int.from_bytes(data[-4:].replace(b"\xff\0", b"\xff"))
    return not (0 <= spare <= 8 and (last + 1) % (1 << spare) == 0)  # padding is all ones


def _segments(encoded: bytes) -> tuple[dict[int, bytes], int]:
    """The marker segments up to the first scan, and where its coded data begins."""
    segments: dict[int, bytes] = {}
    at = 2
    while _SCAN not in segments and at + 4 <= len(encoded):
        marker, end = encoded[at + 1], at + 2 + int.from_bytes(encoded[at + 2 : at + 4])
        segments[marker] = segments.get(marker, b"") + encoded[at + 4 : end]
        at = end
    return segments, at
