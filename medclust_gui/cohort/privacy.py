"""Decides which values might name a person, in any language.

No list holds every name, and three surgeons look just like three diagnoses under any heading. So a value is hidden
unless each of its words is in the vocabulary, and its numbers are short.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from medclust_gui.cohort.cells import DATE, FORMULA_ERROR, is_missing
from medclust_gui.cohort.missing_codes import SENTINELS
from medclust_gui.cohort.table import Column, Role, level_key, spell_number
from medclust_gui.cohort.vocabulary import FILLERS, is_also_a_name, is_clinical

LONG_CODE = 10_000  # a category's number from here on may be a licence's, a case's or a telephone's
MOSTLY_UNKNOWN = 4  # values for each clinical one
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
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
    long = (np.abs(numbers) >= LONG_CODE) & ~np.isin(numbers, SENTINELS)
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


def _judge(value: str) -> _Verdict:
    key = level_key(value).casefold()
    if key in FILLERS or is_missing(key) or FORMULA_ERROR.fullmatch(key):
        return _Verdict.NEUTRAL
    rest = _TNM.sub(" ", key)
    numbers, words = _NUMBER.findall(rest), _WORD.findall(rest)
    if len(numbers) > 2 or any(len(number) > 4 for number in numbers) or DATE.fullmatch(key) or "@" in key:
        return _Verdict.UNKNOWN
    if sum(map(len, numbers)) > 6 and not re.search(r"[.,]\d", rest):  # as in 555-1234
        return _Verdict.UNKNOWN
    letters = [word for word in words if len(word) == 1 and word.isascii()]
    words = [word for word in words if word not in letters]
    if not all(map(is_clinical, words)) or any(map(_is_mark, _WORD.sub("", rest))):
        return _Verdict.UNKNOWN
    if not words:
        return _Verdict.UNKNOWN if len(letters) > 1 else _Verdict.NEUTRAL if rest == key else _Verdict.CLINICAL
    return _Verdict.EITHER if all(map(is_also_a_name, words)) and not numbers else _Verdict.CLINICAL


def _is_mark(sign: str) -> bool:
    """Neither a digit nor one of the signs that bands and units are written with."""
    return not sign.isascii() and not sign.isdigit() and sign not in "≤≥–—±°×·‰€£✓✔√☑○"
