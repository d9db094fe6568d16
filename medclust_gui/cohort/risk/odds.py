"""Odds ratios, by logistic regression or from a table of counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, nan, sqrt

import numpy as np

from medclust_gui.cohort.prediction.estimate import Estimate
from medclust_gui.cohort.prediction.logistic import fit_logistic
from medclust_gui.cohort.risk.comparison import level_counts
from medclust_gui.cohort.risk.ratios import Tested, wald_ratio
from medclust_gui.cohort.risk.terms import Terms
from medclust_gui.jobs.progress import Progress


@dataclass(eq=False)
class Odds:
    events: np.ndarray  # per row: whether it is of the class whose odds are wanted
    progress: Progress
    noun: str = "odds ratios"

    def crude(self, terms: Terms) -> list[Tested]:
        column = terms.column
        counts = level_counts(column, self.events, 2).astype(float)
        if terms.members is None:
            counts = counts[counts.any(axis=1)]
            values = np.unique(column.values[column.known])[None] / terms.unit
            return list(map(wald_ratio, *fit_logistic(values, counts[:, 1], counts.sum(axis=1), self.progress)))
        d, c = counts[~terms.members.any(axis=0)][0]
        return [odds_ratio(a, b, c, d) for b, a in terms.members @ counts]

    def fit(self, model: Sequence[Terms], rows: np.ndarray) -> list[Tested]:
        design, events = np.vstack([terms.values(rows) for terms in model]), self.events[rows].astype(float)
        return list(map(wald_ratio, *fit_logistic(design, events, np.ones(len(rows)), self.progress)))

    def limiting(self, rows: np.ndarray) -> tuple[int, str]:
        n_events = int(self.events[rows].sum())
        return min((n_events, "event"), (len(rows) - n_events, "non-event"))


def odds_ratio(a: float, b: float, c: float, d: float) -> Tested:
    """Of the table [[a, b], [c, d]], with Woolf's interval and its p. If a cell is empty, each gets a half."""
    if not ((a + b) * (c + d) * (a + c) * (b + d)):
        return Estimate(), nan
    if 0 in (a, b, c, d):
        a, b, c, d = a + 0.5, b + 0.5, c + 0.5, d + 0.5
    return wald_ratio(log(a * d / (b * c)), sqrt(1 / a + 1 / b + 1 / c + 1 / d))
