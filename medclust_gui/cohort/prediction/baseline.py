"""The rows and columns that a prediction may use."""

from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import is_missing
from medclust_gui.cohort.choices import configured
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.doubts import find_doubts
from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.giveaways import screen_cohort
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, Role, Table, in_prose
from medclust_gui.cohort.target import Cohort, choose_cohort


def baseline_cohort(
    table: Table, choices: TableSettings, baseline: tuple[str, ...] = ()
) -> tuple[Cohort, Target, Caveats]:
    """Naming columns, as `baseline` or among the choices, is the user's word that they were known beforehand."""
    choices = replace(choices, columns=baseline or choices.columns)
    cohort = choose_cohort(table, choices, need_target=True)
    assert cohort.target is not None
    screened, giveaways = screen_cohort(cohort, cohort.target, confirmed=bool(choices.columns))
    if coded := [f"{c.name} = {', '.join(codes)}" for c in screened.factors if (codes := missing_codes(c))]:
        screened = replace(screened, notes=(*screened.notes, f"Taken as missing: {'; '.join(coded)}."))
    # Among categories a code is merely one more level, which distorts nothing.
    harmed = {cohort.target.name, *(column.name for column in screened.factors if column.role is Role.MEASURED)}
    doubts = find_doubts(configured(table, choices), choices)
    codes = tuple(doubt.rule for doubt in doubts if doubt.column in harmed and not doubt.counts_as_missing)
    return screened, cohort.target, Caveats(in_prose(cohort.target.name), giveaways, codes)


def missing_codes(column: Column) -> tuple[str, ...]:
    """The values that stand for "not known" in this column, beyond the words that always do."""
    texts = set(map(column.text, np.flatnonzero(column.missing).tolist()))
    return tuple(sorted(text for text in texts if not is_missing(text)))
