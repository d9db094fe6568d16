"""Crude and adjusted ratios of each factor, of odds or of hazards."""

from collections.abc import Sequence
from dataclasses import replace
from math import erfc, isnan, sqrt
from typing import Protocol

import numpy as np

from medclust_gui.cohort.prediction.estimate import Z95, Estimate
from medclust_gui.cohort.risk.findings import Ratio, RatioTable
from medclust_gui.cohort.risk.terms import Terms
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted, some_of

EVENTS_PER_TERM = 10  # Peduzzi et al. (1996)
FEWEST_EVENTS_PER_TERM = 2  # below this an adjusted ratio would be noise
MIN_COMPLETE_SHARE = 0.5

Tested = tuple[Estimate, float]  # a ratio and its p


class Regression(Protocol):
    """A model of one outcome. Rows are indices into the factors' columns."""

    noun: str  # such as "odds ratios"

    def crude(self, terms: Terms) -> list[Tested]: ...

    def fit(self, model: Sequence[Terms], rows: np.ndarray) -> list[Tested]: ...

    def limiting(self, rows: np.ndarray) -> tuple[int, str]:
        """How many patients limit the size of a model, and what they are called."""


def wald_ratio(coefficient: float, error: float) -> Tested:
    logs = np.clip(coefficient + Z95 * error * np.array([0, -1, 1]), -700, 700)  # so that exp cannot overflow
    return Estimate(*np.exp(logs).tolist()), erfc(abs(coefficient) / error / sqrt(2))


def ratio_table(
    regression: Regression, event: str, factors: Sequence[Terms], adjust: Sequence[Terms], progress: Progress
) -> RatioTable:
    """With no columns to `adjust` for, the factors are adjusted for each other."""
    listed = [*factors, *(terms for terms in adjust if terms not in factors)]
    n_patients = len(listed[0].column.cells) if listed else 0
    joint = list(adjust) or _mostly_complete(listed)
    ratios = {}
    for place, terms in enumerate(listed):
        progress(place / len(listed), f"Estimating {regression.noun}")
        ratios[terms] = _crude(regression, terms)

    models = [(joint, joint), *(([terms, *joint], [terms]) for terms in listed if adjust and terms not in joint)]
    unstable, unfitted, lost = [], [], []
    for model, reported in models if joint else ():
        rows, n_terms = _complete(model), sum(len(terms.levels) for terms in model)
        limiting, names = regression.limiting(rows)[0], [terms.column.name for terms in reported]
        if limiting < FEWEST_EVENTS_PER_TERM * n_terms:
            unfitted += names
            continue
        if limiting < EVENTS_PER_TERM * n_terms:
            unstable += names
        fitted = iter(regression.fit(model, rows))
        for terms in reported:
            own = zip(ratios[terms], fitted, strict=False)
            ratios[terms] = [
                replace(ratio, adjusted=found, adjusted_p=p, adjusted_n=len(rows)) for ratio, (found, p) in own
            ]
            if any(isnan(ratio.adjusted_p) for ratio in ratios[terms]):
                lost.append(terms.column.name)

    basis, warnings = "No adjusted model was fitted.", []
    if joint:
        rows, names = _complete(joint), [terms.column.name for terms in joint]
        supply = f"{counted(*regression.limiting(rows))} for {counted(sum(len(t.levels) for t in joint), 'term')}"
        if names[0] not in unfitted:
            some = f"the {len(rows):,} of {n_patients:,} patients with every value"
            whom = some if len(rows) < n_patients else f"all {n_patients:,} patients"
            basis = f"Adjusted for {', '.join(names) if adjust else 'each other'}, on {whom}: {supply}."
            if len(models) > 1:
                basis += " Further factors were added to that model one at a time."
        warnings = _too_few(regression.noun, supply, names[0], unfitted, unstable)
    if lost:
        basis += f" Not estimable, for a value in one group only or fixed by other factors: {some_of(lost, 4)}."
    if not adjust and (gappy := [terms.column.name for terms in listed if terms not in joint]):
        basis += f" Too often missing to adjust for: {some_of(gappy)}."
    return RatioTable(event, tuple(ratio for terms in listed for ratio in ratios[terms]), tuple(warnings), basis)


def _crude(regression: Regression, terms: Terms) -> list[Ratio]:
    found = zip(terms.contrasts, terms.levels, regression.crude(terms), strict=True)
    n = int(terms.column.known.sum())
    return [
        Ratio(terms.column.name, contrast, n, *tested, level=level, reference=terms.reference)
        for contrast, level, tested in found
    ]


def _too_few(noun: str, supply: str, first: str, unfitted: list[str], unstable: list[str]) -> list[str]:
    """`first` stands for the joint model, whose shortage every larger model shares."""
    if first in unfitted:
        return [f"Too few events for adjusted {noun}: {supply}. Adjust for fewer factors."]
    warnings = []
    if first in unstable:
        warnings.append(
            f"Too few events: {supply}, where {EVENTS_PER_TERM} per term are advised. "
            f"The adjusted {noun} are unstable; adjust for fewer factors."
        )
    elif unstable:
        warnings.append(f"Under {EVENTS_PER_TERM} events per term, so unstable when adjusted: {some_of(unstable)}.")
    if unfitted:
        warnings.append(f"Too few events to adjust: {some_of(unfitted)}.")
    return warnings


def _complete(model: Sequence[Terms]) -> np.ndarray:
    return np.flatnonzero(np.logical_and.reduce([terms.column.known for terms in model]))


def _mostly_complete(listed: list[Terms]) -> list[Terms]:
    """The factors, taken from the best recorded on, that leave at least half of the rows complete."""
    complete: np.ndarray | bool = True
    taken = set()
    for terms in sorted(listed, key=lambda terms: -terms.column.known.sum()):
        if (complete & terms.column.known).mean() >= MIN_COMPLETE_SHARE:
            complete = complete & terms.column.known
            taken.add(terms)
    return [terms for terms in listed if terms in taken]
