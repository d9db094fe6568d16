"""Turns a column of dates into days, however it spells them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np

from medclust_gui.cohort.table import Column
from medclust_gui.jobs.errors import UserError

EXCEL_EPOCH = datetime(1899, 12, 30)
STUDY_DAYS = (29_221, 51_136)  # Excel's day numbers of 1980 to 2039
_PACKED = (19_000_101, 20_991_231)  # 20240131
_CLOCK = r"(?:[t ,]+(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?([ap]m)?.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d{{1,2}})[-/.月](\d{{1,2}})日?{_CLOCK}", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})[-/.] ?(\d{{4}}|\d\d){_CLOCK}", re.IGNORECASE)
_CENTURY_TURNS = 50  # a two-digit year below this is of the 2000s


def days_of(column: Column) -> np.ndarray:
    """Per row, the date as Excel numbers it (days since 30 December 1899); NaN where there is none."""
    days = _of_numbers(column.numbers)
    entries = np.flatnonzero(column.is_word).tolist()
    day_first = _is_day_first(column, entries)
    days[entries] = [_of_text(column.texts[entry], day_first) for entry in entries]
    return np.where(column.missing, np.nan, days)[column.cells]


def are_day_numbers(numbers: np.ndarray) -> bool:
    """Whether these ascending numbers all lie where a study's dates do, as Excel's day numbers or as 20240131."""
    if STUDY_DAYS[0] <= numbers[0] and numbers[-1] <= STUDY_DAYS[1]:
        return True
    return bool(_PACKED[0] <= numbers[0] and numbers[-1] <= _PACKED[1] and not np.isnan(_of_numbers(numbers)).any())


def _of_numbers(numbers: np.ndarray) -> np.ndarray:
    days = np.where((numbers > 0) & (numbers < 100_000), numbers, np.nan)
    packed = np.flatnonzero((numbers >= _PACKED[0]) & (numbers <= _PACKED[1]))
    distinct, places = np.unique(numbers[packed].astype(int), return_inverse=True)
    days[packed] = np.array([_day(n // 10_000, n // 100 % 100, n % 100) for n in distinct.tolist()])[places]
    return days


def _is_day_first(column: Column, entries: list[int]) -> bool:
    found = [match for entry in entries if (match := _YEAR_LAST.fullmatch(column.texts[entry]))]
    day_first, month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 3))
    if day_first != month_first:
        return day_first
    two_ways = [match[0] for match in found if int(match[1]) != int(match[3])]
    if day_first or (two_ways and not all(match[2] == "." for match in found)):  # no country puts the month first so
        raise UserError(
            f"{column.name} does not show whether the day or the month comes first in its dates. "
            "Write them year first, as in 2024-01-31."
        )
    return True


def _of_text(text: str, day_first: bool) -> float:
    if match := _YEAR_FIRST.fullmatch(text):
        return _day(int(match[1]), int(match[2]), int(match[3])) + _time_of_day(*match.groups()[3:])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (int(match[1]), int(match[3])) if day_first else (int(match[3]), int(match[1]))
        year = int(match[4])
        if year < 100:
            year += 2000 if year < _CENTURY_TURNS else 1900
        return _day(year, month, day) + _time_of_day(*match.groups()[4:])
    from dateutil import parser

    with suppress(ValueError, OverflowError):
        # A text that lacks its day, month or year takes them from the default, so two defaults give it away.
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
        if one == other:
            return (one - EXCEL_EPOCH) / timedelta(days=1)
    return np.nan


def _day(year: int, month: int, day: int) -> float:
    try:
        return (datetime(year, month, day) - EXCEL_EPOCH).days
    except ValueError:
        return np.nan


def _time_of_day(hour: str | None, minute: str | None, half: str | None) -> float:
    if hour is None or minute is None:
        return 0
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return (hours + int(minute) / 60) / 24
