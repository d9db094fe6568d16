"""Reads a blood pressure such as 120/80 as the two measurements that it is."""

import re
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import are_missing, parse_numbers
from medclust_gui.cohort.table import Column, Role, Table
from medclust_gui.jobs.wording import some_of

MIN_PAIRS = 0.8  # of the filled cells; the others are remarks such as "refused"
SYSTOLIC, DIASTOLIC = (70, 220), (35, 130)  # where the medians lie, in mmHg, of children and adults alike
_PAIR = re.compile(r"(\d{2,4}) ?[/\\／] ?(\d{1,3}|p)(?: ?mm ?hg)?", re.IGNORECASE)  # P is "by palpation"
_UNIT = re.compile(r"\s*([(\[].*[)\]])?$")


def with_pressures_parted(table: Table) -> Table:
    """Each such column is ignored, and followed by its systolic and diastolic part."""
    columns, parted = [], []
    for column in table.columns:
        parts = _parts(column)
        if parts and {part.name for part in parts}.isdisjoint(table.names):
            columns += [column.as_role(Role.IGNORED), *parts]
            parted.append(column.name)
        else:
            columns.append(column)
    if not parted:
        return table
    return replace(table, columns=tuple(columns)).noting(f"Read as systolic and diastolic pressure: {some_of(parted)}.")


def _parts(column: Column) -> list[Column]:
    if column.order or not any(map(_PAIR.fullmatch, column.words[:20])):
        return []
    texts = [*map(column.text, range(len(column.numbers)))]
    pairs = [*map(_PAIR.fullmatch, texts)]
    is_pair = np.array([*map(bool, pairs)])
    if column.counts[is_pair].sum() < MIN_PAIRS * column.counts[~column.missing].sum():
        return []
    parts = []
    for side, word, usual in ((1, "systolic", SYSTOLIC), (2, "diastolic", DIASTOLIC)):
        # A remark, or a lone number, goes with the first part, so that it is raised once.
        own = [pair[side] if pair else text * (side == 1) for pair, text in zip(pairs, texts, strict=True)]
        name = _UNIT.sub(rf" {word} \1", column.name, count=1).strip()
        part = Column(name, Role.MEASURED, tuple(own), parse_numbers(own), are_missing(own), column.cells)
        if not len(part.ascending) or not usual[0] <= np.median(part.ascending) <= usual[1]:
            return []
        parts.append(part)
    return parts if np.nanmedian(parts[0].values - parts[1].values) > 0 else []
