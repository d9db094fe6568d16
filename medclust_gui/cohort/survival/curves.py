"""Survival curves as they are stored. Kept apart from the statistics, so that opening a project loads no library."""

from dataclasses import dataclass
from math import nan

import numpy as np

from medclust_gui.cohort.prediction.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    n: int
    n_events: int
    steps: np.ndarray  # time, survival and its 95% bounds x (the start, each time of an event, the end of follow-up)
    at_risk: tuple[int, ...]  # at each tick of the time axis
    censored: tuple[float, ...]  # the times of leaving without the event; none in a large group

    @property
    def median(self) -> Estimate:
        """When survival and its bounds first reach a half. NaN for one that never does."""
        times, *curves = self.steps
        reached = [times[curve <= 0.5 + 1e-12] for curve in curves]
        return Estimate(*(float(each[0]) if len(each) else nan for each in reached))

    def at(self, time: float) -> Estimate:
        """Survival at a time; unknown past the end of follow-up."""
        if time > self.steps[0, -1]:
            return Estimate()
        return Estimate(*self.steps[1:, np.searchsorted(self.steps[0], time, "right") - 1].tolist())


@dataclass(frozen=True, eq=False)
class CurveSet:
    """The curves of groups of patients, and the log-rank test of whether they differ."""

    by: str
    curves: tuple[Curve, ...]
    statistic: float
    p: float


@dataclass(frozen=True, eq=False)
class FollowUpSummary:
    axis: str  # what the times are
    everyone: Curve
    median: float  # of follow-up, by the reverse Kaplan-Meier method
    ticks: tuple[float, ...]
    notes: tuple[str, ...]
