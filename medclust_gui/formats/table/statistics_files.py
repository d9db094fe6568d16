"""Reads SPSS and Stata files, with their labels."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from medclust_gui.cohort.cells import parse_numbers
from medclust_gui.cohort.numeric_roles import MAX_CODES
from medclust_gui.cohort.roles import make_column
from medclust_gui.cohort.table import Column, Role, Table, band_key
from medclust_gui.formats.table.grid import tidy
from medclust_gui.formats.table.options import AUTO, check_size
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
    import pyreadstat

    package = package_of(data)
    reader = pyreadstat.read_sav if package == SPSS else pyreadstat.read_dta

    def read(**how: Any) -> Any:
        return reader(io.BytesIO(data), encoding=None if encoding == AUTO else encoding, output_format="dict", **how)

    try:
        _, about = read(metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        values, about = read()
    except UserError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise UserError(f"the {package} file is damaged, or its encoding must be chosen ({error})") from None
    if not values or not len(next(iter(values.values()))):
        raise UserError("it has no rows of data")
    columns: list[Column] = []
    for name, cells in values.items():
        progress(len(columns) / len(values), "Looking at the columns")
        single = about.readstat_variable_types.get(name) == "float"
        columns.append(_labelled(_column(name, cells, single), about.variable_value_labels.get(name, {})))
    labels = {name: " ".join(label.split()) for name, label in about.column_names_to_labels.items() if label}
    return Table(tuple(columns), labels=labels)


def _column(name: str, values: Sequence[Any], single_precision: bool) -> Column:
    entries: dict[Any, int] = {}
    known = (None if value != value else value for value in values)
    cells = np.fromiter((entries.setdefault(value, len(entries)) for value in known), np.int32, len(values))
    # Widened to a double, Stata's 5.4 would be 5.40000009536743.
    plain = (float(str(np.float32(each))) if single_precision and isinstance(each, float) else each for each in entries)
    texts = ["" if value is None else spell_cell(value) for value in plain]
    return make_column(name, texts, parse_numbers(texts), cells)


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
