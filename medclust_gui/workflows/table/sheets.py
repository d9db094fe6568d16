"""The result tables of a clustered patient table."""

import re
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import is_missing
from medclust_gui.cohort.doubts import Kind
from medclust_gui.cohort.numeric_roles import CASE_NUMBER
from medclust_gui.cohort.privacy import may_name_someone
from medclust_gui.cohort.slips import find_slips
from medclust_gui.cohort.table import ANALYSED, Column, Role, Table, level_key
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.table.derived import Chosen, Subgroups

_KEPT_AS_WRITTEN = re.compile(r"\n(?:[<>≤≥]|0\d|(?<=[^\d.]\n))")  # a bound, a code with leading zeros, a unit


def rows_sheet(subgroups: Subgroups, chosen: Chosen, source: Table, anonymous: bool) -> Sheet:
    """Every row of the table in the file's order, those left unclustered too."""
    labels, rivals, memberships = subgroups.by_row(source.n_rows)
    numbers = np.array([*range(1, len(subgroups.names) + 1), None], object)
    results = {
        "row": np.arange(1, source.n_rows + 1),
        "cluster": numbers[labels],
        "cluster_name": np.array([*subgroups.names, None], object)[labels],
        "membership": memberships,
        "doubtful": np.array(["no", "yes", None], object)[np.where(labels < 0, 2, rivals >= 0)],
        "other_cluster": numbers[rivals],
    }
    for guessed, column in zip(source.columns, chosen.table.columns, strict=True):
        if not anonymous or _names_nobody(guessed, column):
            name = column.name
            while name in results or level_key(name) in ("row", "cluster", "name_is"):
                name += " (source)"
            results[name] = _cells(column, anonymous and Role.MEASURED in (guessed.role, column.role))
    results["name_is"] = np.array([*subgroups.statuses, None], object)[labels]
    return Sheet("clusters", list(results), list(results.values()))


def _names_nobody(guessed: Column, column: Column) -> bool:
    return column.role in ANALYSED and guessed.role is not Role.DATE and not may_name_someone(column)


def _cells(column: Column, hide_strays: bool) -> np.ndarray:
    """Numbers as numbers, whatever decimal mark the file had; everything else as it was written."""
    if column.role in (Role.IDENTIFIER, Role.DATE) or (column.order and not hide_strays):
        return np.array([*map(column.text, range(len(column.numbers)))], object)[column.cells]
    cells = np.array(column.texts, object)
    is_number = ~np.isnan(column.numbers[: len(cells)])
    if hide_strays:  # a stray word may be a name, and a stray long number a telephone's
        slips = find_slips(column).wrong(far_too=True)
        too_long = np.isin(column.numbers, slips[slips >= CASE_NUMBER])
        column = replace(column, numbers=np.where(too_long, np.nan, column.numbers))
        is_number &= ~np.isnan(column.numbers[: len(cells)])
        cells[~is_number] = ""
    if _KEPT_AS_WRITTEN.search("\n".join(["", *cells[is_number], ""])):
        is_number[is_number] = [not _KEPT_AS_WRITTEN.search(f"\n{text}\n") for text in cells[is_number]]
    if all(map(is_missing, cells[~is_number])):
        return column.numbers[column.cells]
    mixed = column.numbers.astype(object)
    mixed[np.flatnonzero(~is_number)] = cells[~is_number]
    return mixed[column.cells]


def subgroup_sheets(subgroups: Subgroups) -> list[Sheet]:
    numbers, titles, sizes = range(1, len(subgroups.names) + 1), subgroups.titles, subgroups.sizes
    traits = [
        (trait.column, trait.level, "share" if trait.level else "mean", trait.overall, *trait.values, *trait.effects)
        for trait in subgroups.traits
    ]
    sheets = [
        Sheet(
            "subgroups",
            ["cluster", "cluster_name", "rows", "share", "doubtful", "name_is"],
            [numbers, subgroups.names, sizes, sizes / sizes.sum(), subgroups.doubtful, subgroups.statuses],
        ),
        Sheet.from_rows(
            "profile", ["column", "level", "statistic", "all", *titles, *(f"effect {n}" for n in numbers)], traits
        ),
    ]
    score, target = subgroups.score, subgroups.patients.cohort.target
    if score and target:
        matches = [cluster + 1 if cluster >= 0 else None for cluster in score.match.tolist()]
        header = [target.name, "rows", "matched_cluster", "accuracy", *titles]
        columns = [target.classes, score.table.sum(axis=1), matches, score.per_class, *score.table.T]
        sheets.append(Sheet("confusion", header, columns))
    return sheets


def column_sheets(chosen: Chosen, anonymous: bool) -> list[Sheet]:
    """How each column was understood, and every cell that is still in doubt."""
    columns = [(column.name, column.role.value, column.n_unknown) for column in chosen.table.columns]
    sheets = [Sheet.from_rows("columns", ["column", "role", "missing"], columns)]
    cells: list[tuple[int | None, str, str | None, str]] = []
    for doubt in chosen.doubts:
        column = chosen.table.column(doubt.column)
        if doubt.kind is Kind.ROLE:
            cells.append((None, column.name, None, doubt.problem))
        for row in doubt.rows.tolist():
            cells.append((row + 1, column.name, None if anonymous else column.text(column.cells[row]), doubt.problem))
    if cells:
        sheets.append(Sheet.from_rows("cells-to-check", ["row", "column", "cell", "problem"], cells))
    return sheets
