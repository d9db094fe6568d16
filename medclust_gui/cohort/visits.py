"""Makes one row of a patient's several."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medclust_gui.cohort import headings
from medclust_gui.cohort.classes import Target, eventfulness
from medclust_gui.cohort.dates import days_of
from medclust_gui.cohort.measures import measure_of
from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS
from medclust_gui.cohort.redcap import record_column
from medclust_gui.cohort.settings import FIRST, HIGHEST, LAST, LOWEST, MEAN, WORST
from medclust_gui.cohort.table import Column, Role, Table, level_key
from medclust_gui.jobs.errors import UserError

_VISIT = re.compile(r"(study |follow up )?(visit|day|week|month|wave|time ?point|session|cycle)( (no|nr|num(ber)?))?")
MIN_DATED = 0.9  # of the rows, for a column to put them in order


@dataclass(frozen=True, eq=False)
class Visits:
    """Rows of a table, patient by patient, each patient's earliest first."""

    rows: np.ndarray
    patients: np.ndarray  # per row: ascending from 0, with no number left out

    @classmethod
    def of(cls, rows: np.ndarray, patients: np.ndarray) -> "Visits":
        """Patients are numbered anew, in the order of the numbers given. Their rows keep their order."""
        order = np.argsort(patients, kind="stable")
        return cls(rows[order], np.unique(patients[order], return_inverse=True)[1])

    @cached_property
    def starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.patients, prepend=-1))

    def among(self, kept: np.ndarray) -> "Visits":
        """The rows of this mask over the table."""
        return Visits.of(self.rows[kept[self.rows]], self.patients[kept[self.rows]])

    def reordered(self, order: np.ndarray) -> "Visits":
        """With patient `order[n]` as patient n."""
        return Visits.of(self.rows, np.argsort(order)[self.patients])

    def pick(self, usable: np.ndarray, score: np.ndarray | None = None) -> np.ndarray:
        """Per patient, the usable row with the highest score, the earliest among equals, or else any row."""
        scores = np.where(usable[self.rows], 0 if score is None else score[self.rows], -np.inf)
        best = scores == np.maximum.reduceat(scores, self.starts)[self.patients]
        return self.rows[np.minimum.reduceat(np.where(best, np.arange(len(best)), len(best)), self.starts)]

    def differing(self, codes: np.ndarray) -> np.ndarray:
        """Per patient, whether their rows hold two different codes. -1 is no code."""
        codes = codes[self.rows]
        highest = np.maximum.reduceat(codes, self.starts)
        return np.minimum.reduceat(np.where(codes < 0, highest[self.patients], codes), self.starts) < highest

    def filled(self, column: Column) -> Column:
        """A column that never changes within a patient, such as sex, with that value in all the patient's rows."""
        if column.known.all() or self.differing(column.codes).any():
            return column
        sources = np.arange(len(column.cells))
        sources[self.rows] = self.pick(column.known)[self.patients]
        return column.take(np.where(column.known | ~column.known[sources], np.arange(len(sources)), sources))

    def column(self, column: Column, which: str = FIRST) -> Column:
        """One value for each patient, from the rows that have one."""
        if which == MEAN and column.role is Role.MEASURED:
            return self._mean(column)
        if which == WORST and column.role is Role.MEASURED and (measure := measure_of(column)):
            which = measure.worst
        score = None
        if which == LAST:
            score = self._lateness(len(column.cells))
        elif which == MEAN:
            score = self._frequency(column)
        elif which in (HIGHEST, LOWEST, WORST):
            score = _badness(column) if which == WORST else _size(column) * (1 if which == HIGHEST else -1)
        return column.take(self.pick(column.known if score is None else column.known & ~np.isnan(score), score))

    def target(self, target: Target) -> Target:
        """Of two classes, the event if any row has it. Of more, the last that is known."""
        score = target.codes if len(target.classes) == 2 else self._lateness(len(target.codes))
        return replace(target, codes=target.codes[self.pick(target.codes >= 0, score)])

    def _lateness(self, n_rows: int) -> np.ndarray:
        lateness = np.zeros(n_rows)
        lateness[self.rows] = np.arange(len(self.rows))
        return lateness

    def _frequency(self, column: Column) -> np.ndarray:
        """Per row, how many of its patient's rows hold the same level."""
        pairs = self.patients.astype(np.int64) * (column.n_levels + 1) + column.codes[self.rows] + 1
        _, places, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        frequency = np.zeros(len(column.cells))
        frequency[self.rows] = counts[places]
        return frequency

    def _mean(self, column: Column) -> Column:
        known = column.known[self.rows]
        counts = np.bincount(self.patients, known)
        means = np.bincount(self.patients, np.where(known, column.values[self.rows], 0)) / np.maximum(counts, 1)
        cells = np.where(counts > 0, len(column.numbers) + np.arange(len(means)), column.cells[self.rows[self.starts]])
        numbers, missing = np.append(column.numbers, means), np.append(column.missing, counts == 0)
        return replace(column, numbers=numbers, missing=missing, cells=cells.astype(np.int32), order=())


def _size(column: Column) -> np.ndarray:
    if column.role is Role.DATE:
        return days_of(column)
    return column.codes.astype(float) if column.role is Role.CATEGORY else column.values


def _badness(column: Column) -> np.ndarray:
    """A measurement's distance from the median. Of categories, the highest grade, the event, or else the rarest."""
    if column.role is Role.MEASURED:
        return np.abs(column.values - np.nanmedian(column.values)) if column.known.any() else column.values
    ranks = np.arange(column.n_levels, dtype=float)
    if column.n_levels == 2:
        ranks += 2 * np.array([*map(eventfulness, column.levels)])
    elif column.is_word.any() and not column.order:
        ranks = -np.bincount(column.codes[column.known], minlength=column.n_levels).astype(float)
    ranks[[level_key(level) in UNKNOWN_WORDS for level in column.levels]] = -len(column.cells) - 1
    return np.append(ranks, np.nan)[column.codes]


def visits_in_order(table: Table, patients: np.ndarray) -> tuple[Visits, str]:
    """All rows, and the column that ordered them: a date or a visit's number. Without one, the file's order holds."""
    in_file = Visits.of(np.arange(table.n_rows), patients)
    dates = [column for column in table.with_role(Role.DATE) if not headings.is_named(headings.BIRTH, column.name)]
    numbered = [column for column in table.columns if counts_visits(column)]
    for column in [] if record_column(table) else [*dates, *numbered]:
        with suppress(UserError):  # dates that read two ways order nothing
            times = days_of(column) if column.role is Role.DATE else column.values
            if np.mean(~np.isnan(times)) >= MIN_DATED and in_file.differing(column.codes).any():
                rows = np.argsort(times, kind="stable")
                return Visits.of(rows, patients[rows]), column.name
    return in_file, ""


def counts_visits(column: Column) -> bool:
    return headings.is_named(_VISIT, column.name)
