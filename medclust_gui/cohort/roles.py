"""Builds columns from their cells, each with a role."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.cohort.cells import are_missing, parse_numbers
from medclust_gui.cohort.first_guess import IDENTIFYING, guess_role
from medclust_gui.cohort.headings import is_named
from medclust_gui.cohort.meaning import with_meaning
from medclust_gui.cohort.table import Column, Role, Table, spell_number


def make_column(name: str, texts: Sequence[str], numbers: np.ndarray, cells: np.ndarray) -> Column:
    """The arguments are those of a `Column`."""
    missing = np.zeros(len(numbers), bool)
    missing[: len(texts)] = are_missing(texts)
    if missing.any() and "+" in texts and "-" in texts:  # a test result, not a blank
        missing[texts.index("-")] = False
    column = Column(name, Role.IGNORED, tuple(texts), numbers, missing, cells)
    return column.as_role(guess_role(column))


def table_from(columns: dict[str, Sequence | np.ndarray]) -> Table:
    """A table from Python values, with None or NaN for missing."""
    made = []
    for name, values in columns.items():
        distinct: dict[str, int] = {}
        spelled = ("" if v is None or v != v else v if isinstance(v, str) else spell_number(v) for v in values)
        cells = np.fromiter((distinct.setdefault(text, len(distinct)) for text in spelled), np.int32)
        texts = [*map(str, distinct)]
        made.append(make_column(name, texts, parse_numbers(texts), cells))
    return with_meaning(Table(tuple(made)))


def role_when_named(column: Column) -> Role:
    """Asking for a column overrules a guess from its numbers or its many words, but not one from its name."""
    if column.role is Role.IGNORED and column.is_word.any():
        return Role.CATEGORY
    serial = column.role is Role.IDENTIFIER and not column.is_word.any() and not np.isnan(column.numbers).all()
    return Role.MEASURED if serial and not is_named(IDENTIFYING, column.name) else column.role
