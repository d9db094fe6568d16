"""Builds a column from its cells and guesses its role."""

import re
from collections.abc import Sequence

import numpy as np

from medclust_gui.cohort.cells import DATE, are_missing, parse_numbers
from medclust_gui.cohort.table import Column, Role, Table, spell_number

MAX_CODES = 5  # whole numbers with no more distinct values than this are codes, not measurements
MAX_CATEGORIES = 60  # words with more distinct values than this are free text
SAMPLE = 200

_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+|#")
_IDENTIFYING = re.compile(
    r"(.* )?(id|uid|mrn|ssn|nhs|identifier|name|surname|firstname|lastname|initials|email|phone|address|zip|postcode"
    r"|accession|nom|prénom|nachname|vorname)( no| nr| number| code)?|id .*"
    r"|(patient|pat|pt|subject|subj|usubj|participant|case|record|study|sample|hosp|hospital|chart|serial|row|p) ?"
    r"(id|no|nr|num|number|code|#)|patient|subject|participant|record|no|nr|#|row|index|unnamed \d+"
)
_REMARKS = re.compile(r"(.* )?(remark|remarque|comment|commentaire|note|bemerkung(en)?|kommentar)s?")
_DATED = re.compile(r"(.* )?(\w?date|datum|dob|birthdate|birthday|timestamp)( .*)?")


def make_column(name: str, texts: Sequence[str], numbers: np.ndarray, cells: np.ndarray) -> Column:
    """The arguments are those of a `Column`."""
    missing = np.zeros(len(numbers), bool)
    missing[: len(texts)] = are_missing(texts)
    if missing.any() and "+" in texts and "-" in texts:  # a test result, not a blank
        missing[texts.index("-")] = False
    column = Column(name, Role.IGNORED, tuple(texts), numbers, missing, cells)
    return column.as_role(_guess_role(column))


def table_from(columns: dict[str, Sequence | np.ndarray]) -> Table:
    """A table from Python values, with None or NaN for missing."""
    made = []
    for name, values in columns.items():
        distinct: dict[str, int] = {}
        spelled = ("" if v is None or v != v else v if isinstance(v, str) else spell_number(v) for v in values)
        cells = np.fromiter((distinct.setdefault(text, len(distinct)) for text in spelled), np.int32)
        texts = [*map(str, distinct)]
        made.append(make_column(name, texts, parse_numbers(texts), cells))
    return Table(tuple(made))


def role_when_named(column: Column) -> Role:
    """Asking for a column overrules a guess from its numbers or its many words, but not one from its name."""
    if column.role is Role.IGNORED and column.is_word.any():
        return Role.CATEGORY
    serial = column.role is Role.IDENTIFIER and not column.is_word.any() and not np.isnan(column.numbers).all()
    return Role.MEASURED if serial and not _IDENTIFYING.fullmatch(name_in_words(column.name)) else column.role


def name_in_words(name: str) -> str:
    """PatientID and patient_id both give "patient id"."""
    return " ".join(_NAME_PARTS.findall(name)).lower()


def _guess_role(column: Column) -> Role:
    n_known, n_words = column.counts[~column.missing].sum(), column.counts[column.is_word].sum()
    if n_known == 0:
        return Role.IGNORED
    name = name_in_words(column.name)
    numbers = np.sort(column.numbers[~np.isnan(column.numbers)])
    numbers = numbers[np.diff(numbers, prepend=-np.inf) > 0]  # several times as fast as `np.unique`
    # Strays are the exception; or else they are a few recurring remarks among many different numbers.
    numeric = n_words <= 0.2 * n_known or len(numbers) > max(MAX_CODES, 3 * int(column.is_word.sum()))
    n_distinct = len(numbers) if numeric else _count_levels(column)
    whole = bool((numbers == np.rint(numbers)).all())
    if not numeric and _are_dates(column):
        return Role.DATE
    if _DATED.fullmatch(name) and n_distinct > MAX_CODES:
        return Role.DATE
    if _IDENTIFYING.fullmatch(name) and (whole or not numeric) and (n_distinct > MAX_CODES or n_distinct == n_known):
        return Role.IDENTIFIER
    if not numeric:
        if n_distinct > 0.9 * len(column.cells) and n_distinct > MAX_CODES:
            return Role.IDENTIFIER
        free_text = n_distinct > min(MAX_CATEGORIES, max(2 * MAX_CODES, n_known / 4)) or _REMARKS.fullmatch(name)
        return Role.IGNORED if free_text else Role.CATEGORY
    if whole and n_distinct == n_known >= 10 and name != "age" and _is_serial(numbers):
        return Role.IDENTIFIER
    coded = whole and n_distinct <= MAX_CODES and (n_distinct <= 2 or n_known >= 4 * n_distinct)
    return Role.CATEGORY if coded else Role.MEASURED


def _count_levels(column: Column) -> int:
    """Among very many, joining the spellings of one level would take long and change no guess."""
    spellings = int(np.count_nonzero(~column.missing))
    return spellings if spellings > 10 * MAX_CATEGORIES else column.n_levels


def _are_dates(column: Column) -> bool:
    words = column.words
    step = len(words) // SAMPLE + 1
    if not any(map(DATE.fullmatch, words[::step])):
        return False
    sample = sorted(words)[::step]  # sorted, so that the order of the rows plays no part
    return sum(DATE.fullmatch(word) is not None for word in sample) > 0.7 * len(sample)


def _is_serial(numbers: np.ndarray) -> bool:
    """Whether whole numbers that never repeat count the rows, or are long numbers of one length."""
    if np.ptp(numbers) < 1.2 * len(numbers) and (numbers[0] in (0, 1) or len(numbers) >= 30):
        return True
    return bool(numbers[0] >= 1e6 and numbers[-1] < 10 * numbers[0])
