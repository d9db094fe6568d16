"""Hazard ratios by Cox regression on coxdev's partial likelihood, and survival curves by each factor."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import erfc, sqrt

import numpy as np
from coxdev import CoxDeviance
from scipy.optimize import minimize
from scipy.stats import rankdata

from medclust_gui.cohort.prediction.logistic import standardised
from medclust_gui.cohort.risk.findings import Survival
from medclust_gui.cohort.risk.ratios import Tested, ratio_table, wald_ratio
from medclust_gui.cohort.risk.terms import Terms
from medclust_gui.cohort.survival.follow_up import FollowUp
from medclust_gui.cohort.survival.kaplan_meier import curves_by_factor, summarise_follow_up
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import some_of

MAX_STEPS = 60
NOT_PROPORTIONAL = 0.01  # stricter than usual, since every term is tested
_RUNNING_AWAY = 0.01  # a coefficient that one more step would move this much has no finite estimate


@dataclass(eq=False)
class Hazards:
    follow_up: FollowUp  # with a time for every row
    ties: str
    progress: Progress
    noun: str = "hazard ratios"
    drift: dict[str, float] = field(default_factory=dict)  # by factor: the least p for a ratio that changes with time

    def crude(self, terms: Terms) -> list[Tested]:
        tested, drift = self._cox(terms.values(rows := np.flatnonzero(terms.column.known)), rows, test_drift=True)
        self.drift[terms.column.name] = drift
        return tested

    def fit(self, model: Sequence[Terms], rows: np.ndarray) -> list[Tested]:
        return self._cox(np.vstack([terms.values(rows) for terms in model]), rows)[0]

    def limiting(self, rows: np.ndarray) -> tuple[int, str]:
        return int(self.follow_up.events[rows].sum()), "event"

    def _cox(self, terms: np.ndarray, rows: np.ndarray, test_drift: bool = False) -> tuple[list[Tested], float]:
        times, events = self.follow_up.times[rows], self.follow_up.events[rows]
        found, drift = np.full((2, len(terms)), np.nan), 1.0
        if events.any():
            at_risk = times >= times[events].min()  # the others meet no event, and so say nothing
            design, spreads, usable, aliased = standardised(terms[:, at_risk])
            if usable.any():
                model = CoxDeviance(times[at_risk], events[at_risk], tie_breaking=self.ties)
                coefficients, covariance, step = self._fitted(model, design.T)
                finite = np.abs(step) * np.ptp(design, axis=1) <= _RUNNING_AWAY
                found[:, usable] = np.where(
                    finite, [coefficients + step, np.sqrt(np.abs(covariance.diagonal()))], np.nan
                )
                found[:, aliased] = np.nan
                found /= spreads
                if test_drift and finite.all():
                    drift = _drift(design, times[at_risk], events[at_risk], coefficients, covariance)
        return list(map(wald_ratio, *found)), drift

    def _fitted(self, model: CoxDeviance, design: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coefficients, their covariance, and the Newton step that remains. `design` is rows x terms.

        A trust region, since plain Newton steps overshoot on a skewed laboratory value.
        """

        def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            self.progress(0)
            found = model(design @ coefficients)
            return found.deviance / 2, found.gradient @ design / 2

        def information(coefficients: np.ndarray) -> np.ndarray:
            return design.T @ (model.information(design @ coefficients) @ design)

        start, limits = np.zeros(design.shape[1]), {"gtol": 1e-9 * len(design), "maxiter": MAX_STEPS}
        with np.errstate(all="ignore"):
            try:
                fitted = minimize(loss, start, method="trust-exact", jac=True, hess=information, options=limits)
                covariance = np.linalg.inv(fitted.hess)
            except (np.linalg.LinAlgError, ValueError):  # the factors order the events without a fault
                return start + np.nan, np.diag(start + np.nan), start + np.nan
            return fitted.x, covariance, -covariance @ fitted.jac


def _drift(
    design: np.ndarray, times: np.ndarray, events: np.ndarray, coefficients: np.ndarray, covariance: np.ndarray
) -> float:
    """The least p of a trend in the terms' scaled Schoenfeld residuals over the rank of time.

    Grambsch and Therneau (1994), with the variance taken as constant over time.
    """
    order = np.argsort(-times, kind="stable")
    design, times, events = design[:, order], times[order], events[order]
    logs = coefficients @ design
    weights = np.exp(logs - logs.max())
    last_at_risk = np.searchsorted(-times, -times[events], "right") - 1
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = np.cumsum(design * weights, axis=1)[:, last_at_risk] / np.cumsum(weights)[last_at_risk]
        ranks = rankdata(times[events]) - (events.sum() + 1) / 2
        trends = covariance @ (design[:, events] - expected) @ ranks
        z = np.abs(trends) * np.sqrt(events.sum() / (covariance.diagonal() * (ranks @ ranks)))
    return erfc(np.nan_to_num(z).max() / sqrt(2))


def analyse_survival(
    follow_up: FollowUp, factors: Sequence[Terms], adjust: Sequence[Terms], ties: str, progress: Progress
) -> Survival:
    """`factors` and `adjust` hold the same rows as `follow_up`, each with a time."""
    cox = Hazards(follow_up, ties, progress.quiet)
    hazards = ratio_table(cox, follow_up.event, factors, adjust, progress.part(0, 0.9))
    if drifting := [name for name, p in cox.drift.items() if p < NOT_PROPORTIONAL]:
        warning = (
            f"Hazards are not proportional for {some_of(drifting, 8)} (Schoenfeld residuals, p < {NOT_PROPORTIONAL}): "
            "each such ratio is an average over time."
        )
        hazards = replace(hazards, warnings=(*hazards.warnings, warning))
    overall = summarise_follow_up(follow_up)
    curves = []
    for place, terms in enumerate(factors):
        progress(0.9 + 0.1 * place / len(factors), "Estimating survival")
        if found := curves_by_factor(follow_up, terms.column, overall.ticks):
            curves.append(found)
    return Survival(overall, tuple(curves), hazards)
