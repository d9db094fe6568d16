"""From a table and the user's choices to the rows, factors and target classes that an analysis works on."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cohort.choices import configured, named_columns, rows_meeting
from medclust_gui.cohort.classes import Target, classify
from medclust_gui.cohort.patients import number_patients, patient_column
from medclust_gui.cohort.row_order import content_order
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import FACTORS, Column, Role, Table, in_prose
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted, some_of

MAX_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows under analysis, in an order that follows from their content and never from their place in the file."""

    rows: np.ndarray  # each one's index in the table
    factors: tuple[Column, ...]  # measured and category columns that vary, cut down to `rows`
    target: Target | None
    patients: np.ndarray  # per row: a number that the rows of one patient share
    notes: tuple[str, ...]  # every row and column left out, and why


def choose_cohort(table: Table, settings: TableSettings, need_target: bool = False) -> Cohort:
    """With `need_target`, rows of unknown class are left out too, and at least two classes must remain."""
    if need_target and not settings.target:
        raise UserError(f'Name the column that holds the outcome, as in --target "{_likely_target(table)}"')
    table = configured(table, settings)
    kept, notes = np.ones(table.n_rows, bool), []

    def leave_out(rows: np.ndarray, why: str) -> None:
        if count := np.count_nonzero(kept & rows):
            kept[rows] = False
            notes.append(f"{counted(count, 'row')} left out: {why}.")
        if not kept.any():
            raise UserError(f"No rows are left to analyse. {' '.join(notes)}")

    for condition in settings.where:
        leave_out(~rows_meeting(condition, table), f"outside the filter {condition}")
    target = None
    if settings.target:
        target, excluded = classify(table.column(settings.target), settings)
        leave_out(excluded, f"{target.name} is {', '.join(settings.exclude) or 'not a number'}")
        if need_target:
            leave_out(target.codes < 0, f"{target.name} is missing")

    candidates = table.with_role(*FACTORS)
    factors = [column for column in candidates if column.varies(kept)]
    if not factors:
        raise UserError("No measured or category column varies among these rows. Check the columns' roles.")
    leave_out(~np.logical_or.reduce([column.known for column in factors]), "no data in the analysed columns")
    if constant := [in_prose(column.name) for column in candidates if column not in factors]:
        notes.append(f"Left out because they do not vary: {some_of(constant)}.")
    for column in map(table.column, named_columns(settings.columns, table)):
        if column not in candidates and column.role is not Role.TARGET:
            notes.append(f"{column.name} is left out, because its role is {column.role}.")

    rows = np.flatnonzero(kept)
    patient = table.column(settings.patient) if settings.patient else patient_column(table)
    ties = [column.codes[rows] for column in (target, patient) if column is not None]
    rows = rows[content_order([column.take(rows) for column in factors], ties)]
    patients = number_patients(patient, rows)
    if patient is not None and patients.max() + 1 < len(rows):
        notes.append(f"{patient.name} shows that the {len(rows):,} rows are of {patients.max() + 1:,} patients.")
    target = target and _restricted(target, rows, need_target)
    return Cohort(rows, tuple(_stored_lean(column.take(rows)) for column in factors), target, patients, tuple(notes))


def _likely_target(table: Table) -> str:
    """Outcomes are usually recorded last."""
    return (table.with_role(Role.CATEGORY) or table.columns)[-1].name


def _stored_lean(column: Column) -> Column:
    """How a known number was spelled matters to no analysis, and would be most of a saved project."""
    texts = [""] * len(column.texts)
    for entry in np.flatnonzero((np.isnan(column.numbers) | column.missing)[: len(texts)]).tolist():
        texts[entry] = column.texts[entry]
    return replace(column, texts=tuple(texts))


def _restricted(target: Target, rows: np.ndarray, need_two: bool) -> Target:
    codes = target.codes[rows]
    present = np.unique(codes[codes >= 0])
    if len(present) > MAX_CLASSES:
        raise UserError(
            f"{target.name} has {len(present):,} different values, and a target may have {MAX_CLASSES} classes. "
            'Choose another column, or give a cut-off: under Classes, or as in --event ">2".'
        )
    if len(present) < 1 + need_two:
        raise UserError(f"{target.name} has {'one class only' if len(present) else 'no values'} among these rows.")
    classes = tuple(target.classes[code] for code in present)
    return Target(target.name, classes, np.where(codes < 0, -1, np.searchsorted(present, codes)))
