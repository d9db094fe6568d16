"""A fitted tree applied to the rows of another table."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.choices import configured, rows_meeting
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Table
from medclust_gui.cohort.tree.rules import NamedTree


@dataclass(frozen=True, eq=False)
class Scoring:
    model: NamedTree
    rows: np.ndarray  # of the table
    reached: np.ndarray  # the node at which each of them ends

    @property
    def n_stopped(self) -> int:
        """The rows that reach no leaf."""
        return int((~self.model.tree.is_leaf[self.reached]).sum())


def score_rows(model: NamedTree, table: Table, choices: TableSettings) -> Scoring:
    """Of the choices, the missing codes and the row filter apply."""
    table = configured(table, TableSettings(missing=choices.missing, real=choices.real))
    kept = np.ones(table.n_rows, bool)
    for condition in choices.where:
        kept &= rows_meeting(condition, table)
    return Scoring(model, np.flatnonzero(kept), model.apply(table)[kept])
