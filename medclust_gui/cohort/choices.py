"""Applies the user's choices to a table: roles, missing codes and the row filter."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from medclust_gui.cohort.bands import with_bands
from medclust_gui.cohort.cells import is_missing, parse_number
from medclust_gui.cohort.missing_codes import likely_missing_codes, unmistakable_codes
from medclust_gui.cohort.patients import named_patient_column
from medclust_gui.cohort.roles import role_when_named
from medclust_gui.cohort.settings import EVERY_LIKELY_CODE, EVERY_WORD, TableSettings
from medclust_gui.cohort.slips import find_slips
from medclust_gui.cohort.table import FACTORS, FIRST_EDITION, Column, Role, Table, band_key, level_key, spell_number
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of

COMPARISONS = {"<=": np.less_equal, ">=": np.greater_equal, "<": np.less, ">": np.greater}
_OPERATOR = re.compile(r"<=|>=|!=|==|=|<|>")


def split_list(entries: Iterable[str], known: Iterable[str]) -> list[str]:
    """The items of comma-separated lists. An item of `known` stays whole even if it holds commas."""
    whole = {tuple(map(str.strip, name.split(","))): name for name in known if "," in name}
    pieces = [piece.strip() for entry in entries for piece in entry.split(",")]
    items, start = [], 0
    while start < len(pieces):
        run = max((run for run in whole if tuple(pieces[start : start + len(run)]) == run), key=len, default=None)
        items.append(whole[run] if run else pieces[start])
        start += len(run) if run else 1
    return [item for item in items if item]


def split_rule(rule: str, table: Table) -> tuple[Column, str, str]:
    """The column, operator and right side of a rule such as AGE>=65. Column names may hold operators."""
    splits = [(rule[: at.start()].strip(), at.group(), rule[at.end() :].strip()) for at in _OPERATOR.finditer(rule)]
    if not splits:
        raise UserError(f'"{rule}" should be a column, then = (or in a filter !=, <, <=, >, >=), then a value.')
    name, operator, right = next((split for split in reversed(splits) if split[0] in table.names), splits[0])
    return table.column(name), operator, right


def named_columns(entries: Sequence[str], table: Table) -> list[str]:
    return [table.column(name).name for name in split_list(entries, table.names)]


def entries_meaning(column: Column, values: Iterable[str]) -> np.ndarray:
    """Per entry of the column, whether it is one of these values."""
    values = list(values)
    if column.order:
        codes = [code for value in values if (code := _place_of(value, column.levels)) is not None]
        found = np.isin(column.entry_codes, codes)
        written = {band_key(value) for value in values}
        found |= [band_key(column.text(entry)) in written for entry in range(len(found))]
        unnamed = [parse_number(value) for value in values if band_key(value) not in map(band_key, column.order)]
        return found | np.isin(column.numbers, unnamed)
    numbers = np.array([parse_number(value) for value in values])
    found = np.isin(column.numbers, numbers)
    for number in numbers[numbers % 1 > 0]:  # a rule spells 15 digits, and a formula's result may have 17
        found |= np.abs(column.numbers - number) <= 1e-14 * abs(number)
    keys = set(map(level_key, values))
    for index in np.flatnonzero(np.isnan(column.numbers)).tolist():
        found[index] = level_key(column.texts[index]) in keys
    return found


def level_named(value: str, levels: Sequence[str], column_name: str) -> int:
    if (place := _place_of(value, levels)) is None:
        raise UserError(f'{column_name} has no value "{value}". Its values are {some_of(levels, 12)}.')
    return place


def _place_of(value: str, levels: Sequence[str]) -> int | None:
    for key, wanted in ((level_key, value), (band_key, value), (level_key, spell_number(parse_number(value)))):
        keys = [*map(key, levels)]
        if key(wanted) in keys:
            return keys.index(key(wanted))
    return None


def as_level(value: str, column: Column) -> str:
    """A labelled level may be named by its code too, as 1 for "Dead"."""
    if column.order and _place_of(value, column.levels) is None:
        return next(compress(column.levels, column.level_numbers == parse_number(value)), value)
    return value


def values_by_column(rules: Iterable[str], table: Table) -> dict[str, list[str]]:
    """The values that rules such as Insulin=0 give each column."""
    values: dict[str, list[str]] = {}
    for rule in rules:
        if rule != EVERY_LIKELY_CODE:
            column, _, right = split_rule(rule, table)
            values.setdefault(column.name, []).extend(split_list([right], column.texts))
    return values


def configured(table: Table, settings: TableSettings) -> Table:
    """The table with the user's roles and missing codes. Every row and column is still there."""
    roles = _chosen_roles(table, settings)
    missing, real = values_by_column(settings.missing, table), values_by_column(settings.real, table)
    all_likely, checked = EVERY_LIKELY_CODE in settings.missing, table.edition > FIRST_EDITION
    columns = []
    for column in table.columns:
        if (role := roles[column.name]) is not column.role:
            column = column.as_role(role)
            if checked and role in (Role.CATEGORY, Role.TARGET):
                column = with_bands(column)
        codes = missing.get(column.name, []) + unmistakable_codes(column)
        if all_likely:
            codes += likely_missing_codes(column)
        if checked and len(slips := find_slips(column).wrong(all_likely)):
            column = replace(column, missing=column.missing | np.isin(column.numbers, slips))
        if EVERY_WORD in codes:
            column = replace(column, missing=column.missing | column.is_word)
        if codes:
            column = replace(column, missing=column.missing | entries_meaning(column, codes))
        if column.name in real:
            column = replace(column, missing=column.missing & ~entries_meaning(column, real[column.name]))
        if column.role is Role.MEASURED and not len(column.ascending):
            raise UserError(f"{column.name} holds no numbers, so it cannot be a measured column.")
        columns.append(column)
    for column in (table.column(name) for name in follow_up_columns(table, settings)):
        if roles[column.name] in FACTORS:
            place = table.names.index(column.name)
            columns[place] = columns[place].as_role(Role.IGNORED)
    return replace(table, columns=tuple(columns))


def follow_up_columns(table: Table, settings: TableSettings) -> list[str]:
    """Those that the setting `time` names. It may hold a fixed date too."""
    names = {level_key(name): name for name in table.names} if settings.time else {}
    return [names[key] for key in map(level_key, split_list(settings.time, table.names)) if key in names]


def _chosen_roles(table: Table, settings: TableSettings) -> dict[str, Role]:
    wanted = named_columns(settings.columns, table)
    roles = {c.name: role_when_named(c) if c.name in wanted else c.role for c in table.columns}
    allowed = [role for role in Role if role is not Role.TARGET]
    for rule in settings.role:
        column, _, role = split_rule(rule, table)
        if role.lower() not in allowed:
            raise UserError(f'The role of {column.name} must be one of {", ".join(allowed)}, not "{role}".')
        roles[column.name] = Role(role.lower())
    if settings.columns:
        unwanted = [name for name, role in roles.items() if role in FACTORS]
        roles |= {name: Role.IGNORED for name in unwanted if name not in wanted}
    roles |= dict.fromkeys(named_columns(settings.ignore, table), Role.IGNORED)
    if patient := named_patient_column(table, settings):
        roles[patient.name] = Role.IDENTIFIER
    if settings.target:
        roles[table.column(settings.target).name] = Role.TARGET
    return roles


def rows_meeting(condition: str, table: Table) -> np.ndarray:
    """Per row, whether it meets a condition. A missing value meets none but `COL=` and `COL=NA`."""
    column, operator, right = split_rule(condition, table)
    if column.role is Role.IDENTIFIER:
        raise UserError(
            f"{column.name} is an identifier, and a filter is recorded in every export. "
            "If it names no patient, give it the role ignored and filter again."
        )
    if operator in COMPARISONS:
        bound = parse_number(right)
        if np.isnan(bound) or np.isnan(column.values).all():
            raise UserError(f'The filter "{condition}" needs numbers on both sides of {operator}.')
        return COMPARISONS[operator](column.values, bound)
    if is_missing(right):
        return column.known == (operator == "!=")
    values = (as_level(value, column) for value in split_list([right], column.levels))
    wanted = [level_named(value, column.levels, column.name) for value in values]
    return column.known & (np.isin(column.codes, wanted) != (operator == "!="))
