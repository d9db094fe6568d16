"""Crude odds ratios, and those adjusted for all other factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import erfc, floor, isnan, log, log10, nan, sqrt

import numpy as np

from medclust_gui.cohort.classes import NON_EVENTS
from medclust_gui.cohort.prediction.scores import Z95, Estimate
from medclust_gui.cohort.risk.comparison import level_counts
from medclust_gui.cohort.risk.findings import OddsRatio, OddsTable
from medclust_gui.cohort.risk.logistic import fit_logistic
from medclust_gui.cohort.table import Column, Role, level_key
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted, some_of

EVENTS_PER_TERM = 10  # Peduzzi et al. (1996)
FEWEST_EVENTS_PER_TERM = 2  # below this an adjusted ratio would be noise
MIN_COMPLETE_SHARE = 0.5
MAX_LEVELS = 12  # per factor; the rarer ones are joined


@dataclass(frozen=True, eq=False)
class _Terms:
    """How one factor enters a model."""

    column: Column
    contrasts: list[str]
    members: np.ndarray  # for a category: terms x levels. The reference level is in none
    unit: float = 1.0

    def values(self, rows: np.ndarray) -> np.ndarray:
        if self.column.role is Role.MEASURED:
            return self.column.values[rows][None] / self.unit
        return self.members[:, self.column.codes[rows]].astype(float)


def odds_ratios(
    factors: Sequence[Column], events: np.ndarray, event: str, references: Mapping[str, int], progress: Progress
) -> OddsTable:
    """`events` marks the rows of the class `event`. `references` gives some factors' reference levels."""
    coded = [_terms(column, references.get(column.name)) for column in factors if column.varies()]
    ratios = {terms: _crude(terms, events, progress) for terms in coded}
    joint, rows = _mostly_complete(coded, len(events))
    n_terms, n_events = sum(len(terms.contrasts) for terms in joint), int(events[rows].sum())
    limiting = min(n_events, len(rows) - n_events)
    supply = f"{counted(limiting, 'event' if limiting == n_events else 'non-event')} for {counted(n_terms, 'term')}"
    warnings = []
    if not joint or limiting < FEWEST_EVENTS_PER_TERM * n_terms:
        basis = "No adjusted model was fitted."
        warnings.append(f"Too few events for adjusted odds ratios: {supply}. Choose fewer factors.")
    else:
        design = np.vstack([terms.values(rows) for terms in joint])
        fitted = map(_ratio, *fit_logistic(design, events[rows].astype(float), np.ones(len(rows)), progress))
        for terms in joint:
            own = zip(ratios[terms], fitted, strict=False)
            ratios[terms] = [replace(ratio, adjusted=adjusted, adjusted_p=p) for ratio, (adjusted, p) in own]
        basis = f"Adjusted for each other, on the {len(rows):,} of {len(events):,} patients with every value: {supply}."
        if limiting < EVENTS_PER_TERM * n_terms:
            warnings.append(
                f"Too few events: {supply}, where {EVENTS_PER_TERM} per term are advised. "
                "The adjusted odds ratios are unstable; choose fewer factors."
            )
        if lost := [terms.column.name for terms in joint if any(isnan(each.adjusted_p) for each in ratios[terms])]:
            basis += f" Not estimable, for a value in one group only or fixed by other factors: {some_of(lost, 4)}."
    if gappy := [terms.column.name for terms in coded if terms not in joint]:
        basis += f" Too often missing to adjust for: {some_of(gappy)}."
    return OddsTable(event, tuple(ratio for terms in coded for ratio in ratios[terms]), tuple(warnings), basis)


def odds_ratio(a: float, b: float, c: float, d: float) -> tuple[Estimate, float]:
    """Of the table [[a, b], [c, d]], with Woolf's interval and its p. If a cell is empty, each gets a half."""
    if not ((a + b) * (c + d) * (a + c) * (b + d)):
        return Estimate(), nan
    if 0 in (a, b, c, d):
        a, b, c, d = a + 0.5, b + 0.5, c + 0.5, d + 0.5
    return _ratio(log(a * d / (b * c)), sqrt(1 / a + 1 / b + 1 / c + 1 / d))


def _ratio(coefficient: float, error: float) -> tuple[Estimate, float]:
    logs = np.clip(coefficient + Z95 * error * np.array([0, -1, 1]), -700, 700)
    return Estimate(*np.exp(logs).tolist()), erfc(abs(coefficient) / error / sqrt(2))


def _terms(column: Column, reference: int | None) -> _Terms:
    if column.role is Role.MEASURED:
        # A power of ten near the SD is a step that patients really differ by. Whole numbers step by 1 at least.
        values = column.values[column.known]
        unit = 10.0 ** floor(log10(values.std()) + 0.3)
        unit = max(unit, 1) if (values % 1 == 0).all() else unit
        return _Terms(column, [f"per {unit:,.12g}"], np.empty(0), unit)
    sizes = np.bincount(column.codes[column.known], minlength=column.n_levels)
    commonest = np.argsort(-sizes, kind="stable").tolist()
    if reference is None:
        usual = [level for level in commonest if sizes[level] and level_key(column.levels[level]) in NON_EVENTS]
        reference = usual[0] if usual else 0 if column.n_levels == 2 else commonest[0]
    commonest.remove(reference)
    named = sorted(commonest[:MAX_LEVELS])
    names, members = [column.levels[level] for level in named], [[level] for level in named]
    if rare := commonest[MAX_LEVELS:]:
        names.append(counted(len(rare), "rarer level"))
        members.append(rare)
    contrasts = [f"{name} vs {column.levels[reference]}" for name in names]
    return _Terms(column, contrasts, np.array([np.isin(np.arange(column.n_levels), each) for each in members]))


def _crude(terms: _Terms, events: np.ndarray, progress: Progress) -> list[OddsRatio]:
    column = terms.column
    counts = level_counts(column, events, 2).astype(float)
    if column.role is Role.MEASURED:
        counts = counts[counts.any(axis=1)]
        values = np.unique(column.values[column.known])[None] / terms.unit
        found = list(map(_ratio, *fit_logistic(values, counts[:, 1], counts.sum(axis=1), progress)))
    else:
        d, c = counts[~terms.members.any(axis=0)][0]
        found = [odds_ratio(a, b, c, d) for b, a in terms.members @ counts]
    n = int(counts.sum())
    return [OddsRatio(column.name, name, n, *each) for name, each in zip(terms.contrasts, found, strict=True)]


def _mostly_complete(coded: list[_Terms], n_rows: int) -> tuple[list[_Terms], np.ndarray]:
    """The factors, taken from the best recorded on, that leave at least half of the rows complete; and those rows."""
    complete, taken = np.ones(n_rows, bool), set()
    for terms in sorted(coded, key=lambda terms: -terms.column.known.sum()):
        if (complete & terms.column.known).mean() >= MIN_COMPLETE_SHARE:
            complete &= terms.column.known
            taken.add(terms)
    return [terms for terms in coded if terms in taken], np.flatnonzero(complete)
