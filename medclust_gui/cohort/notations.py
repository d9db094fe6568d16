"""Reads numbers that clinicians write with something added: 148 H, 72 yrs, 55-60%, 13/15, 38+2 or 1:30."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.bands import MAX_BAND_LEVELS
from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.first_guess import guess_role
from medclust_gui.cohort.headings import mentions
from medclust_gui.cohort.numeric_roles import MAX_CODES
from medclust_gui.cohort.table import Column, Table
from medclust_gui.jobs.wording import some_of

MOSTLY = 0.8  # of the filled cells are numbers afterwards
SAMPLE = 50  # words, one of which must be in the notation

_NUMBER = r"[<>≤≥]?=? ?-?[\d.,]*\d"
_FLAG = r"[(\[]?(?:HH?|LL?|[Hh]igh|[Ll]ow|[↑↓▲▼⬆⬇*†!]{1,3})[)\]]?"
_FLAGGED = re.compile(rf"(?:~|≈|ca\.? ?|approx\.? ?|[↑↓*] ?)({_NUMBER} ?%?)|({_NUMBER} ?%?) ?{_FLAG}")
_WITH_UNIT = re.compile(rf"({_NUMBER}) ?([^\W\d][^\s\d]{{0,9}}|° ?[CcFf]?)")
_UNITS = """
y|yr|yrs|year|years|yo|y/o|j|jahre|ans|años|anos|anni|лет|года|год|岁|歳|세 mo|mos|month|months w|wk|wks|week|weeks
d|day|days h|hr|hrs|hour|hours min|mins|minute|minutes kg|kgs|кг g|gm|gms lb|lbs cm|cms|см mm ml|cc mg bpm|/min mmhg
°|°c|c g/dl|gm/dl|gm% mg/dl|mg% mg/l mmol/l|mmol|meq/l µmol/l|μmol/l|umol/l u/l|iu/l
"""
_UNIT_NUMBERS = {spelling: at for at, unit in enumerate(_UNITS.split()) for spelling in unit.split("|")}
_END = r"(\d{1,3}(?:[.,]\d{1,2})?) ?%?"  # a longer number makes a telephone's or a span of years
_RANGE = re.compile(rf"~?{_END} ?(?:[-–—~～]|to|bis|à) ?{_END}")
_OUT_OF = re.compile(r"(\d{1,3}) ?/ ?(\d{1,3})")
_WEEKS = re.compile(r"([1-4]\d) ?(?:\+|w ?\+?) ?([0-6])(?:d|/7)?")
_CLOCK = re.compile(r"(?:(\d+) days?, )?(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_DURATION = re.compile(r"\w to \w|duration|delay|interval|elapsed|dauer|durée|duración|\b(dtn|dnt|dtb|d 2 [nb])\b")

Reading = Callable[[Column], Sequence[float] | None]  # of each of its words


def with_notations_read(table: Table) -> Table:
    """Cells keep their text, and gain a number."""
    reread = [found for column in table.columns if column.words and not column.order and (found := _reread(column))]
    names = {note: [column.name for column, notes in reread if note in notes] for note in _READINGS}
    notes = (f"{note}: {some_of(read)}." for note, read in names.items() if read)
    return table.with_columns(column for column, _ in reread).noting(*notes)


def _reread(column: Column) -> tuple[Column, list[str]] | None:
    """With the notes of the readings that it took, if they make it a column of numbers."""
    notes = []
    for note, reading in _READINGS.items():
        if (found := reading(column)) is not None and not np.isnan(found).all():
            numbers = column.numbers.copy()
            numbers[column.is_word] = found
            column = replace(column, numbers=numbers)
            notes.append(note)
    n_filled = column.counts[~column.missing].sum()
    if not notes or len(column.distinct) <= MAX_CODES or len(column.ascending) < MOSTLY * n_filled:
        return None
    return column.as_role(guess_role(column)), notes


def _matches(pattern: re.Pattern[str], column: Column) -> list[re.Match[str] | None]:
    """Of each word; none at all unless an early one matches."""
    return [*map(pattern.fullmatch, column.words)] if any(map(pattern.fullmatch, column.words[:SAMPLE])) else []


def _flagged(column: Column) -> Sequence[float]:
    """Only abnormal results carry a flag, so taking them for words would lose just the ill."""
    return [parse_number(each[1] or each[2]) if each else np.nan for each in _matches(_FLAGGED, column)]


def _in_one_unit(column: Column) -> Sequence[float] | None:
    """Cells in another unit than the commonest remain words."""
    found = _matches(_WITH_UNIT, column)
    units = np.array([_UNIT_NUMBERS.get(each[2].lower().rstrip("."), -1) if each else -1 for each in found], int)
    if not (units >= 0).any():
        return None
    rows = np.bincount(units + 1, column.counts[column.is_word])[1:]
    # Among bare numbers, a rare unit is written because it is not theirs, as "6 months" among ages.
    if rows.max() < (1 - MOSTLY) * column.counts[~column.missing].sum():
        return None
    pairs = zip(found, units == rows.argmax(), strict=True)
    return [parse_number(each[1]) if each and usual else np.nan for each, usual in pairs]


def _ranges(column: Column) -> Sequence[float] | None:
    """Among many numbers a range is an estimate, as of an ejection fraction. Among a few whole ones it is a band."""
    numbers = column.distinct
    if len(numbers) <= MAX_CODES or (len(numbers) + len(column.words) <= MAX_BAND_LEVELS and not (numbers % 1).any()):
        return None
    ends = ([*map(parse_number, each.groups())] if each else (np.nan, np.nan) for each in _matches(_RANGE, column))
    scale = 100 if numbers[-1] <= 1 and "%" in "".join(column.words) else 1  # 55-60% beside 0.41
    return [(low + high) / 2 / scale if low < high else np.nan for low, high in ends]


def _scores(column: Column) -> Sequence[float] | None:
    found = _matches(_OUT_OF, column)
    if len({each[2] for each in found if each}) != 1 or any(int(each[1]) > int(each[2]) for each in found if each):
        return None
    return [int(each[1]) if each else np.nan for each in found]


def _weeks(column: Column) -> Sequence[float]:
    return [round(int(each[1]) + int(each[2]) / 7, 2) if each else np.nan for each in _matches(_WEEKS, column)]


def _minutes(column: Column) -> Sequence[float] | None:
    if len(column.ascending) or not mentions(_DURATION, column.name):  # a bare number beside them has no known unit
        return None
    found = _matches(_CLOCK, column)
    return [np.dot([*map(int, each.groups("0"))], [1440, 60, 1, 1 / 60]).round(2) if each else np.nan for each in found]


_READINGS: dict[str, Reading] = {
    "Read as numbers, without marks such as H, L or *": _flagged,
    "Read as numbers, without their unit": _in_one_unit,
    "Read as the middle of a range, 57.5 for 55-60": _ranges,
    "Read as scores, 13 for 13/15": _scores,
    "Read as weeks, 38.29 for 38+2": _weeks,
    "Read as minutes, 90 for 1:30": _minutes,
}
