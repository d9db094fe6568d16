"""A value with its 95% interval."""

from dataclasses import dataclass
from math import isnan, nan, sqrt

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. NaN where there is none."""

    value: float = nan
    low: float = nan
    high: float = nan

    def spelled(self, form: str) -> str:
        if isnan(self.value):
            return "n/a"
        return f"{self.value:{form}}" + ("" if isnan(self.low) else f" ({self.low:{form}} to {self.high:{form}})")


def wilson_interval(share: float, n: float) -> Estimate:
    if not n:
        return Estimate()
    pull = Z95**2 / n
    middle, reach = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Estimate(
        float(share), max(float(middle - reach) / (1 + pull), 0), min(float(middle + reach) / (1 + pull), 1)
    )


def proportion(count: float, n: float) -> Estimate:
    """`count` of `n`, with Wilson's interval."""
    return wilson_interval(count / n, n) if n else Estimate()
