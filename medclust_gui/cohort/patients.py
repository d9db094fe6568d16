"""Tells which rows belong to one patient."""

import re

import numpy as np

from medclust_gui.cohort.roles import name_in_words
from medclust_gui.cohort.table import Column, Role, Table

MAX_ROWS_PER_PATIENT = 20  # on average; an identifier shared by more is a hospital or a ward

_OF_A_PERSON = re.compile(r"(patient|pat|pt|u?subj(ect)?|participant|person)( ?(id|no|nr|num|number|code|#))?|mrn|ssn")
_SHARED_BY_PEOPLE = re.compile(
    r"site|cent(er|re)|clinic|ward|doctor|physician|surgeon|zip|postcode|address|phone|initials"
    r"|(first|last|sur|given|family) ?name|nom|nachname|vorname"
)


def patient_column(table: Table) -> Column | None:
    """The identifier whose repeats are one patient's visits. A row number beside it must not hide them."""
    names = {column: name_in_words(column.name) for column in table.with_role(Role.IDENTIFIER)}
    personal = [column for column, name in names.items() if _OF_A_PERSON.fullmatch(name)]
    candidates = personal or [column for column, name in names.items() if not _SHARED_BY_PEOPLE.search(name)]
    fewest = 0 if personal else table.n_rows / MAX_ROWS_PER_PATIENT
    repeating = [column for column in candidates if _repeats(column) and column.n_levels >= fewest]
    return max(repeating, key=lambda column: column.n_levels, default=None)


def _repeats(column: Column) -> bool:
    """Without `n_levels`, which takes long over a great many words."""
    numbers = np.sort(column.values)
    return bool(column.counts[~column.missing].max(initial=0) > 1 or (numbers[1:] == numbers[:-1]).any())


def number_patients(column: Column | None, rows: np.ndarray) -> np.ndarray:
    """For each of these rows, a number from 0. A row that names no patient is one of its own."""
    own = np.arange(len(rows))
    if column is None:
        return own
    codes = column.codes[rows]
    return np.unique(np.where(codes < 0, column.n_levels + own, codes), return_inverse=True)[1]
