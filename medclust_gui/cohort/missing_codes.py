"""Finds values that probably stand for "not known", such as an insulin of 0 or an age of 999."""

import numpy as np

from medclust_gui.cohort.table import Column, Role, level_key, spell_number

SENTINELS = (-9999, -999, -99, -88, -9, -1, 0, 9, 77, 88, 98, 99, 99.9, 777, 888, 998, 999, 999.9, 9999, 99999, 999999)
UNMISTAKABLE = tuple(code for code in SENTINELS if code <= -9 or code >= 99)
_SENTINEL_ARRAY, _UNMISTAKABLE_ARRAY = np.array(SENTINELS, float), np.array(UNMISTAKABLE, float)
MIN_MEASUREMENTS = 20  # that show what range a column has
UNKNOWN_WORDS = frozenset({"unknown", "unk", "not known", "not recorded", "not available", "not done", "nd", "n.d."})


def likely_missing_codes(column: Column) -> list[str]:
    """Conventional codes that lie beyond the column's other values, with a gap that those do not explain."""
    if column.role in (Role.DATE, Role.IDENTIFIER):
        return []
    if column.role is Role.MEASURED and not _holds_one_of(column, _SENTINEL_ARRAY):
        return []
    usable = ~column.missing & ~column.is_word & (column.counts > 0)
    numbers, counts = column.numbers[usable], column.counts[usable]
    at_an_end = len(numbers) > 2 and (float(numbers.min()) in SENTINELS or float(numbers.max()) in SENTINELS)
    candidates = numbers[np.isin(numbers, SENTINELS)] if at_an_end else numbers[:0]
    codes = [spell_number(code) for code in sorted(set(candidates.tolist())) if _stands_apart(code, numbers, counts)]
    if column.role is not Role.MEASURED:
        codes += sorted({word for word in column.words if level_key(word) in UNKNOWN_WORDS})
    return codes


def unmistakable_codes(column: Column) -> list[str]:
    """Likely codes, such as an age of 999, that lie further from the measurements than those range."""
    if column.role is not Role.MEASURED or not _holds_one_of(column, _UNMISTAKABLE_ARRAY):
        return []
    codes = [code for code in likely_missing_codes(column) if float(code) in UNMISTAKABLE]
    values = column.values[column.known & ~np.isin(column.values, [*map(float, codes)])]
    if len(values) < MIN_MEASUREMENTS:
        return []
    return [code for code in codes if float(code) < 0 or float(code) - values.max() > np.ptp(values)]


def _holds_one_of(column: Column, codes: np.ndarray) -> bool:
    """Several times as fast as `np.isin`, which counts over thousands of columns."""
    numbers = column.distinct
    return len(numbers) > 0 and bool(np.count_nonzero(numbers.take(numbers.searchsorted(codes), mode="clip") == codes))


def _stands_apart(code: float, numbers: np.ndarray, counts: np.ndarray) -> bool:
    low = code <= 0
    rest = numbers > code if low else (numbers < code) & ~((numbers > 9) & np.isin(numbers, SENTINELS) & (code > 99))
    beyond = numbers < code if low else numbers > code
    others = np.unique(numbers[rest])
    if len(others) < 2 or not np.isin(numbers[beyond], SENTINELS).all():
        return False
    repeats = counts[numbers == code].sum()
    steps = np.diff(others)
    # Values thin out towards the ends, so a gap is judged against the steps at that end.
    step = np.median(steps[:8] if low else steps[-8:])
    gap = others[0] - code if low else code - others[-1]
    if code < 0:
        return bool(others[0] >= 0 and (code < -1 or gap > step or repeats > 1))
    if code == 0:
        return bool(len(others) > 5 and gap > 3 * step)
    return bool(gap > 2.5 * step and (repeats > 1 or gap > np.ptp(others)))
