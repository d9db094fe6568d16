"""The rows and columns that a prediction may use."""

from dataclasses import replace

from medclust_gui.cohort.prediction.giveaways import Giveaway, screen_cohort
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Table
from medclust_gui.cohort.target import Cohort, Target, choose_cohort


def baseline_cohort(
    table: Table, choices: TableSettings, baseline: tuple[str, ...] = ()
) -> tuple[Cohort, Target, tuple[Giveaway, ...]]:
    """Naming columns, as `baseline` or among the choices, is the user's word that they were known beforehand."""
    choices = replace(choices, columns=baseline or choices.columns)
    cohort = choose_cohort(table, choices, need_target=True)
    assert cohort.target is not None
    screened, giveaways = screen_cohort(cohort, cohort.target, confirmed=bool(choices.columns))
    return screened, cohort.target, giveaways
