"""Logistic regression by maximum likelihood, with the standard errors that odds ratios need."""

import numpy as np

from medclust_gui.jobs.progress import Progress

MAX_STEPS = 50
_SETTLED = 1e-9  # the likelihood that one more step would gain
_RUNNING_AWAY = 0.01  # a coefficient that still moves this much, at no gain, has no finite estimate
_COLLINEAR = 1e-9
_PERFECT = 1e-6  # a log-likelihood this near 0 holds whatever the other coefficients are


def fit_logistic(
    terms: np.ndarray, events: np.ndarray, totals: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficient and standard error of each term. `terms` is terms x groups of `totals` rows each.

    NaN for a term that the others determine, or that parts events from the rest completely.
    """
    scaled, spreads, usable, aliased = standardised(terms)
    design = np.vstack([scaled, np.ones(terms.shape[1])])
    beta, logits = np.zeros(len(design)), np.zeros(terms.shape[1])
    fit = _likelihood(logits, events, totals)
    for _ in range(MAX_STEPS):
        progress(0)
        risk = (1 + np.tanh(logits / 2)) / 2
        weighted = design * np.sqrt(totals * risk * (1 - risk))
        covariance = np.linalg.inv(weighted @ weighted.T + 1e-12 * np.eye(len(design)))
        slope = design @ (events - totals * risk)
        step = covariance @ slope
        if step @ slope < _SETTLED:
            break
        for size in 0.5 ** np.arange(20):
            logits = (beta + size * step) @ design
            if (new_fit := _likelihood(logits, events, totals)) >= fit - _SETTLED:
                break
        beta, fit = beta + size * step, new_fit
    found = np.full((2, len(terms)), np.nan)
    found[:, usable] = (beta + step)[:-1], np.sqrt(np.abs(covariance.diagonal()[:-1]))
    moves = np.abs(step[:-1]) * np.ptp(design[:-1], axis=1)
    found[:, np.flatnonzero(usable)[moves > _RUNNING_AWAY]] = np.nan
    found[:, aliased | (fit > -_PERFECT)] = np.nan
    return found[0] / spreads, found[1] / spreads


def standardised(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The usable terms with mean 0 and SD 1; then for every term its SD, and whether it is usable and aliased."""
    centred = terms - terms.mean(axis=1, keepdims=True)
    spreads = np.where(np.ptp(terms, axis=1) > 0, centred.std(axis=1), np.inf)
    centred /= spreads[:, None]
    usable, aliased = _independent(centred @ centred.T / terms.shape[1])
    return centred[usable], spreads, usable, aliased


def _likelihood(logits: np.ndarray, events: np.ndarray, totals: np.ndarray) -> float:
    return events @ logits - totals @ np.logaddexp(0, logits)


def _independent(correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms that earlier ones do not determine, and all that have a part in determining another."""
    residual, usable = correlation.copy(), np.zeros(len(correlation), bool)
    for term in range(len(correlation)):
        if residual[term, term] > _COLLINEAR:
            usable[term] = True
            residual[term:, term:] -= np.outer(residual[term:, term], residual[term, term:] / residual[term, term])
    aliased = ~usable
    recipes = np.linalg.solve(correlation[np.ix_(usable, usable)], correlation[np.ix_(usable, ~usable)])
    aliased[usable] = (np.abs(recipes) > 1e-5).any(axis=1)
    return usable, aliased
