"""From a table and the user's choices to the rows, factors and target classes that an analysis works on."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cohort.choices import configured, follow_up_columns, named_columns, rows_meeting, split_rule
from medclust_gui.cohort.classes import Target, classify, classify_by_date
from medclust_gui.cohort.copies import originals
from medclust_gui.cohort.outcomes import unclustered_outcomes
from medclust_gui.cohort.patients import number_patients, patient_column
from medclust_gui.cohort.row_order import content_order
from medclust_gui.cohort.settings import EACH, FIRST, HIGHEST, LAST, LOWEST, MEAN, WORST, TableSettings
from medclust_gui.cohort.table import FACTORS, Column, Role, Table, in_prose
from medclust_gui.cohort.visits import Visits, counts_visits, visits_in_order
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted, some_of

MAX_CLASSES = 30
MIN_CLUSTERED_PATIENTS = 10  # fewer make no subgroups, so their rows are clustered instead


@dataclass(frozen=True, eq=False)
class Cohort:
    """The items under analysis, in an order that follows from their content and never from their place in the file.

    An item is a patient. Only where the user keeps a patient's rows apart is it one of several.
    """

    rows: np.ndarray  # per item: its row of the table, or the earliest of its rows
    factors: tuple[Column, ...]  # measured and category columns that vary, with one value for each item
    target: Target | None
    patients: np.ndarray  # per item: a number from 0, which the items of one patient share
    notes: tuple[str, ...]  # every row and column left out, and why
    visits: Visits | None = None  # the rows behind each item, where some item has several

    @property
    def n_patients(self) -> int:
        return int(self.patients.max()) + 1

    @property
    def n_rows(self) -> int:
        return len((self.visits or self).rows)

    @property
    def noun(self) -> str:
        """What an item is called."""
        return "patient" if self.visits else "row"

    def column(self, column: Column, how: str = FIRST) -> Column:
        """Any column of the table, with one value for each item."""
        return self.visits.column(column, how) if self.visits else column.take(self.rows)

    def items_by_row(self, n_rows: int) -> np.ndarray:
        """For each row of the table, its item; -1 where it was left out."""
        items = np.full(n_rows, -1)
        items[(self.visits or self).rows] = self.visits.patients if self.visits else np.arange(len(self.rows))
        return items


class _Selection:
    """The rows that are still in, and a note on each lot that is not."""

    def __init__(self, n_rows: int) -> None:
        self.kept, self.notes = np.ones(n_rows, bool), list[str]()

    def leave_out(self, rows: np.ndarray, why: str) -> None:
        if count := np.count_nonzero(self.kept & rows):
            self.kept[rows] = False
            self.notes.append(f"{counted(count, 'row')} left out: {why}.")
        if not self.kept.any():
            raise UserError(f"No rows are left to analyse. {' '.join(self.notes)}")


def choose_cohort(source: Table, settings: TableSettings, need_target: bool = False) -> Cohort:
    """With `need_target`, patients of unknown class are left out too, and at least two classes must remain.

    Without it the cohort is for subgroups, and so has no factor that is plainly an outcome.
    """
    if need_target and not settings.target:
        error = UserError("Name the column that holds the outcome.")
        error.add_note(f'Use, for example, --target "{_likely_target(source)}"')
        raise error
    table, selection = configured(source, settings), _Selection(source.n_rows)
    patient = patient_column(table, settings)
    patients = number_patients(patient, np.arange(table.n_rows))
    visits, ordered_by = visits_in_order(table, patients) if patients.max() + 1 < table.n_rows else (None, "")
    too_few = not need_target and patients.max() + 1 < MIN_CLUSTERED_PATIENTS
    joined = None if settings.per_patient == EACH or too_few else visits

    for condition in settings.where:
        tested = table.with_columns([visits.filled(split_rule(condition, table)[0])]) if visits else table
        selection.leave_out(~rows_meeting(condition, tested), f"outside the filter {condition}")
    target = _target(source, table, settings, selection, visits, joined) if settings.target else None
    if target and need_target:
        selection.leave_out(target.codes < 0, f"{target.name} is missing")
    candidates = _candidates(table, settings, selection.notes, need_target, joined is not None)
    factors = _varying(candidates, selection.kept)
    has_data = np.logical_or.reduce([column.known for column in factors])
    if joined:
        has_data = np.bincount(patients, has_data & selection.kept)[patients] > 0
    selection.leave_out(~has_data, "no data in the analysed columns")

    rows, notes = np.flatnonzero(selection.kept), selection.notes
    if patient and (n_patients := len(np.unique(patients[rows]))) < len(rows):
        notes.append(f"{patient.name} shows that the {len(rows):,} rows are of {n_patients:,} patients.")
        notes.append(_joining_note(settings, ordered_by) if joined else _apart_note(settings))
    else:
        joined = None
    if joined:
        joined, hows = joined.among(selection.kept), _taken(table, settings)
        rows = joined.rows[joined.starts]
        factors = _varying([joined.column(column, hows.get(column.name, settings.per_patient)) for column in factors])
    else:
        factors = [column.take(rows) for column in factors] if len(rows) < table.n_rows else factors
    varying = {column.name for column in factors}
    if constant := [in_prose(column.name) for column in candidates if column.name not in varying]:
        notes.append(f"Left out because they do not vary: {some_of(constant)}.")

    order = content_order(factors, [column.codes[rows] for column in (target, patient) if column is not None])
    rows = rows[order]
    cohort = Cohort(
        rows,
        tuple(_stored_lean(column, order) for column in factors),
        target and _restricted(target, rows, need_target),
        number_patients(None if joined else patient, rows),
        tuple(notes),
        joined and joined.reordered(order),
    )
    told_apart = settings.patient or table.with_role(Role.IDENTIFIER, Role.DATE)
    return _with_copies_joined(cohort) if need_target and not told_apart else cohort


def _with_copies_joined(cohort: Cohort) -> Cohort:
    """A copy in another fold would be recognised, and not predicted."""
    assert cohort.target is not None
    patients = originals(cohort.factors, cohort.target.codes)
    if not (n_copies := len(patients) - 1 - patients.max()):
        return cohort
    note = f"Taken for the same patient: {counted(n_copies, 'row')} with every value equal to another row's."
    return replace(cohort, patients=patients, notes=(*cohort.notes, note))


def _target(
    source: Table,
    table: Table,
    settings: TableSettings,
    selection: _Selection,
    visits: Visits | None,
    joined: Visits | None,
) -> Target:
    """Each row's class. Where rows are `joined`, all the rows of a patient have the same."""
    column = table.column(settings.target)
    column = visits.filled(column) if visits else column
    if source.column(settings.target).role is Role.DATE:
        target = classify_by_date(column)
    else:
        target, excluded = classify(column, settings)
        selection.leave_out(excluded, f"{target.name} is {', '.join(settings.exclude) or 'not a number'}")
    if joined is None:
        return target
    joined = joined.among(selection.kept)
    if count := np.count_nonzero(joined.differing(target.codes)):
        taken = f'it is "{target.classes[1]}" if any row says so' if len(target.classes) == 2 else "the last counts"
        selection.notes.append(f"{target.name} changes between the rows of {counted(count, 'patient')}; {taken}.")
    codes = np.full(table.n_rows, -1)
    codes[joined.rows] = joined.target(target).codes[joined.patients]
    return replace(target, codes=codes)


def _candidates(
    table: Table, settings: TableSettings, notes: list[str], with_outcomes: bool, joined: bool
) -> list[Column]:
    """The columns that may be factors. Those that might have been expected among them get a note."""
    asked = named_columns(settings.columns, table)
    for column in map(table.column, asked):
        if column.role not in (*FACTORS, Role.TARGET) and column.name not in follow_up_columns(table, settings):
            notes.append(f"{column.name} is left out, because its role is {column.role}.")
    outcomes = [] if with_outcomes else unclustered_outcomes(table, settings)
    if outcomes:
        notes.append(
            f"Not clustered, as outcomes or recorded later: {some_of(outcomes, 12)}. Give one a role to take it in."
        )
    candidates = [column for column in table.with_role(*FACTORS) if column.name not in outcomes]
    counters = [column.name for column in candidates if joined and counts_visits(column) and column.name not in asked]
    if counters:
        notes.append(f"Left out because they count a patient's visits: {some_of(counters)}.")
    return [column for column in candidates if column.name not in counters]


def _varying(columns: list[Column], rows: np.ndarray | bool = True) -> list[Column]:
    if varying := [column for column in columns if column.varies(rows)]:
        return varying
    raise UserError("No measured or category column varies among these rows. Check the columns' roles.")


def _taken(table: Table, settings: TableSettings) -> dict[str, str]:
    """Which of a patient's values counts, for the columns that have a rule of their own."""
    allowed, hows = (FIRST, LAST, WORST, MEAN, HIGHEST, LOWEST), {}
    for rule in settings.take:
        column, _, how = split_rule(rule, table)
        if how.lower() not in allowed:
            raise UserError(f'The value taken of {column.name} must be one of {", ".join(allowed)}, not "{how}".')
        hows[column.name] = how.lower()
    return hows


def _joining_note(settings: TableSettings, ordered_by: str) -> str:
    how = settings.per_patient
    order = f", in the order of {ordered_by or 'the file'}" if how in (FIRST, LAST) else ""
    value = f"{how} available value" if order else f"{how} value"
    others = f" (but {some_of(settings.take)})" if settings.take else ""
    return f"Each patient counts once, with each column's {value}{order}{others}."


def _apart_note(settings: TableSettings) -> str:
    reason = "" if settings.per_patient == EACH else ", since so few patients would make no subgroups"
    return f"Each row counts apart{reason}."


def _likely_target(table: Table) -> str:
    """Outcomes are usually recorded last."""
    return (table.with_role(Role.CATEGORY) or table.columns)[-1].name


def _stored_lean(column: Column, rows: np.ndarray) -> Column:
    """These rows. How a known number was spelled matters to no analysis, and would be most of a saved project."""
    if column.order:
        return column.take(rows)
    texts = [""] * len(column.texts)
    for entry in (column.is_word | column.missing)[: len(texts)].nonzero()[0].tolist():
        texts[entry] = column.texts[entry]
    return Column(column.name, column.role, tuple(texts), column.numbers, column.missing, column.cells[rows])


def _restricted(target: Target, rows: np.ndarray, need_two: bool) -> Target:
    codes = target.codes[rows]
    present = np.unique(codes[codes >= 0])
    if len(present) > MAX_CLASSES:
        raise UserError(
            f"{target.name} has {len(present):,} different values, and a target may have {MAX_CLASSES} classes. "
            'Choose another column, or give the event as a cut-off, such as ">2".'
        )
    if len(present) < 1 + need_two:
        raise UserError(f"{target.name} has {'one class only' if len(present) else 'no values'} among these rows.")
    classes = tuple(target.classes[code] for code in present)
    return Target(target.name, classes, np.where(codes < 0, -1, np.searchsorted(present, codes)))
