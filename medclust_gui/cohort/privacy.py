"""Decides which words of a table might name a person, in any language.

No list holds every name, and three surgeons look just like three diagnoses. So a word is hidden unless something shows
that it is no name: it is an everyday word or a grade, or many patients share it in a column of kinds, such as a stage.
"""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from medclust_gui.cohort import headings
from medclust_gui.cohort.everyday_words import EVERYDAY_WORDS
from medclust_gui.cohort.table import ANALYSED, Column, Role, Table, level_key

MIN_SHARING = 5  # patients, as in the usual rule for small cells of published tables
MIN_SHARING_IN_SMALL_TABLE, SMALL_TABLE = 3, 30  # for a column of two values
MAX_PLAIN_LEVELS = 12  # a column with more could as well hold first names
_TITLED = re.compile(r"(?i:dr|dra|prof|mrs?|ms|miss|mme|frau|herr|sra?)\b\.? ?\w|[^\W\d_]\. ?[A-ZÀ-ÞА-Я][^\W\d_]{2}")
_WORD = re.compile(r"[^\W\d_]+")
_BAND = r"([<>≤≥]=? ?\d{1,3}|\d{1,3}(\W{1,3}\d{1,3}|\+))\W? ?[^\W\d]{0,7}|\d{1,3}\W? ?([a-z]{0,2}|days?|years?)"
_HARMLESS = re.compile(rf"value \d+|[a-z]|[\W\d]{{1,5}}|{_BAND}|[^\W\d]{{1,2}}\d[a-c]?")


def private_words(table: Table, patients: np.ndarray) -> dict[str, str]:
    """A stand-in for each such word of the analysed columns, in each of its spellings. `patients` numbers the rows."""
    private: dict[str, None] = {}
    plain: set[str] = set()
    columns = [column for column in table.with_role(*ANALYSED) if column.is_word.any() or column.order]
    for column in columns:
        hidden, shown = _sorted_out(column, patients)
        private |= dict.fromkeys(hidden)
        plain.update(shown)
    numbers = {key: number for number, key in enumerate((key for key in private if key not in plain), 1)}
    spellings = (text for column in columns if numbers for text in column.texts)
    return {text: f"value {numbers[key]}" for text in spellings if (key := level_key(text)) in numbers}


def _sorted_out(column: Column, patients: np.ndarray) -> tuple[list[str], list[str]]:
    """The keys of the words to hide, commonest first, and of those that many patients share."""
    if column.role is Role.MEASURED:
        return [key for key in map(level_key, column.words) if not _is_harmless(key)], []
    rows = np.flatnonzero(column.codes >= 0)
    pairs = np.unique(column.codes[rows].astype(np.int64) * len(patients) + patients[rows])
    sharing = np.bincount(pairs // len(patients), minlength=column.n_levels)
    is_word = np.isnan(column.level_numbers) | bool(column.order)
    words = {column.levels[code]: sharing[code] for code in np.argsort(-sharing, kind="stable") if is_word[code]}
    words = {word: count for word, count in words.items() if not _is_harmless(level_key(word))}
    enough = MIN_SHARING if patients.max() >= SMALL_TABLE or column.n_levels > 2 else MIN_SHARING_IN_SMALL_TABLE
    rare = {word for word, count in words.items() if count < enough or _TITLED.match(word)}
    if not _holds_kinds(column) or len(words) > MAX_PLAIN_LEVELS or len(rare) > max(2, column.n_levels / 2):
        rare = set(words)
    return [level_key(word) for word in words if word in rare], [level_key(word) for word in words if word not in rare]


def _holds_kinds(column: Column) -> bool:
    """Whether it is the target, or headed like a diagnosis or a stage, and not like people."""
    if headings.mentions(headings.STAFF, column.name) or headings.is_named(headings.NAME, column.name):
        return False
    return column.role is Role.TARGET or headings.is_named(headings.KIND, column.name)


def _is_harmless(key: str) -> bool:
    """A Latin letter, a band such as "18-39 years", a grade such as T2a, or everyday words alone."""
    if key in EVERYDAY_WORDS or _HARMLESS.fullmatch(key):
        return True
    words = _WORD.findall(key)
    return bool(words) and EVERYDAY_WORDS.issuperset(words) and sum(map(str.isdigit, key)) <= 2


def replacer(stand_ins: Mapping[str, str], kept: Iterable[str]) -> Callable[[str], str]:
    """Replaces these words within any text, except where they are part of one that is `kept`."""
    table = {name: name for name in kept if any(word in name for word in stand_ins)} | dict(stand_ins)
    longest_first = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)")
    return lambda text: table.get(text) or pattern.sub(lambda found: table[found[0]], text)
