"""Kaplan-Meier curves and the log-rank test, by statsmodels."""

from collections.abc import Sequence
from itertools import pairwise
from math import floor, log10, nan

import numpy as np
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from medclust_gui.cohort.prediction.estimate import Z95
from medclust_gui.cohort.survival.curves import Curve, CurveSet, FollowUpSummary
from medclust_gui.cohort.survival.follow_up import FollowUp
from medclust_gui.cohort.table import Column, Role, spell_number

MOST_CURVES = 8
MOST_MARKED = 400  # patients in a group; in a larger one the marks of censoring would hide the curve
MOST_INTERVALS = 6  # between the ticks of the time axis


def summarise_follow_up(follow_up: FollowUp) -> FollowUpSummary:
    times, events = follow_up.times, follow_up.events
    ticks = _ticks(float(times.max()))
    median = kaplan_meier("", times, ~events, ()).median.value
    return FollowUpSummary(follow_up.axis, kaplan_meier("All", times, events, ticks), median, ticks, follow_up.notes)


def kaplan_meier(name: str, times: np.ndarray, events: np.ndarray, ticks: Sequence[float]) -> Curve:
    """The bounds are Greenwood's on the log-log scale, which keeps them between 0 and 1."""
    steps = np.array([[0.0], [1], [1], [1]])
    if events.any():
        with np.errstate(divide="ignore", invalid="ignore"):
            fitted = SurvfuncRight(times, events.astype(int))
            survival = np.where(fitted.n_events < fitted.n_risk, fitted.surv_prob, 0)
            power = np.exp(Z95 * fitted.surv_prob_se / (survival * -np.log(survival)))
        bounds = np.where(survival > 0, [survival**power, survival ** (1 / power)], nan)
        steps = np.hstack([steps, [fitted.surv_times, survival, *bounds]])
    if times.max() > steps[0, -1]:
        steps = np.column_stack([steps, [times.max(), *steps[1:, -1]]])
    at_risk = tuple(int(np.count_nonzero(times >= tick)) for tick in ticks)
    censored = np.unique(times[~events]).tolist() if len(times) <= MOST_MARKED else ()
    return Curve(name, len(times), int(events.sum()), steps, at_risk, tuple(censored))


def curves_by_group(
    follow_up: FollowUp, by: str, groups: np.ndarray, names: Sequence[str], ticks: Sequence[float]
) -> CurveSet:
    """`groups` holds an index into `names` for each row, or -1. A group without rows has no curve."""
    known = groups >= 0
    times, events, groups = follow_up.times[known], follow_up.events[known], groups[known]
    curves = [
        kaplan_meier(names[code], times[groups == code], events[groups == code], ticks) for code in np.unique(groups)
    ]
    return CurveSet(by, tuple(curves), *_log_rank(times, events, groups))


def curves_by_factor(follow_up: FollowUp, column: Column, ticks: Sequence[float]) -> CurveSet | None:
    """By level, or by thirds of a measurement. None if there would be too many curves to read."""
    if column.role is not Role.MEASURED:
        few = column.n_levels <= MOST_CURVES
        return curves_by_group(follow_up, column.name, column.codes, column.levels, ticks) if few else None
    values = column.values[column.known]
    cuts = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="inverted_cdf"))
    cuts = cuts[cuts < values.max()] if cuts[0] < values.max() else np.unique(values)[-2:-1]
    spelled = [spell_number(cut) for cut in cuts.tolist()]
    names = [f"≤ {spelled[0]}", *(f"> {low} to {high}" for low, high in pairwise(spelled)), f"> {spelled[-1]}"]
    groups = np.where(column.known, np.searchsorted(cuts, column.values), -1)
    return curves_by_group(follow_up, column.name, groups, names, ticks)


def _log_rank(times: np.ndarray, events: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    at_risk = times >= times[events].min(initial=np.inf)  # a group gone before the first event has no say
    if len(np.unique(groups[at_risk])) < 2:
        return nan, nan
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic, p = survdiff(times[at_risk], events[at_risk].astype(int), groups[at_risk])
    except np.linalg.LinAlgError:  # everyone had the event at once
        return nan, nan
    return float(statistic), float(p)


def _ticks(longest: float) -> tuple[float, ...]:
    decade = 10.0 ** floor(log10(longest / MOST_INTERVALS))
    step = next(decade * factor for factor in (1, 2, 5, 10) if longest / (decade * factor) < MOST_INTERVALS + 1)
    return tuple(round(step * count, 12) for count in range(int(longest / step) + 1))
