"""What a cell's text means: a number, a date, a word, or nothing."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, product

import numpy as np

MISSING_WORDS = frozenset(
    {"", "?", "??", ".", "..", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "n.a", "nan", "null", "<na>", "missing"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "\\n"}
)

_MISSING_IN_ANY_CASE = frozenset(
    "".join(letters) for word in MISSING_WORDS for letters in product(*({each, each.upper()} for each in word))
)
# What a spreadsheet shows for a formula that failed, in any language: #DIV/0!, #NAME?, #WERT!, #ЗНАЧ!, Err:502.
FORMULA_ERROR = re.compile(r"#[^\s#]{2,12}[!?]|#(n/[adb]|nv|н/д|getting_data)|err:\d{3}|#{4,}", re.IGNORECASE)

_MONTH = r"[^\W\d_][^\W\d_]\S{1,8}"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|[+-]\d\d:?\d\d))?"
_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.] ?\d{1,2}[-/.] ?(\d{4}|\d\d)|(19|20)\d\d-[01]\d"
    rf"|\d{{1,2}}\.?[- ]?{_MONTH}[- ]?(\d{{4}}|\d\d)|{_MONTH} \d{{1,2}},? \d{{4}}"
)
DATE = re.compile(rf"({_DAY})([t ,]+{_TIME})?|{_TIME}", re.IGNORECASE)
UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,10}[/%°].{0,10}|-|[mkcdµμnp]?(g|m|l|s|mol|eq|pa|v)[2²3³]?|mm ?hg|bpm|units?|lbs?|iu|points?"
    r"|(year|yr|month|week|day|hour|minute|min)s?|[yhd]",
    re.I,
)

# A bound such as "89+" or "<0.01" counts as the bound itself.
_NUMBER = re.compile(r"(?:[<>]=?|[≤≥])? ?([-+−]?)[$€£]? ?([.,]?\d[\d.,'’\s]{0,40}?)(e[-+]?\d+)?\s?[+%$€£]?", re.I)
_DIGITS = {
    mark: re.compile(rf"([1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|\d*)(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}
_ACCOUNTANTS_MINUS = re.compile(r"\(([\d.,]+)\)|(\d*[.,]\d+|\d\d+)-")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
EXACT_DIGITS = 15  # a longer run of digits is a code, which a float would round into its neighbours
INEXACT = 10.0**EXACT_DIGITS


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_WORDS


def are_missing(texts: Sequence[str]) -> np.ndarray:
    """`is_missing` of each text."""
    if _MISSING_IN_ANY_CASE.isdisjoint(texts):
        return np.zeros(len(texts), bool)
    return np.fromiter(map(_MISSING_IN_ANY_CASE.__contains__, texts), bool, len(texts))


def parse_number(text: str, decimal: str = ".") -> float:
    """The number that a person reads in this text, or NaN. `decimal` settles texts such as 1,234 that read two ways."""
    if not text or text[0].isalpha() or (len(text) > EXACT_DIGITS and text.isdigit()):
        return np.nan
    readings = number_readings(text)
    return readings.get(decimal, next(iter(readings.values()), np.nan))


def number_readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark with which it is a number."""
    readings = {}
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    if text.endswith((")", "-")) and (negative := _ACCOUNTANTS_MINUS.fullmatch(text)):
        text = "-" + (negative[1] or negative[2])
    if match := _NUMBER.fullmatch(text):
        sign, digits, exponent = match.groups("")
        for mark, pattern in _DIGITS.items():
            if parts := pattern.fullmatch(digits):
                whole, fraction = parts.groups("")
                number = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}{exponent}")
                if number < 1e100:
                    readings[mark] = -number if sign in ("-", "−") else number
    return readings


def evident_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text can be read with alone, as 12,5 or 1,234.5."""
    marks: set[str] = set()
    for text in texts:
        if "," in text or ("." in text and "." not in marks):
            readings = number_readings(text)
            marks.update(readings if len(readings) == 1 else ())
    return marks


def parse_numbers(texts: Sequence[str]) -> np.ndarray:
    """`parse_number` of each text. Most are plain numbers, which `float` reads ten times as fast."""
    if not texts or (min(texts) >= "A" and max(texts) < "{"):  # a column of codes, which all start with a letter
        return np.full(len(texts), np.nan)
    parsed, hopeful = np.full(len(texts), np.nan), ~np.strings.isalpha(np.array(texts, "U1"))
    candidates, numbers = [*compress(texts, hopeful.tolist())], list[float]()
    plain = map(float, candidates)
    while len(numbers) < len(candidates):
        try:
            numbers.extend(plain)
        except ValueError:
            numbers.append(parse_number(candidates[len(numbers)]))
    parsed[hopeful] = numbers
    unsure = (np.abs(parsed) >= INEXACT).nonzero()[0].tolist()  # `float` also takes codes, inf and 1_000
    for index in unsure + ([at for at, text in enumerate(texts) if "_" in text] if "_" in "".join(texts) else []):
        parsed[index] = parse_number(texts[index])
    return parsed
