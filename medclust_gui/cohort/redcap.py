"""Knows an export of REDCap, with raw or labelled headings."""

import re

from medclust_gui.cohort.headings import is_named
from medclust_gui.cohort.table import Column, Role, Table, level_key

_REPEATS = re.compile(r"redcap (event name|repeat instrument|repeat instance)|repeat (instrument|instance)|event name")
_OWN = re.compile(rf"redcap .*|data access group|survey (identifier|timestamp)|{_REPEATS.pattern}")
_FORM_STATUS = re.compile(r"(.* )?complete( \d+)?")
_STATUSES = frozenset({"0", "1", "2", "incomplete", "unverified", "complete"})
_LEADING = 6  # REDCap writes its own columns straight after the record's ID


def record_column(table: Table) -> Column | None:
    """The record's ID, if events or repeating forms give a record several rows."""
    repeats = any(is_named(_REPEATS, column.name) for column in table.columns[1:_LEADING])
    return table.columns[0] if repeats and not is_named(_OWN, table.columns[0].name) else None


def with_redcap_roles(table: Table) -> Table:
    record = record_column(table)
    own = [column for column in table.columns[1:_LEADING] if is_named(_OWN, column.name)]
    if not own and level_key(table.names[0]) not in ("record_id", "record id"):
        return table
    own += [column for column in table.columns[1:] if _is_form_status(column)]
    changed = [column.as_role(Role.IGNORED) for column in own]
    return table.with_columns([*changed, record.as_role(Role.IDENTIFIER)] if record else changed)


def _is_form_status(column: Column) -> bool:
    return is_named(_FORM_STATUS, column.name) and _STATUSES.issuperset(map(level_key, column.levels))
