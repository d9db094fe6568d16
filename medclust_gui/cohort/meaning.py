"""A second look at a table's columns, which goes by their values and by their neighbours."""

import re
from dataclasses import replace

import numpy as np

from medclust_gui.cohort import headings
from medclust_gui.cohort.bands import MAX_BAND_LEVELS, share_a_number, with_bands
from medclust_gui.cohort.cells import DATE, FORMULA_ERROR
from medclust_gui.cohort.dates import are_day_numbers
from medclust_gui.cohort.first_guess import guess_role
from medclust_gui.cohort.form_fields import with_keys, with_ticks
from medclust_gui.cohort.grades import with_grades
from medclust_gui.cohort.headings import is_named
from medclust_gui.cohort.measures import measure_of
from medclust_gui.cohort.notations import with_notations_read
from medclust_gui.cohort.numeric_roles import MAX_CODES, role_of_numbers
from medclust_gui.cohort.pairs import with_pairs_parted
from medclust_gui.cohort.patients import MAX_ROWS_PER_PATIENT, Evidence, evidence_of
from medclust_gui.cohort.redcap import with_redcap_roles
from medclust_gui.cohort.synonyms import with_synonyms_joined
from medclust_gui.cohort.table import FACTORS, SECOND_EDITION, Column, Role, Table
from medclust_gui.jobs.wording import counted, some_of

MOSTLY_DISTINCT = 0.6
LEADING = 3  # columns, among which a patient's number stands
MIN_PATIENTS = 10  # to tell a patient's number by its values alone
_CONTACT = re.compile(r"\S@\S|\d{5}|\d{2,4}[ ./-]\d{3,4}[ ./-]\d{2,4}|\d{3}-\d{4}")
_OWN_NUMBER = re.compile(r"(\D{1,12})\d+")


def with_meaning(table: Table) -> Table:
    """The table with bands kept apart, formula errors missing, and the roles that the first guess gets wrong."""
    latest = table.edition > SECOND_EDITION
    if latest:
        table = with_notations_read(table)
    labelled = {column.name for column in table.columns if column.order}  # their file gave the order
    columns = tuple(map(_reconsidered, table.columns))
    changed = zip(table.columns, columns, strict=True)
    dated = [new.name for old, new in changed if new.role is Role.DATE and old.role in FACTORS]
    joined = tuple(with_synonyms_joined(column, lenient=latest) for column in columns)
    table = with_redcap_roles(replace(table, columns=joined))
    if respelled := [new.name for old, new in zip(columns, joined, strict=True) if new is not old]:
        table = table.noting(f"Spellings of one answer, such as Y and yes, are joined in {some_of(respelled)}.")
    if dated:
        table = table.noting(f"Taken for dates, as a spreadsheet numbers them: {some_of(dated)}.")
    table = _with_unnamed_patients(_with_continued_ids(table))
    if latest:
        graded = (with_grades(column) for column in table.with_role(Role.CATEGORY) if column.name not in labelled)
        table = with_keys(with_ticks(with_pairs_parted(table.with_columns(graded))))
    return table


def _with_errors_missing(column: Column) -> Column:
    joined = "".join(column.words)
    if ("#" not in joined and "Err:" not in joined) or not any(map(FORMULA_ERROR.fullmatch, column.words)):
        return column
    missing = column.missing.copy()
    missing[[entry for entry, text in enumerate(column.texts) if FORMULA_ERROR.fullmatch(text)]] = True
    column = replace(column, missing=missing)
    return column if column.order else column.as_role(guess_role(column))


def _reconsidered(column: Column) -> Column:
    column = _with_errors_missing(column)
    words = column.words
    if column.order or column.role not in FACTORS:
        return column
    if _is_named_as_identifier(column):
        return column.as_role(Role.IDENTIFIER)
    if words and _mixes_dates(column, words):
        return column.as_role(Role.DATE)
    if words and column.role is Role.CATEGORY and _are_contacts(words):
        return column.as_role(Role.IDENTIFIER)
    if words and column.role is Role.CATEGORY and _hardly_repeat(column):
        return column.as_role(Role.IGNORED if column.counts[~column.missing].max() > 1 else Role.IDENTIFIER)
    if (banded := with_bands(column)).order and _are_bands(banded):
        return banded.as_role(Role.CATEGORY)
    if words and column.role is Role.CATEGORY:
        return column
    role = role_of_numbers(column)
    return column if role is column.role else column.as_role(role)


def _is_named_as_identifier(column: Column) -> bool:
    of_a_person = is_named(headings.NAME, column.name) or is_named(headings.PATIENT, column.name)
    if not of_a_person and not is_named(headings.RECORD, column.name):
        return False
    return column.n_levels > (2 if of_a_person else MAX_CODES) and not (column.ascending % 1).any()


def _mixes_dates(column: Column, words: tuple[str, ...]) -> bool:
    """Dates typed as text among a spreadsheet's day numbers."""
    numbers = column.ascending
    return len(numbers) > 0 and any(map(DATE.fullmatch, words[:20])) and are_day_numbers(numbers)


def _are_contacts(words: tuple[str, ...]) -> bool:
    """Telephone numbers, e-mail addresses and long codes."""
    return len(words) > MAX_CODES and sum(map(bool, map(_CONTACT.search, words))) > MOSTLY_DISTINCT * len(words)


def _hardly_repeat(column: Column) -> bool:
    """Such words are no categories, however small the table."""
    n_known = len(column.cells) - column.n_unknown
    return column.n_levels > max(3, MOSTLY_DISTINCT * n_known) and not with_bands(column).order


def _are_bands(column: Column) -> bool:
    if column.role is Role.CATEGORY or column.n_levels <= MAX_CODES:
        return True
    whole = (column.ascending % 1 == 0).all()
    return bool(column.n_levels <= MAX_BAND_LEVELS and whole and (share_a_number(column) or column.is_word.any()))


def _with_continued_ids(table: Table) -> Table:
    """An ID on each patient's first row alone is what merged cells become in a text file."""
    column = table.columns[0]
    named = is_named(headings.PATIENT, column.name) or is_named(headings.RECORD, column.name)
    if not named or column.n_unknown < table.n_rows / 3 or not column.known[0]:
        return table
    if column.n_levels + column.n_unknown < table.n_rows or column.n_levels < 2:
        return table
    filled = column.take(np.maximum.accumulate(np.where(column.known, np.arange(table.n_rows), 0)))
    blank_alike = any(not other.known[~column.known].any() and other.known.any() for other in table.columns[1:])
    evidence = evidence_of(table, filled)
    if evidence is Evidence.OTHER_PEOPLE or (evidence is Evidence.NOTHING and not blank_alike):
        return table
    note = f"{counted(column.n_unknown, 'row')} without {column.name} taken to be of the patient above."
    return table.with_columns([filled.as_role(Role.IDENTIFIER)]).noting(note)


def _with_unnamed_patients(table: Table) -> Table:
    """Under any heading, a value that a few rows share, along with other facts, is an identifier."""
    for column in table.columns[:LEADING]:
        if column.role in (*FACTORS, Role.IGNORED) and _groups_a_few_rows(column):
            numbered = _is_numbering(column)
            evidence = evidence_of(table, column) if numbered or column.words else Evidence.NOTHING
            if evidence is Evidence.SAME_PERSON or (numbered and evidence is Evidence.SOMETHING):
                return table.with_columns([column.as_role(Role.IDENTIFIER)])
    return table


def _groups_a_few_rows(column: Column) -> bool:
    n_rows = len(column.cells)
    if column.is_plainly_continuous or column.n_unknown or measure_of(column) or (column.distinct % 1).any():
        return False
    return max(MIN_PATIENTS, n_rows / MAX_ROWS_PER_PATIENT) <= column.n_levels < n_rows


def _is_numbering(column: Column) -> bool:
    """Codes such as K1, K2 and K3, or numbers in runs of rows, from where a numbering would start."""
    if words := column.words:
        stems = {found and found[1] for found in map(_OWN_NUMBER.fullmatch, words[:1000])}
        return len(stems) == 1 and None not in stems
    in_runs = np.count_nonzero(np.diff(column.codes)) + 1 == column.n_levels
    return bool(in_runs and (column.ascending[0] in (0, 1) or column.ascending[0] >= 100))
