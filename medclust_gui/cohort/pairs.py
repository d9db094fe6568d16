"""Parts cells that hold two things: a blood pressure such as 120/80, or an age and sex such as 65/M."""

import re
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import are_missing, parse_numbers
from medclust_gui.cohort.headings import mentions
from medclust_gui.cohort.table import Column, Role, Table

MIN_PAIRS = 0.8  # of the filled cells; the others are remarks such as "refused"
SYSTOLIC, DIASTOLIC = (70, 220), (35, 130)  # where the medians lie, in mmHg, of children and adults alike
_AGE_AND_SEX = re.compile(r"(\d{1,3}) ?(?:y|yrs?|years?)? ?[/,-]? ?([mfw]|male|female)", re.IGNORECASE)
_AGE_OR_SEX = re.compile(r"\b(age|sex|gender)")
_PRESSURES = re.compile(r"(\d{2,4}) ?[/\\／] ?(\d{1,3}|p)(?: ?mm ?hg)?", re.IGNORECASE)  # P is "by palpation"
_UNIT = re.compile(r"\s*([(\[].*[)\]])?$")


def with_pairs_parted(table: Table) -> Table:
    """Each such column is ignored, and followed by its two parts."""
    columns, notes = [], []
    for column in table.columns:
        parts = _pressures(column) or _age_and_sex(column)
        if parts and {part.name for part in parts}.isdisjoint(table.names):
            columns += [column.as_role(Role.IGNORED), *parts]
            notes.append(f"{column.name} is read as two columns, {parts[0].name} and {parts[1].name}.")
        else:
            columns.append(column)
    return replace(table, columns=tuple(columns)).noting(*notes)


def _age_and_sex(column: Column) -> list[Column]:
    if not (sides := _sides(column, _AGE_AND_SEX)) or not mentions(_AGE_OR_SEX, column.name):
        return []
    return [_part(column, "Age", Role.MEASURED, sides[0]), _part(column, "Sex", Role.CATEGORY, sides[1])]


def _pressures(column: Column) -> list[Column]:
    if not (sides := _sides(column, _PRESSURES)):
        return []
    names = (_UNIT.sub(rf" {word} \1", column.name, count=1).strip() for word in ("systolic", "diastolic"))
    parts = [_part(column, name, Role.MEASURED, texts) for name, texts in zip(names, sides, strict=True)]
    for part, (low, high) in zip(parts, (SYSTOLIC, DIASTOLIC), strict=True):
        if not len(part.ascending) or not low <= np.median(part.ascending) <= high:
            return []
    return parts if np.nanmedian(parts[0].values - parts[1].values) > 0 else []


def _sides(column: Column, pattern: re.Pattern[str]) -> list[list[str]]:
    """Each part's text for each entry. A remark or a lone number goes with the first, so that it is raised once."""
    if not any(map(pattern.fullmatch, column.words[:20])):
        return []
    texts = [*map(column.text, range(len(column.numbers)))]
    pairs = [*map(pattern.fullmatch, texts)]
    if column.counts[[*map(bool, pairs)]].sum() < MIN_PAIRS * column.counts[~column.missing].sum():
        return []
    first = [pair[1] if pair else text for pair, text in zip(pairs, texts, strict=True)]
    return [first, [pair[2] if pair else "" for pair in pairs]]


def _part(whole: Column, name: str, role: Role, texts: list[str]) -> Column:
    entries = {text: entry for entry, text in enumerate(dict.fromkeys(texts))}
    distinct, cells = tuple(entries), np.array([*map(entries.get, texts)], np.int32)[whole.cells]
    return Column(name, role, distinct, parse_numbers(distinct), are_missing(distinct), cells)
