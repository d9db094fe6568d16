"""Finds the lines that are no patients: further rows of headings, totals, footnotes and legends."""

import re

import numpy as np

from medclust_gui.cohort.cells import DATE, FORMULA_ERROR, is_missing
from medclust_gui.cohort.table import spell_number
from medclust_gui.formats.table.grid import Grid, RawColumn

MAX_HEADER_LINES = 4  # below the names
MAX_NOTE_LINES = 60
MIN_BODY = 8  # lines that show what the columns hold
MAX_SUMMARY_LINES = 8  # total, mean, standard deviation and so on
MIN_TELLING = 3  # numbers that match; one that no row above holds counts twice
SAMPLE = 50
_DIGIT = re.compile(r"\d")


def further_headings(grid: Grid, lines: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The leading lines that say something different about each column, such as a survey's questions."""
    count = 0
    while count < min(MAX_HEADER_LINES, len(lines) - 2):
        misfits = _misfits(grid, int(lines[count]), lines[count + 1 :], numeric)
        if misfits is None or len(set(misfits)) < max(2, min(np.count_nonzero(numeric), grid.filled[lines[count]]) / 2):
            break
        count += 1
    return lines[:count]


def footnotes(grid: Grid, lines: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The last lines, if they hold no value that their columns do; or a sparse block below an empty line."""
    first = end = len(lines)
    while end > max(2, len(lines) - MAX_NOTE_LINES):
        misfits = _misfits(grid, int(lines[end - 1]), lines[: end - 1], numeric)
        if misfits is None:
            break
        end -= 1
        first = end if misfits else first
    tail = max(MIN_BODY, len(lines) - MAX_NOTE_LINES)
    gaps = np.flatnonzero(np.diff(lines[tail - 1 :]) > 1) + tail
    for start in gaps[gaps < first].tolist():
        sparse = grid.filled[lines[start:]].max() <= np.median(grid.filled[lines[:start]]) / 2
        if sparse and _misfits(grid, int(lines[start]), lines[:start], numeric):
            return lines[start:]
    return lines[first:]


def section_headings(grid: Grid, lines: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The lines that hold one cell, such as "Group B", in a first column of numbers or codes."""
    alone = lines[(grid.filled[lines] == 1) & grid.columns[0].filled[lines]]
    if not 0 < len(alone) <= MAX_NOTE_LINES or np.median(grid.filled[lines]) < 3:
        return lines[:0]
    body = np.setdiff1d(lines, alone)
    return alone[[bool(_misfits(grid, line, body, numeric)) for line in alone.tolist()]]


def summaries(grid: Grid, lines: np.ndarray) -> np.ndarray:
    """The last lines, from one that holds its columns' sums or means, whatever language its label is in."""
    first = grid.columns[0]
    for start in range(max(MIN_BODY, len(lines) - MAX_SUMMARY_LINES), len(lines)):
        body, line = lines[:start], int(lines[start])
        filled, usual = grid.filled[lines[start:]].max(), np.median(grid.filled[body[-SAMPLE:]])
        labelled = _has_label(first, line, body)
        if labelled and filled <= usual / 2 and first.counts[first.cells[body]].max() == 1:
            return lines[start:]  # a word in the place of a patient's number, and little else
        if (labelled or filled < usual) and _sums_up(grid, line, body):
            return lines[start:]
    return lines[:0]


def _has_label(column: RawColumn, line: int, body: np.ndarray) -> bool:
    """Whether its cell is a word, below numbers or codes."""
    text = column.text(line)
    if is_missing(text) or _DIGIT.search(text):
        return False
    return all(_DIGIT.search(column.text(each)) for each in body[-MIN_BODY:].tolist())


def _sums_up(grid: Grid, line: int, body: np.ndarray) -> bool:
    """Whether each of its numbers is, as far as it is written, the sum or the mean of those above."""
    telling = 0
    for column in grid.columns:
        if np.isnan(number := column.numbers[column.cells[line]]):
            continue
        above = column.numbers[column.cells[body]]
        if not len(above := above[~np.isnan(above)]):
            return False
        rounding = 0.5001 * 10.0 ** -min(len(spell_number(number).partition(".")[2]), 6)
        if min(abs(number - above.sum()), abs(number - above.mean())) > rounding:
            return False
        telling += 1 if (above == number).any() else 2
    return telling >= MIN_TELLING


def _misfits(grid: Grid, line: int, body: np.ndarray, numeric: np.ndarray) -> list[str] | None:
    """The line's cells that are unlike their columns; None if any cell is like its own."""
    misfits = []
    sample = body[:: len(body) // SAMPLE + 1]
    for column, is_numeric in zip(grid.columns, numeric, strict=True):
        text = column.text(line)
        if is_missing(text) or FORMULA_ERROR.fullmatch(text):
            continue
        entry = column.cells[line]
        if not np.isnan(column.numbers[entry]) or DATE.fullmatch(text) or column.counts[entry] > 2:
            return None
        fits = False if is_numeric else _fits(column, text, sample)
        if fits:
            return None
        if fits is not None:
            misfits.append(text)
    return misfits


def _fits(column: RawColumn, text: str, sample: np.ndarray) -> bool | None:
    """Whether a word belongs among a column's words. None where they are too varied to tell."""
    others = [each for each in map(column.text, sample.tolist()) if not is_missing(each)]
    if text.casefold() in map(str.casefold, others):
        return True
    if len(others) < MIN_BODY:
        return None
    if np.mean([_DIGIT.search(each) is not None for each in others]) > 0.9:  # codes or dates
        return _DIGIT.search(text) is not None and text.count(" ") <= max(each.count(" ") for each in others)
    return False if len(set(others)) <= len(others) / 3 else None
