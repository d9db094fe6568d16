"""Tells what a column of numbers is: measurements, codes, dates, or numbers that name someone."""

import re

import numpy as np

from medclust_gui.cohort import headings
from medclust_gui.cohort.dates import STUDY_DAYS, are_day_numbers
from medclust_gui.cohort.headings import is_named, mentions
from medclust_gui.cohort.measures import measure_of
from medclust_gui.cohort.missing_codes import SENTINELS
from medclust_gui.cohort.table import Column, Role

MAX_CODES = 5  # whole numbers with no more distinct values than this are codes, not measurements
MAX_NAMED_CODES = 60  # under a heading such as "blood group" or "cause of death"
MAX_UNNAMED_CODES = 16
MIN_COARSE_STEP = 5  # as in a diastolic pressure of 60, 70 or 80
LONG_NUMBER = 1e6  # no measurement is both this large and exact to its last digit
CASE_NUMBER = 1e4  # the least that a hospital numbers its cases from
LAST_YEAR = 2100
MIN_ROUND = 0.5  # of a measurement's large values end in 0
EVEN_MIDDLE = 0.35  # of their range: the middle half of evenly spread numbers takes 0.5, of 100 normal ones 0.27
VALLEY = 3  # standard errors by which a count lies below a larger one on each side
_QUANTITY = re.compile(
    r"\b(cost|price|charges?|income|salary|count|volume|platelets?|plt|wbc|load|copies|steps|score|days|size|mg|ml)\b"
)
ZERO_LED = re.compile(r"0\d{4,}")


def role_of_numbers(column: Column) -> Role:
    """For a column that the count of its distinct numbers makes measured or a category."""
    if column.is_plainly_continuous or not len(values := column.ascending):
        return column.role
    distinct = column.distinct
    if are_day_numbers(distinct) and np.mean(distinct % 10 == 0) < MIN_ROUND and not mentions(_QUANTITY, column.name):
        return Role.DATE
    if distinct[0] > LAST_YEAR and distinct[-1] <= STUDY_DAYS[1] and mentions(headings.DATED, column.name):
        return Role.DATE  # of birth, which lie before any study
    if (len(distinct) > MAX_NAMED_CODES and values[0] < 100) or (distinct != np.rint(distinct)).any():
        return column.role
    if _are_serials(column, values, distinct):
        return Role.IDENTIFIER
    if column.role is Role.CATEGORY:
        coarse = _are_coarse(distinct) or (len(distinct) > 2 and distinct[0] > MAX_CODES and measure_of(column))
        return Role.MEASURED if coarse and not column.is_word.any() and not _is_named_as_codes(column) else column.role
    repeated = len(distinct) <= min(MAX_NAMED_CODES, len(values) / 3)
    return Role.CATEGORY if repeated and _is_named_as_codes(column) else column.role


def role_in_question(column: Column) -> Role | None:
    """The other role, where a few whole numbers could be either codes or measurements."""
    values = column.ascending
    if column.role not in (Role.MEASURED, Role.CATEGORY) or column.order or len(values) < 50:
        return None
    distinct = column.distinct
    if not 2 < len(distinct) <= MAX_UNNAMED_CODES or measure_of(column) or (distinct != np.rint(distinct)).any():
        return None
    counts = np.diff(np.searchsorted(values, distinct), append=len(values))
    real = ~np.isin(distinct, SENTINELS) | (np.abs(distinct) < 10)
    distinct, counts = distinct[real], counts[real]
    if column.role is Role.CATEGORY:
        unlike_codes = len(distinct) > 2 and distinct[0] > 20 and 1 < np.diff(distinct).max() < 100
        return Role.MEASURED if unlike_codes and not _is_named_as_codes(column) else None
    if len(distinct) <= MAX_CODES or np.ptp(distinct) > 1.5 * len(distinct) or mentions(_QUANTITY, column.name):
        return None
    # A measurement thins out towards its ends, and has one hump. Codes from 11 on, in any order of size, do neither.
    starts_abruptly = distinct[0] % 10 == 1 and distinct[0] > 10 and counts[0] > counts.mean() / 2
    return Role.CATEGORY if starts_abruptly or _count_valleys(counts) > 1 else None


def _is_named_as_codes(column: Column) -> bool:
    name = column.name
    return mentions(headings.CODED, name) and not mentions(_QUANTITY, name) and not mentions(headings.AMOUNT, name)


def _are_coarse(distinct: np.ndarray) -> bool:
    """Round numbers at one level, unlike the codes 1, 2, 99 or 10, 20, 30."""
    if len(distinct) < 3 or (distinct % MIN_COARSE_STEP).any():
        return False
    return bool(distinct[0] > 2 * np.diff(distinct).min() and distinct[-1] < 3 * distinct[0])


def _are_serials(column: Column, values: np.ndarray, distinct: np.ndarray) -> bool:
    """Whether whole numbers are telephone or case numbers, whatever their heading."""
    if len(distinct) < 3 or values[0] < 0 or mentions(_QUANTITY, column.name) or measure_of(column):
        return False
    if np.mean(distinct % 10 == 0) >= MIN_ROUND + 1 / len(distinct):
        return False
    if distinct[len(distinct) // 10] >= LONG_NUMBER or sum(map(bool, map(ZERO_LED.match, column.texts[:50]))) > 2:
        return True
    if len(distinct) < len(values) or len(values) < 10 or is_named(headings.BIRTH, column.name):
        return False
    # Measurements would collide: among n drawn from a range, about n² / (2 × range) pairs do.
    would_collide = len(values) ** 2 / (2 * np.ptp(values)) > 10
    close_together = values[0] > LAST_YEAR and values[-1] < 1.5 * values[0]
    of_one_length = values[0] >= CASE_NUMBER and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
    if would_collide or (of_one_length and _are_even(values)):
        return True
    return bool(close_together and (np.diff(column.values[column.known]) > 0).all())


def _are_even(ascending: np.ndarray) -> bool:
    """Whether they fill their range as a draw of serial numbers does, where a measurement has a hump and tails."""
    lower, upper = np.quantile(ascending, [0.25, 0.75])
    return bool(upper - lower > EVEN_MIDDLE * np.ptp(ascending))


def _count_valleys(counts: np.ndarray) -> int:
    rim = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    deep = rim - counts > VALLEY * np.sqrt(rim + counts)
    return int(np.count_nonzero(np.diff(deep.astype(int), prepend=0) == 1))
