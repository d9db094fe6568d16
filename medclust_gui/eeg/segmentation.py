"""Adaptive segmentation by two joined sliding windows (Värri's method): cut where amplitude or frequency changes."""

import numpy as np

WINDOW_S = 0.5
LONGEST_S = 5.0
FREQUENCY_WEIGHT = 7.0  # k_F at the reference rate, against k_A = 1
REFERENCE_RATE = 128.0
ROUNDS = 3
BLOCK = 2**16  # samples: keeps the running sums exact and in cache


def change_measure(signal: np.ndarray, window: int, frequency_weight: float) -> np.ndarray:
    """G(t) for t = W to n - W: how much the window from t on differs from the window before t."""
    change = np.empty(max(len(signal) - 2 * window + 1, 0), np.float32)
    for first in range(0, len(change), BLOCK):
        piece = signal[first : first + BLOCK + 2 * window - 1]
        steps = np.diff(piece, prepend=signal[max(first - 1, 0)])
        change[first : first + BLOCK] = _jump(piece, window) + frequency_weight * _jump(steps, window)
    change /= window
    return change


def segment_borders(signal: np.ndarray, stretch_ends: np.ndarray, rate: float, window_s: float) -> np.ndarray:
    """The first sample of each segment, and then the signal's length. Every stretch ends at a border."""
    window = max(round(window_s * rate), 1)
    starts = np.concatenate([[0], stretch_ends[:-1]])
    weight = FREQUENCY_WEIGHT * rate / REFERENCE_RATE
    changes = [change_measure(signal[a:b], window, weight) for a, b in zip(starts, stretch_ends, strict=True)]
    usual = sum(float(change.sum(dtype=float)) for change in changes) / max(sum(map(len, changes)), 1)
    cuts = [start + window + _peaks(change, usual, window) for start, change in zip(starts, changes, strict=True)]
    return _split_long(np.unique(np.concatenate([[0], stretch_ends, *cuts])), int(LONGEST_S * rate))


def _jump(values: np.ndarray, window: int) -> np.ndarray:
    total = np.zeros(len(values) + 1)
    np.cumsum(np.abs(values), dtype=float, out=total[1:])
    sums = (total[window:] - total[:-window]).astype(np.float32)
    return np.abs(sums[window:] - sums[:-window])


def _peaks(change: np.ndarray, floor: float, distance: int) -> np.ndarray:
    """Local maxima above the floor. Of two closer than `distance`, the higher stays."""
    inner = change[1:-1]
    places = np.flatnonzero((inner > floor) & (inner > change[:-2]) & (inner >= change[2:])) + 1
    kept = []
    for _ in range(ROUNDS):
        if len(places) > 1:
            winners = _unrivalled(places, change[places], distance)
            fences = np.concatenate([[-distance], winners, [len(change) + distance]])
            after = np.searchsorted(fences, places)
            places = places[(fences[after] - places >= distance) & (places - fences[after - 1] >= distance)]
            kept += winners.tolist()
    # The few that are left go one by one: on a ramp or a test signal, rounds would settle only one peak each.
    taken, claim = bytearray(len(change) + 2 * distance), b"\1" * (2 * distance - 1)
    for place in places[np.argsort(-change[places])].data:
        if not taken[place + distance - 1]:
            taken[place : place + len(claim)] = claim
            kept.append(place)
    return np.array(kept, int)


def _unrivalled(places: np.ndarray, heights: np.ndarray, distance: int) -> np.ndarray:
    """The places that are higher than every other within the distance."""
    near, rise = np.diff(places) < distance, np.diff(heights)
    index = np.flatnonzero(~(np.append(near & (rise > 0), False) | np.append(False, near & (rise < 0))))
    first, end = (np.searchsorted(places, places[index] + reach) for reach in (1 - distance, distance))
    highest = np.maximum.reduceat(np.pad(heights, (0, 1)), np.column_stack([first, end]).ravel())[::2]
    found = places[index[heights[index] >= highest]]
    apart = np.diff(found, prepend=-distance, append=places[-1] + distance) >= distance
    return found[apart[:-1] & apart[1:]]


def _split_long(borders: np.ndarray, longest: int) -> np.ndarray:
    lengths = np.diff(borders)
    parts = -(-lengths // longest)
    segment = np.repeat(np.arange(len(parts)), parts)
    part = np.arange(len(segment)) - (np.cumsum(parts) - parts)[segment]
    return np.append(borders[segment] + lengths[segment] * part // parts[segment], borders[-1])
