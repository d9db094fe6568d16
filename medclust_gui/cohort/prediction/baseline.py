"""The rows and columns that a prediction may use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import is_missing
from medclust_gui.cohort.choices import configured, named_columns
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.doubts import Kind, find_doubts
from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.giveaways import screen_cohort
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import FACTORS, Column, Table, in_prose
from medclust_gui.cohort.target import Cohort, choose_cohort
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import some_of


def baseline_cohort(
    table: Table, choices: TableSettings, baseline: tuple[str, ...] = (), adjust: tuple[str, ...] = ()
) -> tuple[Cohort, Target, Caveats]:
    """Naming columns, as `baseline` or among the choices, is the user's word that they were known beforehand.

    The columns to `adjust` for need not be factors, but their doubts count too.
    """
    choices = replace(choices, columns=baseline or choices.columns)
    cohort = choose_cohort(table, choices, need_target=True)
    assert cohort.target is not None
    screened, giveaways = screen_cohort(cohort, cohort.target, confirmed=bool(choices.columns))
    if coded := [f"{c.name} = {some_of(codes)}" for c in screened.factors if (codes := missing_codes(c))]:
        screened = replace(screened, notes=(*screened.notes, f"Taken as missing: {'; '.join(coded)}."))
    adjust = tuple(named_columns(adjust, table))
    giveaways = tuple(replace(each, left_out=False) if each.column in adjust else each for each in giveaways)
    used = {cohort.target.name, *adjust, *(column.name for column in screened.factors)}
    choices = replace(choices, columns=choices.columns and (*choices.columns, *adjust))
    doubts = [
        each for each in find_doubts(configured(table, choices), choices) if each.column in used and each.provisional
    ]
    codes = tuple(doubt.rule for doubt in doubts if doubt.kind is Kind.CODE)
    checks = tuple(doubt.in_words(quote_strays=False) for doubt in doubts if doubt.kind is not Kind.CODE)
    return screened, cohort.target, Caveats(in_prose(cohort.target.name), giveaways, codes, checks)


def adjustment_columns(table: Table, choices: TableSettings, cohort: Cohort, names: Sequence[str]) -> list[Column]:
    """The named columns that are not among the cohort's factors, with one value for each of its items."""
    factors = {column.name for column in cohort.factors}
    wanted = tuple(name for name in dict.fromkeys(named_columns(names, table)) if name not in factors)
    if not wanted:
        return []
    columns = [*map(configured(table, replace(choices, columns=wanted, ignore=())).column, wanted)]
    for column in columns:
        if column.role not in FACTORS:
            raise UserError(f"Nothing can be adjusted for {column.name}, because its role is {column.role}.")
    return [cohort.column(column, choices.per_patient) for column in columns]


def missing_codes(column: Column) -> tuple[str, ...]:
    """The values that stand for "not known" in this column, beyond the words that always do."""
    texts = set(map(column.text, np.flatnonzero(column.missing).tolist()))
    return tuple(sorted(text for text in texts if not is_missing(text)))
