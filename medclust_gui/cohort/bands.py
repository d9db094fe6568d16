"""Keeps bands such as <1, 1, 2-3 and >3 apart, and in their order."""

import re
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.table import Column, band_key, spell_number

MAX_BANDS = 60
MAX_BAND_LEVELS = 12  # with more values than this, a bound such as <5 is a measurement's limit
_BAND = re.compile(r"([<>]=?)?(-?\d+(?:[.,]\d+)?)%?(\+|(?:-|to)\d)?.*")
_SIGN = re.compile(r"[<>≤≥＜＞+]|\d%? ?([-–]|to) ?\d")
_SIDES = {"<": -2, "<=": -1, ">=": 2, "+": 2, ">": 3}  # a number is 0, and a range that starts at it is 1
_HOURS = {"min": 1 / 60, "h": 1, "d": 24, "w": 168, "mo": 730.5, "y": 8766}
_TIME_UNIT = re.compile(r"\d\+? ?(min|h|d|w|mo|y)(ute|our|r|ay|eek|k|nth|ear)?s?\b")


def with_bands(column: Column) -> Column:
    """The column with an `order`, if it holds few values and some of them are bounds or ranges."""
    if column.order or not _SIGN.search(" ".join(column.texts)):
        return column
    entries = np.flatnonzero(~column.missing & (column.counts > 0))
    if len(entries) > MAX_BANDS:
        return column
    hours = _hours_per_unit(column.words) if column.is_word[entries].all() else {}
    levels: dict[str, tuple[float, int, str]] = {}
    for entry in sorted(entries.tolist(), key=lambda entry: (-column.counts[entry], column.text(entry))):
        text, number = column.text(entry), column.numbers[entry]
        side = 0
        if band := _BAND.fullmatch(band_key(text)):
            side = _SIDES.get(band[1] or band[3], 1 if band[3] else 0)
        if np.isnan(number):
            number = parse_number(band[2]) * hours.get(text, 1) if band else np.inf
        elif side == 0:
            text = spell_number(number)
        levels.setdefault(band_key(text), (number, side, text))
    ranked = sorted(levels.values())
    n_words = sum(number == np.inf for number, _, _ in ranked)
    if not any(side for _, side, _ in ranked) or (n_words > len(ranked) / 2 and column.is_word[entries].all()):
        return column
    return replace(column, order=tuple(text for _, _, text in ranked))


def _hours_per_unit(words: tuple[str, ...]) -> dict[str, float]:
    """So that "6-12 months" comes before "1-2 years". Empty unless every band names a unit of time."""
    units = {word: _TIME_UNIT.search(word.lower()) for word in words if _BAND.fullmatch(band_key(word))}
    return {word: _HOURS[unit[1]] for word, unit in units.items() if unit} if all(units.values()) else {}


def hours_per_unit(band: str) -> float:
    """1 unless it names a unit of time."""
    return _HOURS[unit[1]] if (unit := _TIME_UNIT.search(band.lower())) else 1


def share_a_number(column: Column) -> bool:
    """Whether two levels, such as <1 and 1, would become one if the column were measured."""
    numbers = column.level_numbers
    numbers = numbers[~np.isnan(numbers)]
    return len(np.unique(numbers)) < len(numbers)
