"""Finds the columns that all but give the target away, as those recorded after the outcome do."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.later_columns import named_like_follow_up, recorded_later, rest_of_form
from medclust_gui.cohort.outcomes import plain_outcomes
from medclust_gui.cohort.prediction.roc import rank_by_risk
from medclust_gui.cohort.table import Column, Role, Table, in_prose
from medclust_gui.cohort.target import Cohort

NEARLY_ALL = 0.75  # of a class's variance explained: about 19 patients in 20 told apart
EXACTLY = 0.95  # about 99 in 100, which no marker manages
MIN_CONDITIONAL = 3  # suspect columns that are often blank, as the questions on a follow-up form are
MIN_EVIDENCE = 20  # chi-squared; a small table can line up with anything
MIN_CLASS_SHARE = 0.05  # of several classes, a smaller one is not what the analysis is about
MAX_SCORE_LEVELS = 12  # a number with so few values is a grade that someone gave, and not a measurement
PURITY = 0.03  # exceptions, as a share of those that chance would bring
MIN_FOLLOW_UP_AUC = 0.6  # for a column that is named like follow-up
MIN_UNNAMED_AUC = 0.75  # for one that only behaves so
MIN_CUT_AUC = 0.75  # well below that of any cut-off that explains nearly all
MIN_DAYS = 30  # different values; a clinical scale has fewer
EARLY = 0.25  # the first quarter of events comes within this share of the others' median follow-up


class Sign(Enum):
    COPIES = auto()  # its codes, or its blanks, are the target under another name
    RESTATES = auto()  # they come close to that, as a diagnostic test's may
    FOLLOW_UP = auto()  # the time observed, which the event itself cuts short
    LATER = auto()  # its name dates it after baseline, as a length of stay's does
    SHORTENED = auto()  # whole numbers that the event seems to cut short, whatever they are called
    SETTLES = auto()  # some of its values occur in one class only
    SEPARATES = auto()  # a measurement that parts the classes, as a true marker may


LEFT_OUT = (Sign.COPIES, Sign.FOLLOW_UP, Sign.LATER)


@dataclass(frozen=True)
class Giveaway:
    column: str
    reason: str
    left_out: bool


def screen_cohort(cohort: Cohort, target: Target, confirmed: bool) -> tuple[Cohort, tuple[Giveaway, ...]]:
    """The cohort without the columns that cannot be taken for baseline data, and every column under suspicion.

    Nothing is left out once the user has `confirmed` the columns. What may be a true marker, or a plain fact (no man
    is pregnant), is left out only from a table that is seen to hold a follow-up form.
    """
    signs = {column.name: sign for column in cohort.factors if (sign := _examine(column, target))}
    outcomes = [] if confirmed else plain_outcomes(Table(cohort.factors))
    for column in cohort.factors:
        if column in outcomes and signs.get(column.name, (None,))[0] not in LEFT_OUT:
            signs[column.name] = Sign.LATER, "it is itself an outcome, or the time to one"
        elif reason := recorded_later(column.name, target.name):
            signs[column.name] = Sign.LATER, reason
        elif column.name not in signs and not confirmed and _cut_short(column, target):
            signs[column.name] = Sign.SHORTENED, "it behaves like a count of days that the event cuts short"
    dropped = {name for name, (sign, _) in signs.items() if sign in LEFT_OUT and not confirmed}
    conditional = [c for c in cohort.factors if c.name in signs and c.n_unknown >= MIN_CLASS_SHARE * len(cohort.rows)]
    if dropped and len(conditional) >= MIN_CONDITIONAL:
        signs |= _tied_to_outcomes(cohort.factors, set(signs))
        form = rest_of_form([column.name for column in cohort.factors], signs)
        signs |= dict.fromkeys(form, (Sign.LATER, "it stands among the columns that were filled in at follow-up"))
        dropped = set(signs)
    kept = tuple(column for column in cohort.factors if column.name not in dropped) or cohort.factors
    giveaways = tuple(Giveaway(c.name, signs[c.name][1], c not in kept) for c in cohort.factors if c.name in signs)
    return replace(cohort, factors=kept), giveaways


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
    if _is_unremarkable(column, target):
        return None
    is_coded = column.role is Role.CATEGORY or column.n_levels <= MAX_SCORE_LEVELS
    k = len(target.classes)
    cells = np.where(column.known, column.codes + 1, 0)  # blanks first, then by level
    counts = count_table(cells, target.codes, shape=(column.n_levels + 1, k))
    blank_or_not = np.array([counts[0], counts[1:].sum(axis=0)])
    coded = counts if is_coded else blank_or_not
    name, explained, rows = in_prose(target.name), _explained(coded), len(cells)
    if (by_blanks := _explained(blank_or_not).max()) >= NEARLY_ALL:
        return Sign.COPIES, f"whether it is blank tells {name} almost exactly ({by_blanks:.0%} of the variance)"
    if explained.max() >= NEARLY_ALL:
        # More values than classes make a rule, and a sign of one class among many makes a diagnosis.
        one_each = np.count_nonzero(coded[1:].sum(axis=1) >= MIN_CLASS_SHARE * rows) <= k
        sign = Sign.COPIES if one_each and coded[:, explained >= EXACTLY].sum() > rows / 2 else Sign.RESTATES
        return sign, f"its values tell {name} almost exactly ({explained.max():.0%} of the variance)"
    if not is_coded:
        if named_like_follow_up(column.name) and _follows_target(column, target, MIN_FOLLOW_UP_AUC):
            return Sign.FOLLOW_UP, "it looks like the length of follow-up, which the outcome itself cuts short"
        below = np.cumsum(counts[1:], axis=0)
        if _explained(np.stack([below, below[-1] - below], axis=1)).max(initial=0) >= NEARLY_ALL:
            return Sign.SEPARATES, f"one cut-off of it tells {name} almost exactly"
    groups = np.vstack([blank_or_not, counts[1:]]) if is_coded else blank_or_not
    if settled := _settled(groups, counts.sum(axis=0) / rows):
        group, code = settled
        value = ("a blank", "any value")[group] if group < 2 else f'the value "{column.levels[group - 2]}"'
        share = f"{groups[group, code]:,} of {groups[group].sum():,} rows"
        return Sign.SETTLES, f"{value} means {name} = {target.classes[code]} in {share}"
    return None


def _is_unremarkable(column: Column, target: Target) -> bool:
    """A quick way out for most measurements: no blank, and no class gathered at one end. Wide tables have thousands."""
    if column.role is not Role.MEASURED or not column.known.all() or named_like_follow_up(column.name):
        return False
    order = np.argsort(column.values)
    if np.count_nonzero(np.diff(column.values[order])) < MAX_SCORE_LEVELS:
        return False
    n, sizes = len(order), np.bincount(target.codes)
    excess = np.bincount(target.codes[order], np.arange(n) - (n - 1) / 2)  # of each class's ranks
    return bool((np.abs(excess) <= (MIN_CUT_AUC - 0.5) * sizes * (n - sizes)).all())


def _explained(counts: np.ndarray) -> np.ndarray:
    """What the groups explain of each class's variance, beyond chance. `counts` is ... x groups x classes."""
    sizes, totals = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2)
    n, n_groups = totals.sum(axis=-1, keepdims=True), np.count_nonzero(sizes, axis=-2)
    within = (counts * (sizes - counts) / np.maximum(sizes, 1)).sum(axis=-2) / np.maximum(n - n_groups, 1)
    overall = totals * (n - totals) / np.maximum(n * (n - 1), 1)
    explained = 1 - within / np.maximum(overall, 1e-12)
    matters = (totals >= MIN_CLASS_SHARE * n) & (overall > 0) & ((n - n_groups) * explained >= MIN_EVIDENCE)
    return np.where(matters, explained, 0)


def _settled(counts: np.ndarray, shares: np.ndarray) -> tuple[int, int] | None:
    """The group and class, if a group holds almost only one class where chance would have brought many others."""
    sizes = counts.sum(axis=1, keepdims=True)
    expected = sizes * (1 - shares)
    evidence = np.where(sizes - counts <= PURITY * expected, expected, 0)
    level, code = np.unravel_index(evidence.argmax(), evidence.shape)
    return (int(level), int(code)) if evidence[level, code] >= MIN_EVIDENCE else None


def _cut_short(column: Column, target: Target) -> bool:
    """Times to an event crowd towards zero, while those of the patients without it run on. Measurements seldom do."""
    if column.role is not Role.MEASURED or len(target.classes) != 2:
        return False
    values, events = column.values[column.known], target.codes[column.known] == 1
    if values.min() < 0 or (values % 1).any() or column.n_levels < MIN_DAYS or events.all() or not events.any():
        return False
    early = np.quantile(values[events], 0.25) < EARLY * np.median(values[~events])
    return bool(early) and _follows_target(column, target, MIN_UNNAMED_AUC)


def _follows_target(column: Column, target: Target, least_auc: float) -> bool:
    """Whether it ranks some class strongly, and beyond doubt."""
    values, classes = column.values[column.known], target.codes[column.known]
    for code in np.unique(classes):
        own = classes == code
        if ranking := rank_by_risk(np.c_[values, values], own.astype(int)):
            by_chance = np.sqrt((len(own) + 1) / (12 * own.sum() * (~own).sum()))
            if abs(ranking.auc - 0.5) >= max(least_auc - 0.5, 3 * by_chance):
                return True
    return False
