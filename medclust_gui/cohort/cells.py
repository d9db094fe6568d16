"""What a cell's text means: a number, a date, a word, or nothing."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

MISSING_WORDS = frozenset(
    {"", "?", "??", ".", "..", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "n.a", "nan", "null", "<na>", "missing"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "\\n"}
)

_MONTH = r"[^\W\d_][^\W\d_]\S{1,8}"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|[+-]\d\d:?\d\d))?"
_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.] ?\d{1,2}[-/.] ?(\d{4}|\d\d)|(19|20)\d\d-[01]\d"
    rf"|\d{{1,2}}\.?[- ]?{_MONTH}[- ]?(\d{{4}}|\d\d)|{_MONTH} \d{{1,2}},? \d{{4}}"
)
DATE = re.compile(rf"({_DAY})([t ,]+{_TIME})?|{_TIME}", re.IGNORECASE)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_WORDS


@cache
def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), "[" + ("," if decimal == "." else ".") + " '’\u00a0\u202f]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:{point}\d*)?|{point}\d+"
    # A bound such as "89+" or "<0.01" counts as the bound itself.
    return re.compile(rf"[<>≤≥]?=? ?([-+−]?)[$€£]? ?({digits})(e[-+]?\d+)?\s?[+%$€£]?", re.IGNORECASE)


def parse_number(text: str, decimal: str = ".") -> float:
    """The number that a person reads in this text, or NaN. `decimal` is the decimal mark."""
    match = _number_pattern(decimal).fullmatch(text)
    if match is None:
        return np.nan
    sign, digits, exponent = match.groups("")
    number = float(re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".") + exponent)
    return np.nan if number > 1e100 else -number if sign in ("-", "−") else number


def parse_numbers(texts: Sequence[str], decimal: str = ".") -> np.ndarray:
    return np.array([parse_number(text, decimal) for text in texts], float)
