"""Survival curves in words and tables."""

from collections.abc import Sequence
from dataclasses import astuple
from math import isnan

from medclust_gui.cohort.survival.curves import CurveSet, FollowUpSummary
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.wording import counted
from medclust_gui.workflows.table.prediction.wording import spell_share


def spell_time(time: float) -> str:
    return "not reached" if isnan(time) else f"{time:,.0f}" if time >= 1000 else f"{time:.3g}"


def landmark(follow_up: FollowUpSummary) -> float:
    """The last round time at which a tenth of the patients were still followed."""
    ticks = zip(follow_up.ticks[1:], follow_up.everyone.at_risk[1:], strict=True)
    return max((tick for tick, n in ticks if n >= follow_up.everyone.n / 10), default=follow_up.ticks[1])


def follow_up_in_words(follow_up: FollowUpSummary) -> str:
    curve, time = follow_up.everyone, landmark(follow_up)
    median = "" if isnan(follow_up.median) else f", over a median follow-up of {spell_time(follow_up.median)}"
    return (
        f"{counted(curve.n_events, 'event')} in {counted(curve.n, 'patient')}{median} ({follow_up.axis}). "
        f"Without the event at {time:,g}: {spell_share(curve.at(time))}."
    )


def follow_up_summary(follow_up: FollowUpSummary) -> dict[str, object]:
    curve = follow_up.everyone
    return {
        "time": follow_up.axis,
        "n": curve.n,
        "events": curve.n_events,
        "median_follow_up": follow_up.median,
        "median_survival": curve.median.value,
    }


def survival_sheets(prefix: str, follow_up: FollowUpSummary, sets: Sequence[CurveSet]) -> list[Sheet]:
    curves = [("", follow_up.everyone), *((each.by, curve) for each in sets for curve in each.curves)]
    steps = [(by, curve.name, *step) for by, curve in curves for step in curve.steps.T.tolist()]
    tests = [
        (each.by, curve.name, curve.n, curve.n_events, *astuple(curve.median), each.statistic, each.p)
        for each in sets
        for curve in each.curves
    ]
    header = ["factor", "group", "n", "events", "median", "median_low", "median_high", "chi_squared", "p"]
    return [
        Sheet.from_rows(f"{prefix}survival", ["factor", "group", "time", "survival", "low", "high"], steps),
        Sheet.from_rows(f"{prefix}log-rank", header, tests),
    ]
