"""The rows and columns that a prediction may use."""

from dataclasses import replace

import numpy as np

from medclust_gui.cohort.cells import is_missing
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.giveaways import Giveaway, screen_cohort
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, Table
from medclust_gui.cohort.target import Cohort, choose_cohort


def baseline_cohort(
    table: Table, choices: TableSettings, baseline: tuple[str, ...] = ()
) -> tuple[Cohort, Target, tuple[Giveaway, ...]]:
    """Naming columns, as `baseline` or among the choices, is the user's word that they were known beforehand."""
    choices = replace(choices, columns=baseline or choices.columns)
    cohort = choose_cohort(table, choices, need_target=True)
    assert cohort.target is not None
    screened, giveaways = screen_cohort(cohort, cohort.target, confirmed=bool(choices.columns))
    if coded := [f"{c.name} = {', '.join(codes)}" for c in screened.factors if (codes := missing_codes(c))]:
        screened = replace(screened, notes=(*screened.notes, f"Taken as missing: {'; '.join(coded)}."))
    return screened, cohort.target, giveaways


def missing_codes(column: Column) -> tuple[str, ...]:
    """The values that stand for "not known" in this column, beyond the words that always do."""
    texts = (column.texts[place] for place in np.flatnonzero(column.missing))
    return tuple(sorted(text for text in texts if not is_missing(text)))
