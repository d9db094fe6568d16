"""Finds the columns that all but give the target away, as those recorded after the outcome do."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.roc import rank_by_risk
from medclust_gui.cohort.table import Column, Role, some_of
from medclust_gui.cohort.target import Cohort

NEARLY_ALL = 0.75  # of a class's variance explained: about 19 patients in 20 told apart
MIN_EVIDENCE = 20  # chi-squared; a small table can line up with anything
MIN_CLASS_SHARE = 0.05  # of several classes, a smaller one is not what the analysis is about
MAX_SCORE_LEVELS = 12  # a number with so few values is a grade that someone gave, and not a measurement
PURITY = 0.03  # exceptions, as a share of those that chance would bring
MIN_FOLLOW_UP_AUC = 0.7
_FOLLOW_UP = re.compile(
    r"^(time|days|months|futime|stime)$|follow.?up|^surv(ival)?([\W_]|time|days|months|years|$)"
    r"|^(os|pfs|dfs|fu)[\W_]?(time|days|months|years)|(time|days|months)[\W_]?to[\W_]?(death|event)",
    re.IGNORECASE,
)


class Sign(Enum):
    RESTATES = auto()  # its codes, or its blanks, are the target under another name
    FOLLOW_UP = auto()  # the time observed, which the event itself cuts short
    SETTLES = auto()  # some of its values occur in one class only
    SEPARATES = auto()  # a measurement that parts the classes, as a true marker may


@dataclass(frozen=True)
class Giveaway:
    column: str
    reason: str
    left_out: bool


def screen_cohort(cohort: Cohort, target: Target, confirmed: bool) -> tuple[Cohort, tuple[Giveaway, ...]]:
    """The cohort without the columns that cannot be taken for baseline data, and every column under suspicion.

    Nothing is left out once the user has `confirmed` the columns. A value that settles the class may be a plain fact
    (no man is pregnant), so it is left out only from a table that is seen to hold outcomes.
    """
    signs = {column.name: sign for column in cohort.factors if (sign := _examine(column, target))}
    certain = {Sign.RESTATES, Sign.FOLLOW_UP}
    drop = not confirmed and any(sign in certain for sign, _ in signs.values())
    if drop:
        signs |= _tied_to_outcomes(cohort.factors, set(signs))
        drop = len(signs) < len(cohort.factors)
    giveaways = tuple(Giveaway(c.name, signs[c.name][1], drop) for c in cohort.factors if c.name in signs)
    if drop:
        cohort = replace(cohort, factors=tuple(column for column in cohort.factors if column.name not in signs))
    return cohort, giveaways


def giveaway_warnings(giveaways: tuple[Giveaway, ...], target: str) -> tuple[str, ...]:
    warnings = []
    if kept := [each.column for each in giveaways if not each.left_out]:
        warnings.append(
            f"May give {target} away, yet used: {some_of(kept, 12)}. "
            "The scores hold only if this was truly known before the outcome."
        )
    if dropped := [each.column for each in giveaways if each.left_out]:
        warnings.append(
            f"Left out for giving {target} away: {some_of(dropped, 12)}. Other columns may also date from after "
            "the outcome, so the scores are provisional until the columns known at baseline are chosen (--columns)."
        )
    return tuple(warnings)


def _tied_to_outcomes(factors: tuple[Column, ...], outcomes: set[str]) -> dict[str, tuple[Sign, str]]:
    """The columns that give away a yes-or-no outcome in turn, as "discharged alive" does "died in hospital"."""
    found: dict[str, tuple[Sign, str]] = {}
    for outcome in (column for column in factors if column.name in outcomes and column.n_levels <= 3):
        usual, event = np.argsort(-np.bincount(outcome.codes[outcome.known]))[:2]  # a third level is "unknown"
        classes = (outcome.levels[usual], outcome.levels[event])
        target = Target(outcome.name, classes, (outcome.known & (outcome.codes == event)).astype(int))
        for column in factors:
            if column.name not in outcomes and column.name not in found and (sign := _examine(column, target)):
                found[column.name] = sign[0], f"{sign[1]}, and {outcome.name} is itself an outcome"
    return found


def _examine(column: Column, target: Target) -> tuple[Sign, str] | None:
    is_coded = column.role is Role.CATEGORY or column.n_levels <= MAX_SCORE_LEVELS
    k = len(target.classes)
    cells = np.where(column.known, column.codes + 1, 0) * k + target.codes
    counts = np.bincount(cells, minlength=(column.n_levels + 1) * k).reshape(-1, k)  # blanks first, then by level
    coded = counts if is_coded else np.array([counts[0], counts[1:].sum(axis=0)])
    if (explained := _explained(coded)) >= NEARLY_ALL:
        subject = "its values tell" if is_coded else "whether it is blank tells"
        return Sign.RESTATES, f"{subject} {target.name} almost exactly ({explained:.0%} of the variance)"
    if not is_coded:
        if _FOLLOW_UP.search(column.name) and _follows_target(column, target):
            return Sign.FOLLOW_UP, "it looks like the length of follow-up, which the outcome itself cuts short"
        below = np.cumsum(counts[1:], axis=0)
        if _explained(np.stack([below, below[-1] - below], axis=1)) >= NEARLY_ALL:
            return Sign.SEPARATES, f"one cut-off of it tells {target.name} almost exactly"
    if settled := _settled(coded):
        level, code = settled
        value = "a blank" if level == 0 else f'the value "{column.levels[level - 1]}"' if is_coded else "any value"
        share = f"{coded[level, code]:,} of {coded[level].sum():,} rows"
        return Sign.SETTLES, f"{value} means {target.name} = {target.classes[code]} in {share}"
    return None


def _explained(counts: np.ndarray) -> float:
    """The most that groups explain of one class's variance, beyond chance. `counts` is ... x groups x classes."""
    sizes, totals = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2)
    n, n_groups = totals.sum(axis=-1, keepdims=True), np.count_nonzero(sizes, axis=-2)
    within = (counts * (sizes - counts) / np.maximum(sizes, 1)).sum(axis=-2) / np.maximum(n - n_groups, 1)
    overall = totals * (n - totals) / np.maximum(n * (n - 1), 1)
    explained = 1 - within / np.maximum(overall, 1e-12)
    matters = (totals >= MIN_CLASS_SHARE * n) & (overall > 0) & ((n - n_groups) * explained >= MIN_EVIDENCE)
    return float(explained[matters].max(initial=0))


def _settled(counts: np.ndarray) -> tuple[int, int] | None:
    """The group and class, if a group holds almost only one class where chance would have brought many others."""
    sizes = counts.sum(axis=1, keepdims=True)
    expected = sizes * (1 - counts.sum(axis=0) / counts.sum())
    evidence = np.where(sizes - counts <= PURITY * expected, expected, 0)
    level, code = np.unravel_index(evidence.argmax(), evidence.shape)
    return (int(level), int(code)) if evidence[level, code] >= MIN_EVIDENCE else None


def _follows_target(column: Column, target: Target) -> bool:
    """Whether it ranks some class strongly, and beyond doubt."""
    values, classes = column.values[column.known], target.codes[column.known]
    for code in np.unique(classes):
        own = classes == code
        if ranking := rank_by_risk(np.c_[values, values], own.astype(int)):
            by_chance = np.sqrt((len(own) + 1) / (12 * own.sum() * (~own).sum()))
            if abs(ranking.auc - 0.5) >= max(MIN_FOLLOW_UP_AUC - 0.5, 3 * by_chance):
                return True
    return False
