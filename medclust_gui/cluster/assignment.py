"""How each algorithm shares items among given centres. Arrays here are centres × items.

FCM: Bezdek 1981. RCM: Lingras and West 2004. RFCM: Mitra, Banka and Pedrycz 2006.
"""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.cloud import centre_gaps


@dataclass(frozen=True)
class Rule:
    algorithm: str
    fuzzifier: float = 2.0
    delta: float = 0.2
    w_low: float = 0.9

    @property
    def fuzzy(self) -> bool:
        return self.algorithm in ("fcm", "rfcm")

    @property
    def rough(self) -> bool:
        return self.algorithm in ("rcm", "rfcm")

    def blend(self, sums: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Each cluster's mean, from sums and total weights over its sure members and then over its boundary.

        Where one of the two sets is empty, the other counts in full. Where both are, the mean is zero.
        """
        means = sums / np.where(totals > 0, totals, 1)[:, None]
        if not self.rough:
            return means
        count = len(totals) // 2
        sure_share = np.where(totals[count:] > 0, self.w_low * (totals[:count] > 0), 1.0)[:, None]
        return sure_share * means[:count] + (1 - sure_share) * means[count:]


def smallest(values: np.ndarray, minimum: np.ndarray) -> np.ndarray:
    """Marks one smallest value in each column, the first of equals. Much faster than `argmin` down a short axis."""
    marks = values == minimum[..., None, :]
    if np.count_nonzero(marks) > minimum.size:
        taken = marks[..., 0, :].copy()
        for row in range(1, marks.shape[-2]):
            marks[..., row, :] &= ~taken
            taken |= marks[..., row, :]
    return marks


def marked_row(marks: np.ndarray) -> np.ndarray:
    return (np.arange(len(marks), dtype=np.float32) @ marks.astype(np.float32)).astype(np.int32)


class Assignment:
    """One block of items against the centres."""

    def __init__(self, squared: np.ndarray, centres: np.ndarray, rule: Rule) -> None:
        self.rule, self.centres = rule, centres
        # The floor gives an item on a centre all its membership there, shared if centres coincide.
        floor = np.finfo(squared.dtype).tiny
        self.nearest = squared.min(axis=0)
        if self.nearest.min(initial=floor) < floor:
            np.maximum(squared, floor, out=squared)
            np.maximum(self.nearest, floor, out=self.nearest)
        self.squared = squared
        if rule.fuzzy:
            self.ratios = self.nearest / squared  # at most 1, so no power of it overflows
            self.closeness = self._closeness(self.ratios)
            self.top = 1 / self.closeness.sum(axis=0)  # membership in the nearest cluster

    def _closeness(self, ratios: np.ndarray) -> np.ndarray:
        if self.rule.fuzzifier == 2:
            return ratios
        exponent = 1 / (self.rule.fuzzifier - 1)
        # Subnormal numbers are slow to compute with, and memberships that small change nothing.
        return np.maximum(ratios, (np.finfo(ratios.dtype).tiny ** 0.5) ** min(1, 1 / exponent)) ** exponent

    def first(self) -> np.ndarray:
        return smallest(self.squared, self.nearest)

    def ranking(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Marks of the nearest and of the second nearest centre, and which items are in the boundary of both."""
        first = self.first()
        if len(first) == 1:
            return first, first, np.zeros(len(self.nearest), bool)
        others = np.maximum(self.squared, first * np.finfo(self.squared.dtype).max)
        runner_up = others.min(axis=0)
        second = smallest(others, runner_up)
        if not self.rule.rough:
            boundary = np.zeros(len(runner_up), bool)
        elif self.rule.fuzzy:
            boundary = self.top * (1 - self._closeness(self.nearest / runner_up)) < self.rule.delta
        else:
            gaps = centre_gaps(self.centres)[marked_row(first), marked_row(second)]
            boundary = np.sqrt(runner_up) - np.sqrt(self.nearest) < self.rule.delta * gaps
        return first, second, boundary

    def memberships(self) -> np.ndarray:
        if self.rule.fuzzy:
            return self.closeness * self.top
        if not self.rule.rough:
            return self.first().astype(self.squared.dtype)
        first, second, boundary = self.ranking()
        return (first | second & boundary) / (1 + boundary.astype(self.squared.dtype))

    def pulls(self, weights: np.ndarray) -> np.ndarray:
        """How hard each item pulls each centre. Rough methods give the sure members' rows, then the boundaries'."""
        strength = weights
        if self.rule.fuzzy:
            strength = self.closeness * self.ratios  # with the next line u^m, at the cost of one power per item
            strength *= weights * self.top**self.rule.fuzzifier
        if not self.rule.rough:
            return strength if self.rule.fuzzy else self.first() * strength
        first, second, boundary = self.ranking()
        members = np.stack([first & ~boundary, (first | second) & boundary])
        return (members * strength).reshape(-1, len(weights))

    def costs(self) -> np.ndarray:
        """Each item's share of the objective: Σ u^m d² for FCM. Rough methods have none, and are judged by HCM's."""
        if self.rule.algorithm == "fcm":
            return self.nearest * self.top ** (self.rule.fuzzifier - 1)
        return self.nearest
