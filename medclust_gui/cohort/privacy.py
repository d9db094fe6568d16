"""Decides which values might name a person, in any language.

No list holds every name, and three surgeons look just like three diagnoses under any heading. So a value is hidden
unless each of its words is in the vocabulary, and its numbers are short.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import compress

import numpy as np

from medclust_gui.cohort.cells import DATE, FORMULA_ERROR, is_missing
from medclust_gui.cohort.measures import measure_of
from medclust_gui.cohort.missing_codes import SENTINELS
from medclust_gui.cohort.numeric_roles import CASE_NUMBER, LONG_NUMBER, MIN_ROUND, ZERO_LED
from medclust_gui.cohort.table import Column, Role, level_key, spell_number
from medclust_gui.cohort.vocabulary import FILLERS, is_also_a_name, is_clinical

MOSTLY_UNKNOWN = 4  # values for each clinical one
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_BADGE = re.compile(r"[a-z#][-/]?\d{4}")  # as in K4471
_TNM = re.compile(r"\b[cpy]{0,2}(?:[tnm](?:\d[a-d]?|x|is) ?)+\b")
# Answers that are also names, but that no two colleagues are likely to bear together.
_TOGETHER = """
no/si no/sí no/sì sim/não sim/nao tak/nie ano/ne da/ne ja/nee ja/nej ja/nei low/high good/poor minor/major small/large
north/south east/west север/юг 남/여 유/무 左/右 有/无 有/無 a/b/ab a+/b+
"""
_PAIRS = [{*pair.split("/")} for pair in _TOGETHER.split()]


class _Verdict(Enum):
    CLINICAL = auto()
    NEUTRAL = auto()  # harmless, but it says nothing of its neighbours: a letter, a number, "other"
    EITHER = auto()  # such as Ward, West or AF
    UNKNOWN = auto()


def words_of(text: str) -> list[str]:
    return _WORD.findall(level_key(text).casefold())


def private_values(values: Sequence[str], strays: bool = False) -> list[str]:
    """Those among the values of one column that might name someone. `strays` are the words among numbers."""
    verdicts = [*map(_judge, values)]
    keys = {*map(level_key, values)}
    n_clinical = verdicts.count(_Verdict.CLINICAL) + 2 * sum(pair <= keys for pair in _PAIRS)
    n_unknown, hidden = verdicts.count(_Verdict.UNKNOWN), {_Verdict.UNKNOWN}
    if n_clinical <= n_unknown:
        hidden.add(_Verdict.EITHER)
    if n_unknown >= MOSTLY_UNKNOWN * n_clinical and not strays:  # among names, any word may be one more
        hidden.add(_Verdict.CLINICAL)
    return [value for value, verdict in zip(values, verdicts, strict=True) if verdict in hidden]


def private_values_of(column: Column) -> list[str]:
    """In each spelling, the commonest first. Of a measured column, its words and its long wrong numbers."""
    numbers = column.numbers
    long = (np.abs(numbers) >= CASE_NUMBER) & ~np.isin(numbers, SENTINELS)
    if column.role is Role.MEASURED:
        entries = np.flatnonzero(np.isnan(numbers) | (long & column.missing))
    else:
        entries = np.flatnonzero(np.isnan(numbers) | long | bool(column.order))
    if not len(entries):
        return []
    entries = entries[np.argsort(-column.counts[entries], kind="stable")]
    texts = [*map(column.text, entries.tolist()), *map(spell_number, numbers[entries[long[entries]]].tolist())]
    distinct = [*{level_key(text): text for text in texts}.values()]
    hidden = {*map(level_key, private_values(distinct, strays=column.role is Role.MEASURED))}
    return [text for text in texts if level_key(text) in hidden]


def may_name_someone(column: Column) -> bool:
    """Whether its numbers may be case, telephone or day numbers. It errs towards yes, so it decides no role."""
    values = column.values[~np.isnan(column.values)]
    if not len(values) or measure_of(column):
        return False
    distinct, written = np.unique(values), compress(column.texts[:200], ~column.missing & ~column.is_word)
    if any(map(ZERO_LED.match, written)) or (distinct[distinct >= LONG_NUMBER] % 100).any():
        return True
    exact = np.mean(distinct % 10 == 0) < MIN_ROUND and np.mean(distinct == np.rint(distinct)) > 0.9
    never_repeats = len(distinct) == len(values) > 2
    return bool(exact and np.median(distinct) >= (CASE_NUMBER / 10 if never_repeats else CASE_NUMBER))


def _judge(value: str) -> _Verdict:
    key = level_key(value).casefold()
    if key in FILLERS or is_missing(key) or FORMULA_ERROR.fullmatch(key):
        return _Verdict.NEUTRAL
    rest = _TNM.sub(" ", key)
    numbers, words = _NUMBER.findall(rest), _WORD.findall(rest)
    if _are_long(numbers) or _BADGE.search(rest) or DATE.fullmatch(key) or "@" in key:
        return _Verdict.UNKNOWN
    letters = [word for word in words if len(word) == 1 and word.isascii()]
    words = [word for word in words if word not in letters]
    if not all(map(is_clinical, words)) or any(map(_is_mark, _WORD.sub("", rest))):
        return _Verdict.UNKNOWN
    if not words:
        return _Verdict.UNKNOWN if len(letters) > 1 else _Verdict.NEUTRAL if rest == key else _Verdict.CLINICAL
    return _Verdict.EITHER if all(map(is_also_a_name, words)) and not numbers else _Verdict.CLINICAL


def _are_long(numbers: list[str]) -> bool:
    """Whether these are more digits than a code or a band needs: 555-1234 and 900-123, but not 100-200."""
    if len(numbers) > 2 or any(len(number) > 4 for number in numbers):
        return True
    digits = "".join(numbers)
    return digits.isdigit() and (len(digits) > 6 or (len(digits) == 6 and int(numbers[0]) > int(numbers[1])))


def _is_mark(sign: str) -> bool:
    """Neither a digit nor one of the signs that bands and units are written with."""
    return not sign.isascii() and not sign.isdigit() and sign not in "≤≥–—±°×·‰€£✓✔√☑○"
