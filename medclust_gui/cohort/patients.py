"""Tells which rows belong to one patient."""

from enum import Enum, auto

import numpy as np

from medclust_gui.cohort import headings
from medclust_gui.cohort.headings import is_named, mentions
from medclust_gui.cohort.measures import AGE, measure_of
from medclust_gui.cohort.redcap import record_column
from medclust_gui.cohort.settings import NO_PATIENT_COLUMN, TableSettings
from medclust_gui.cohort.table import FACTORS, Column, Role, Table
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted

MAX_ROWS_PER_PATIENT = 20  # on average; an unexplained identifier that more rows share is a hospital or a ward
FEW_REPEATS = 0.1  # of the rows: as many as slips of the pen and namesakes explain
MAX_AGEING = 8  # years between two rows of one patient
MAX_CONFLICTS = 0.2  # of the pairs of rows, in sex, birth or age
BY_CHANCE = 1e-3  # an agreement less likely than this is no coincidence
MAX_COMPARED = 200  # columns
SAMPLE = 5_000  # rows, or pairs of rows


class Evidence(Enum):
    """What the rows that share a value have in common besides."""

    OTHER_PEOPLE = auto()  # sex, birth or age differ
    SAME_PERSON = auto()  # they agree beyond chance
    SOMETHING = auto()  # some other column agrees beyond chance
    NOTHING = auto()


class PatientInDoubt(UserError):
    """The table does not show which column names the patient, if any does."""

    def __init__(self, n_rows: int, choices: dict[str, int]) -> None:
        super().__init__(n_rows, choices)
        self.n_rows, self.choices = n_rows, choices  # per column, the patients that it would give
        self.add_note(f"Use --patient COL, or --patient {NO_PATIENT_COLUMN}.")

    def __str__(self) -> str:
        named = ", ".join(f'"{name}" ({counted(count, "patient")})' for name, count in self.choices.items())
        return (
            f"It is not clear which rows belong to one patient. Choose the patient column: {named}, "
            f'or "{NO_PATIENT_COLUMN}" if each of the {self.n_rows:,} rows is a patient.'
        )


def named_patient_column(table: Table, settings: TableSettings) -> Column | None:
    """The one that the user chose."""
    if not settings.patient or (settings.patient.lower() == NO_PATIENT_COLUMN and settings.patient not in table.names):
        return None
    return table.column(settings.patient)


def patient_column(table: Table, settings: TableSettings) -> Column | None:
    """The identifier whose repeats are one patient's visits; None if each row is a patient."""
    if settings.patient:
        return named_patient_column(table, settings)
    if (record := record_column(table)) and record.role is Role.IDENTIFIER:
        return record
    identifiers = table.with_role(Role.IDENTIFIER)
    repeating = [column for column in identifiers if _repeats(column)]
    unique = [
        column
        for column in identifiers
        if column not in repeating and not column.n_unknown and not is_named(headings.ROW_COUNTER, column.name)
    ]
    sure = [c for c in repeating if is_named(headings.PATIENT, c.name) and not _is_reused(table, c)]
    unsure = [column for column in sure if _is_crowded(table, column)]
    sure = [column for column in sure if column not in unsure]
    if not sure and not any(is_named(headings.PATIENT, column.name) for column in unique):
        for column in repeating:
            verdict = _names_patients(table, column, beside_unique=bool(unique))
            if verdict is not False:
                (sure if verdict else unsure).append(column)
    sure = [column for column in sure if not is_named(headings.NAME, column.name)] or sure
    sure = [next((each for each in repeating if _parts_namesakes(table, column, each)), column) for column in sure]
    counts = {column.name: count_patients(column) for column in sure or unsure}
    if sure and min(counts.values()) >= (1 - FEW_REPEATS) * max(counts.values()):
        return min(sure, key=lambda column: column.n_unknown)
    if counts:
        raise PatientInDoubt(table.n_rows, counts)
    return None


def _names_patients(table: Table, column: Column, beside_unique: bool) -> bool | None:
    """For a repeating identifier that is not called the patient's. None where the table leaves it open."""
    if mentions(headings.SHARED_BY_PEOPLE, column.name) or is_named(headings.PATIENT, column.name):
        return False
    if is_named(headings.RECORD, column.name) and not beside_unique:
        return not _is_reused(table, column)
    evidence, rows_each = evidence_of(table, column), table.n_rows / count_patients(column)
    if beside_unique and is_named(headings.NAME, column.name):
        return None if evidence is Evidence.SAME_PERSON and rows_each > 1.5 else False
    if evidence is Evidence.SAME_PERSON:
        return True
    if evidence is Evidence.OTHER_PEOPLE or rows_each > MAX_ROWS_PER_PATIENT:
        return False
    unremarkable = rows_each < 1 + FEW_REPEATS or (beside_unique and not is_named(headings.RECORD, column.name))
    return False if unremarkable and evidence is Evidence.NOTHING else None


def _parts_namesakes(table: Table, column: Column, finer: Column) -> bool:
    """Whether the rows that `column` joins and `finer` keeps apart are of different people, as namesakes are.

    Where they are of the same people, `finer` counts admissions.
    """
    if count_patients(finer) <= count_patients(column) or finer.n_unknown:
        return False
    earlier, later = _pairs(column)
    parted = finer.codes[earlier] != finer.codes[later]
    others = _compare_traits(table, column, earlier[parted], later[parted]) is Evidence.OTHER_PEOPLE
    return others and evidence_of(table, finer) is Evidence.SAME_PERSON


def _is_crowded(table: Table, column: Column) -> bool:
    """Whether, despite its heading, each value has many rows of different people."""
    many = table.n_rows > MAX_ROWS_PER_PATIENT * count_patients(column)
    return many and evidence_of(table, column) is Evidence.OTHER_PEOPLE


def _is_reused(table: Table, column: Column) -> bool:
    """Whether other people got the same number: by a slip, or because each centre counts its patients from 1."""
    if evidence_of(table, column) is not Evidence.OTHER_PEOPLE:
        return False
    earlier, _ = _pairs(column)
    if len(earlier) < FEW_REPEATS * table.n_rows:
        return True
    rows = np.flatnonzero(column.known)
    places = (each for each in table.columns if mentions(headings.PLACE, each.name) and each.n_levels < len(rows) / 2)
    return any(
        len(np.unique(place.codes[rows].astype(np.int64) * column.n_levels + column.codes[rows])) == len(rows)
        for place in places
    )


def evidence_of(table: Table, column: Column) -> Evidence:
    earlier, later = (rows[:: len(rows) // SAMPLE + 1] for rows in _pairs(column))
    if (evidence := _compare_traits(table, column, earlier, later)) is not Evidence.NOTHING:
        return evidence
    for other in table.with_role(*FACTORS, Role.TARGET)[:MAX_COMPARED]:
        if other.name != column.name:
            conflicts, luck = _agreement(other, earlier, later)
            if conflicts == 0 and luck < np.log(BY_CHANCE / MAX_COMPARED):
                return Evidence.SOMETHING
    return Evidence.NOTHING


def _compare_traits(table: Table, column: Column, earlier: np.ndarray, later: np.ndarray) -> Evidence:
    """What sex, birth and age say of these pairs of rows."""
    chance = 0.0  # its logarithm
    for trait in table.columns[:MAX_COMPARED]:
        is_age = measure_of(trait) is AGE
        if trait.name == column.name:
            continue
        if is_age or is_named(headings.SEX, trait.name) or is_named(headings.BIRTH, trait.name):
            conflicts, luck = _agreement(trait, earlier, later, MAX_AGEING if is_age else 0)
            if conflicts > MAX_CONFLICTS:
                return Evidence.OTHER_PEOPLE
            chance += luck
    return Evidence.SAME_PERSON if chance < np.log(BY_CHANCE) else Evidence.NOTHING


def _agreement(column: Column, earlier: np.ndarray, later: np.ndarray, slack: float = 0) -> tuple[float, float]:
    """The share of these pairs of rows that differ, and the log of the chance that strangers agree as often."""
    both = column.known[earlier] & column.known[later]
    if not both.any():
        return 0, 0
    values = column.values if slack else column.codes
    agree = np.abs(values[earlier[both]] - values[later[both]]) <= slack
    everyone = np.sort(values[column.known][:: len(values) // SAMPLE + 1])
    alike = np.searchsorted(everyone, everyone + slack, "right") - np.searchsorted(everyone, everyone - slack)
    usual, seen = alike.mean() / len(everyone), agree.mean()
    if seen <= usual:
        return 1 - seen, 0
    # Chernoff's bound on the tail of the binomial distribution.
    surprise = seen * np.log(seen / usual) + ((1 - seen) * np.log((1 - seen) / (1 - usual)) if seen < 1 else 0)
    return 1 - seen, -len(agree) * surprise


def _pairs(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Each row, and the next that holds the same value."""
    rows = np.argsort(column.codes, kind="stable")
    codes = column.codes[rows]
    same = (codes[1:] == codes[:-1]) & (codes[1:] >= 0)
    return rows[:-1][same], rows[1:][same]


def _repeats(column: Column) -> bool:
    """Without `n_levels`, which takes long over a great many words."""
    numbers = np.sort(column.values)
    return bool(column.counts[~column.missing].max(initial=0) > 1 or (numbers[1:] == numbers[:-1]).any())


def count_patients(column: Column) -> int:
    return column.n_levels + column.n_unknown


def number_patients(column: Column | None, rows: np.ndarray) -> np.ndarray:
    """For each of these rows, a number from 0. A row that names no patient is one of its own."""
    own = np.arange(len(rows))
    if column is None:
        return own
    codes = column.codes[rows]
    return np.unique(np.where(codes < 0, column.n_levels + own, codes), return_inverse=True)[1]
