"""Joins a head that was stored in parts, most often the skull base and the vault."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.formats.ct.dicom.stacks import SAME_DIRECTION, Stack

MAX_OVERLAP_MM = 15
MAX_GAP_MM = 20  # a gap is kept as missing slices
LEAST_GAIN_MM = 10  # how far each part must reach beyond the other
LONGEST_HEAD_MM = 250


def adjoins(one: Stack, other: Stack) -> bool:
    """Whether either begins about where the other ends."""
    return _continues(one, other) or _continues(other, one)


def chains(stacks: Sequence[Stack], kinds: Sequence[object]) -> list[tuple[list[int], Stack]]:
    """Each run of stacks of one kind that continue one another on one grid: their indices, and their union."""
    found, continued = [], set()
    for first in sorted(range(len(stacks)), key=lambda index: stacks[index].acquired.depths_mm[0]):
        if first in continued:
            continue
        members, whole = [first], stacks[first]
        while following := [
            index
            for index, stack in enumerate(stacks)
            if kinds[index] == kinds[first] and _same_grid(whole, stack) and _continues(whole, stack)
        ]:
            # Of several reconstructions, the one most like the slices that it follows.
            depth = whole.acquired.extents_mm[-1]
            best = min(following, key=lambda index: abs(np.log(stacks[index].acquired.extents_mm[0] / depth)))
            if (longer := _joined(whole, stacks[best])).problem():
                break
            members, whole = [*members, best], longer
        if len(members) > 1:
            continued.update(members)
            found.append((members, whole))
    return found


def _continues(lower: Stack, upper: Stack) -> bool:
    normal = lower.acquired.normal
    (start, end), (next_start, next_end) = (_span(stack, normal) for stack in (lower, upper))
    meets = -MAX_OVERLAP_MM <= next_start - end <= MAX_GAP_MM
    return meets and min(next_start - start, next_end - end) >= LEAST_GAIN_MM and next_end - start <= LONGEST_HEAD_MM


def _span(stack: Stack, normal: np.ndarray) -> list[float]:
    """The depths of the middles of the first and last slices, since the two stacks may be tilted differently."""
    _, rows, columns = stack.shape
    return sorted(float(stack.acquired.position(end, rows / 2, columns / 2) @ normal) for end in (0, -1))


def _same_grid(one: Stack, other: Stack) -> bool:
    first, second = (stack.frames[0].orientation + stack.frames[0].spacing for stack in (one, other))
    return one.shape[1:] == other.shape[1:] and np.allclose(first, second, rtol=0, atol=SAME_DIRECTION)


def _joined(lower: Stack, upper: Stack) -> Stack:
    """Where they overlap, the lower one's slices stay."""
    beyond = upper.acquired.origins @ lower.acquired.normal - lower.acquired.depths_mm[-1]
    is_new = beyond > min(lower.acquired.extents_mm[-1], upper.acquired.extents_mm[0]) / 5
    added = tuple(frame for frame, new in zip(upper.frames, is_new, strict=True) if new)
    return Stack(lower.frames + added, lower.repeats + upper.repeats + len(upper.frames) - len(added))
