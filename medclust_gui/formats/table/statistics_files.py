"""Reads SPSS and Stata files, with their labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from medclust_gui.cohort.cells import parse_numbers
from medclust_gui.cohort.numeric_roles import MAX_CODES
from medclust_gui.cohort.roles import make_column
from medclust_gui.cohort.table import Column, Role, Table, band_key
from medclust_gui.formats.table.grid import tidy
from medclust_gui.formats.table.options import AUTO
from medclust_gui.formats.table.workbook import spell_cell
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress

SPSS, STATA = "SPSS", "Stata"
OLD_STATA_RELEASES = range(104, 116)  # the first byte; then the byte order, the file type and a zero
MOSTLY_LABELLED = 0.75  # of a column's distinct values, for it to be a category


def package_of(data: bytes) -> str:
    """The statistics package that wrote the file; empty for any other."""
    if data.startswith((b"$FL2", b"$FL3")):
        return SPSS
    old_stata = data[0] in OLD_STATA_RELEASES and data[1:3] in (b"\x01\x01", b"\x02\x01")
    return STATA if old_stata or data.startswith(b"<stata_dta>") else ""


def read_statistics_file(data: bytes, encoding: str, progress: Progress) -> Table:
    """Values that the file declares as missing are blank."""
    from medclust_gui.formats.table.readstat import read_variables

    variables = read_variables(data, package_of(data), None if encoding == AUTO else encoding, progress)
    if not variables or not len(variables[0].cells):
        raise UserError("it has no rows of data")
    columns: list[Column] = []
    for variable in variables:
        progress(len(columns) / len(variables), "Looking at the columns")
        texts = ["" if value is None else spell_cell(value) for value in variable.values]
        column = make_column(variable.name, texts, parse_numbers(texts), variable.cells)
        columns.append(_labelled(column, variable.value_labels))
    labels = {each.name: " ".join(each.label.split()) for each in variables if each.label}
    return Table(tuple(columns), labels=labels)


def _labelled(column: Column, labels: Mapping[Any, str]) -> Column:
    """Labels become the levels, in the order of their codes. A measurement with a label or two stays as it is."""
    by_code = {spell_cell(code): tidy(label) for code, label in labels.items() if label.strip()}
    n_labelled = sum(level in by_code for level in column.levels) if by_code else 0
    if not n_labelled or (column.n_levels > MAX_CODES and n_labelled < MOSTLY_LABELLED * column.n_levels):
        return column
    keys = [band_key(by_code.get(level, level)) for level in column.levels]
    names = {
        level: by_code.get(level, level) + ("" if keys.count(key) == 1 else f" ({level})")
        for level, key in zip(column.levels, keys, strict=True)
    }
    texts = tuple(names.get(text, text) for text in column.texts)
    return replace(column, role=Role.CATEGORY, texts=texts, order=tuple(names.values()))
