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
    if personal:
        candidates = personal
    else:
        candidates = [
            column
            for column, name in names.items()
            if not _SHARED_BY_PEOPLE.search(name) and column.n_levels * MAX_ROWS_PER_PATIENT >= table.n_rows
        ]
    repeating = [column for column in candidates if column.n_levels < table.n_rows - column.n_unknown]
    return max(repeating, key=lambda column: column.n_levels, default=None)


def number_patients(column: Column | None, rows: np.ndarray) -> np.ndarray:
    """For each of these rows, a number from 0. A row that names no patient is one of its own."""
    own = np.arange(len(rows))
    if column is None:
        return own
    codes = column.codes[rows]
    return np.unique(np.where(codes < 0, column.n_levels + own, codes), return_inverse=True)[1]
