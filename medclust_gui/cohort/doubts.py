"""What the user should look at: likely missing codes, words among numbers, slips, formula errors and unclear roles."""

from dataclasses import dataclass
from enum import Enum, auto
from math import isnan

import numpy as np

from medclust_gui.cohort.cells import FORMULA_ERROR
from medclust_gui.cohort.choices import entries_meaning, split_list, split_rule, values_by_column
from medclust_gui.cohort.missing_codes import likely_missing_codes
from medclust_gui.cohort.numeric_roles import role_in_question
from medclust_gui.cohort.settings import EVERY_LIKELY_CODE, EVERY_WORD, TableSettings
from medclust_gui.cohort.slips import find_slips
from medclust_gui.cohort.table import ANALYSED, FIRST_EDITION, Column, Role, Table, in_prose, spell_number
from medclust_gui.jobs.wording import counted, some_of

LOOKUP_FAILED = frozenset({"#n/a", "#nv", "#n/d", "#n/b", "#н/д"})  # as often put there to say "not known"
MAX_QUOTED = 4  # characters of a slip; a longer number may be a case's or a telephone's


class Kind(Enum):
    CODE = auto()  # such as an insulin of 0 or an age of 999
    WORD = auto()  # in a measured column
    ERROR = auto()  # of a spreadsheet's formula
    IMPOSSIBLE = auto()
    FAR = auto()  # from all other values, and yet perhaps true
    ROLE = auto()  # the numbers may be codes or measurements; no cell is in question


PROBLEMS = {
    Kind.CODE: "may be a missing code",
    Kind.WORD: "not a number",
    Kind.ERROR: "formula error",
    Kind.IMPOSSIBLE: "impossible value",
    Kind.FAR: "far from all other values",
    Kind.ROLE: "may be codes or measurements",
}


@dataclass(frozen=True, eq=False)
class Doubt:
    kind: Kind
    column: str
    values: tuple[str, ...]  # for a role, the one in use and the other
    counts_as_missing: bool  # until it is settled
    provisional: bool  # whether results that use the column are
    entries: np.ndarray  # per entry of the column: whether it is in question
    rows: np.ndarray

    @property
    def rule(self) -> str:
        """The entry that settles cells, in the setting `missing` or `real`."""
        return f"{self.column}={EVERY_WORD if self.kind is Kind.WORD else ','.join(self.values)}"

    @property
    def problem(self) -> str:
        if self.kind is Kind.ROLE:
            return f"{PROBLEMS[self.kind]}; counts as {self.values[0]}"
        return f"{PROBLEMS[self.kind]}; counts as {'missing' if self.counts_as_missing else 'a value'}"

    def in_words(self, quote_strays: bool) -> str:
        """A stray cell may name a patient, so records that must hold no identity do not quote it."""
        name, rows = in_prose(self.column), some_of(self.rows + 1)
        match self.kind:
            case Kind.ROLE:
                return f"{name} is taken as {self.values[0]}, but its numbers may be {_OTHER_ROLE[self.values[1]]}."
            case Kind.CODE:
                verdict = "is taken as" if self.counts_as_missing else "may be"
                return f"{name}: {self.values[0]} in {counted(len(self.rows), 'row')} {verdict} a code for missing."
            case Kind.ERROR:
                hold = "holds" if len(self.rows) == 1 else "hold"
                cells = f"{counted(len(self.rows), 'cell')} {hold} an error value ({some_of(self.values, 3)})"
                return f"{name}: {cells}, counted as missing."
            case Kind.WORD:
                words = " (" + some_of((f'"{value}"' for value in self.values), 3) + ")" if quote_strays else ""
                return f"{name}, row {rows}: not a number{words}, so counted as missing."
        quoted = quote_strays or all(len(value.partition(".")[0]) <= MAX_QUOTED for value in self.values)
        values = f" ({some_of(self.values, 3)})" if quoted else ""
        use = "so counted as missing" if self.counts_as_missing else "but counted as a value"
        return f"{name}, row {rows}: {PROBLEMS[self.kind]}{values}, {use}."


_OTHER_ROLE = {Role.CATEGORY.value: "codes for categories", Role.MEASURED.value: "coarse measurements"}


def find_doubts(table: Table, settings: TableSettings) -> list[Doubt]:
    """Those not yet settled, in the analysed columns of a table that is already configured."""
    settled = values_by_column([*settings.real, *settings.missing], table)
    for target in table.with_role(Role.TARGET):
        settled.setdefault(target.name, []).extend(split_list(settings.exclude, target.texts))
    given_role = {split_rule(rule, table)[0].name for rule in settings.role}
    all_settled, checked = EVERY_LIKELY_CODE in settings.missing, table.edition > FIRST_EDITION
    doubts = []
    for column in table.with_role(*ANALYSED):
        raised = _raised(column, all_settled, checked)
        if raised and column.name in settled:
            done = entries_meaning(column, settled[column.name])
            raised = [(kind, entries if kind is Kind.WORD else entries & ~done) for kind, entries in raised]
        doubts += [_doubt(kind, column, entries) for kind, entries in raised if entries.any()]
        if checked and column.name not in given_role and (other := role_in_question(column)):
            nothing = np.zeros(len(column.numbers), bool)
            roles = (column.role.value, other.value)
            doubts.append(Doubt(Kind.ROLE, column.name, roles, False, False, nothing, np.zeros(0, int)))
    return doubts


def one_by_one(doubt: Doubt, column: Column, most: int) -> list[Doubt]:
    """A doubt for each value, where a few numbers may deserve different answers."""
    if doubt.kind not in (Kind.IMPOSSIBLE, Kind.FAR) or len(doubt.values) > most:
        return [doubt]
    return [_doubt(doubt.kind, column, entries_meaning(column, [value])) for value in doubt.values]


def _raised(column: Column, all_settled: bool, checked: bool) -> list[tuple[Kind, np.ndarray]]:
    """Each kind of doubt that the column raises, with its entries."""
    raised = []
    assumed = sorted(() if all_settled else {n for n in column.numbers[column.missing].tolist() if not isnan(n)})
    if checked and not all_settled:
        slips = find_slips(column)
        for kind, numbers in ((Kind.IMPOSSIBLE, slips.impossible), (Kind.FAR, slips.far)):
            if len(numbers):
                raised.append((kind, np.isin(column.numbers, numbers)))
                assumed = np.setdiff1d(assumed, numbers).tolist()
        if len(errors := _error_entries(column)):
            raised.append((Kind.ERROR, np.isin(np.arange(len(column.numbers)), errors)))
    codes = [*map(spell_number, assumed), *likely_missing_codes(column)]
    raised += [(Kind.CODE, entries_meaning(column, [code])) for code in codes]
    if column.role is Role.MEASURED and column.is_word.any():
        raised.append((Kind.WORD, column.is_word))
    return raised


def _error_entries(column: Column) -> list[int]:
    blank = np.flatnonzero(column.missing[: len(column.texts)]).tolist()
    return [entry for entry in blank if FORMULA_ERROR.fullmatch(column.texts[entry])]


def _doubt(kind: Kind, column: Column, entries: np.ndarray) -> Doubt:
    places = np.flatnonzero(entries)
    if kind in (Kind.WORD, Kind.ERROR) or np.isnan(column.numbers[places]).any():
        values = tuple(dict.fromkeys(map(column.text, places.tolist())))
    else:
        values = tuple(map(spell_number, np.unique(column.numbers[places]).tolist()))
    missing = kind is Kind.WORD or bool(column.missing[entries].any())
    provisional = {
        # Among categories a code is merely one more level, which distorts nothing.
        Kind.CODE: not missing and column.role is not Role.CATEGORY,
        Kind.WORD: False,
        Kind.ERROR: not LOOKUP_FAILED.issuperset(map(str.lower, values)),
    }.get(kind, True)
    values = values[:1] if kind is Kind.CODE else values
    return Doubt(kind, column.name, values, missing, provisional, entries, np.flatnonzero(entries[column.cells]))
