"""Guesses a column's role from its heading and from how many different cells it holds."""

import re

import numpy as np

from medclust_gui.cohort.cells import DATE
from medclust_gui.cohort.headings import name_in_words
from medclust_gui.cohort.numeric_roles import MAX_CODES
from medclust_gui.cohort.table import Column, Role

MAX_CATEGORIES = 60  # words with more distinct values than this are free text
SAMPLE = 200

IDENTIFYING = re.compile(
    r"(.* )?(id|uid|mrn|ssn|nhs|identifier|name|surname|firstname|lastname|initials|email|phone|address|zip|postcode"
    r"|accession|nom|prénom|nachname|vorname)( no| nr| number| code)?|id .*"
    r"|(patient|pat|pt|subject|subj|usubj|participant|case|record|study|sample|hosp|hospital|chart|serial|row|p) ?"
    r"(id|no|nr|num|number|code|#)|patient|subject|participant|record|no|nr|#|row|index|unnamed \d+"
)
_REMARKS = re.compile(r"(.* )?(remark|remarque|comment|commentaire|note|bemerkung(en)?|kommentar)s?")
_DATED = re.compile(r"(.* )?(\w?date|datum|dob|birthdate|birthday|timestamp)( .*)?")


def guess_role(column: Column) -> Role:
    n_known = len(column.cells) - column.n_rows_with(column.missing)
    n_words = column.n_rows_with(column.is_word)
    if n_known == 0:
        return Role.IGNORED
    name = name_in_words(column.name)
    if column.is_plainly_continuous and not n_words:
        return Role.DATE if _DATED.fullmatch(name) else Role.MEASURED
    numbers = column.distinct
    # Strays are the exception; or else they are a few recurring remarks among many different numbers.
    numeric = n_words <= 0.2 * n_known or len(numbers) > max(MAX_CODES, 3 * int(column.is_word.sum()))
    n_distinct = len(numbers) if numeric else _count_levels(column)
    whole = bool((numbers == np.rint(numbers)).all())
    if not numeric and _are_dates(column):
        return Role.DATE
    if _DATED.fullmatch(name) and n_distinct > MAX_CODES:
        return Role.DATE
    if IDENTIFYING.fullmatch(name) and (whole or not numeric) and (n_distinct > MAX_CODES or n_distinct == n_known):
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
