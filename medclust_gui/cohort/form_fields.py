"""What a sheet takes over from a paper form: boxes ticked or left blank, and a key to the codes in a heading."""

import re
from dataclasses import replace

from medclust_gui.cohort.table import FACTORS, Column, Role, Table, level_key
from medclust_gui.jobs.wording import some_of

TICKS = frozenset(
    {"x", "✓", "✔", "√", "☑", "+", "1", "y", "yes", "true", "j", "ja", "oui", "sí", "si", "sim", "да", "○"}
)
UNTICKED = "blank"
_KEY = re.compile(r"(?P<name>.+?)\s*[(\[:]?\s*(?P<key>(?<![\w.])\d{1,2} ?[=:] ?[^\W\d].*?)[)\]]?")
_ENTRY = re.compile(r"(\d{1,2}) ?[=:] ?(.+?)(?=[,;/\s]+\d{1,2} ?[=:]|$)")


def with_ticks(table: Table) -> Table:
    """A blank beside nothing but ticks is an answer. Not so where a further row of the patient may hold the tick."""
    boxes = [column for column in table.with_role(Role.CATEGORY) if _is_tick_box(column)]
    if not boxes or any(c.n_unknown or c.n_levels < table.n_rows for c in table.with_role(Role.IDENTIFIER)[:1]):
        return table
    note = f"A blank counts as not ticked in {some_of(column.name for column in boxes)}."
    return table.with_columns(map(_with_blanks_counted, boxes)).noting(note)


def _is_tick_box(column: Column) -> bool:
    return "" in column.texts and not column.order and column.n_levels == 1 and level_key(column.levels[0]) in TICKS


def _with_blanks_counted(column: Column) -> Column:
    missing = column.missing.copy()
    missing[[entry for entry, text in enumerate(column.texts) if not text]] = False
    texts = tuple(text or UNTICKED for text in column.texts)
    return replace(column, texts=texts, missing=missing, order=(UNTICKED, *column.levels))


def key_in(heading: str) -> tuple[str, dict[str, str]]:
    """The name and each code's meaning in a heading such as "Sex (1=M, 2=F)". No codes if it has no such key."""
    found = _KEY.fullmatch(heading) if "=" in heading or ":" in heading else None
    meanings = dict(_ENTRY.findall(found["key"])) if found else {}
    return (found["name"].strip(" ,:-"), meanings) if found and len(meanings) > 1 else (heading, {})


def with_keys(table: Table) -> Table:
    """A column whose heading explains all its codes is a category, and the key gives its labels."""
    labels, columns = dict[str, str](), []
    for column in table.with_role(*FACTORS):
        name, meanings = key_in(column.name)
        if meanings and meanings.keys() >= {*column.levels}:
            labels |= {column.name: name} | {f"{column.name}:{code}": text for code, text in meanings.items()}
            columns.append(column.as_role(Role.CATEGORY))
    return replace(table.with_columns(columns), labels=labels | table.labels) if columns else table
