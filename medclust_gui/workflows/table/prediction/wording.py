"""Classes, p-values and ratios as a paper prints them."""

import re
from collections.abc import Sequence
from math import isnan

from medclust_gui.cohort.prediction.estimate import Estimate
from medclust_gui.cohort.table import in_prose
from medclust_gui.jobs.wording import NOT_DEFINED, number_text

LONGEST_CLASS = 24  # characters; a longer name says what it is without its column
_CODE = re.compile(r".{0,3}|true|false|(over|under|at most|at least)?[\W\d]+", re.IGNORECASE)


def are_codes(classes: Sequence[str]) -> bool:
    """Whether classes such as 0 and 1, "No" and "Yes" or "over 2" say nothing without their column's name."""
    return all(_CODE.fullmatch(name) for name in classes)


def class_name(target: str, name: str) -> str:
    return name if len(name) > LONGEST_CLASS else f"{in_prose(target)} = {name}"


def spell_p(p: float) -> str:
    return "<0.001" if p < 0.001 else number_text(p, ".3f")


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {spell_p(p)}"


def spell_ratio(ratio: Estimate) -> str:
    """A third decimal where two would hide which side of 1 a bound lies on, and never a power of ten."""
    if isnan(ratio.value):
        return NOT_DEFINED
    numbers = (ratio.value, ratio.low, ratio.high)
    near_one = min(abs(ratio.low - 1), abs(ratio.high - 1)) < 0.005
    decimals = 3 if near_one or ratio.high - ratio.low < 0.05 or ratio.value < 0.1 else 2
    value, low, high = (_ratio_text(number, decimals) for number in numbers)
    return f"{value} ({low}–{high})"


def _ratio_text(number: float, decimals: int) -> str:
    if number < 10**-decimals:
        return f"<{10**-decimals}"
    return ">999" if number > 999 else f"{number:.{decimals if number < 10 else 1 if number < 100 else 0}f}"


def spell_share(share: Estimate, decimals: int = 0) -> str:
    if isnan(share.value):
        return NOT_DEFINED
    if share.high - share.low < 0.02:  # or the bounds could round to the value
        decimals = 1
    value, low, high = (f"{100 * each:.{decimals}f}" for each in (share.value, share.low, share.high))
    return f"{value}%" if isnan(share.low) else f"{value}% ({low}–{high})"
