"""Puts graded words, such as mild, moderate and severe, in their order."""

import re
from dataclasses import replace

from medclust_gui.cohort.bands import hours_per_unit
from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS
from medclust_gui.cohort.table import Column, band_key, level_key

MAX_GRADES = 14
# From the least, or the best, on. Commas part the steps of a scale, and bars the spellings of one step.
SCALES = (
    "n|no|none|nil|absent|normal|asymptomatic, trace|trivial|minimal|very mild, slight|mild|minor|light"
    ", mild to moderate, moderate|mod|medium, moderate to severe|moderately severe, severe|sev|major|marked|heavy"
    ", very severe|critical|profound",
    "no|none, very low, low, borderline, normal|average|medium|middle|moderate|intermediate, elevated|raised, high"
    ", very high",
    "no|none|never, rarely|seldom, occasionally|occasional|sometimes, monthly, often|frequently|weekly, usually"
    ", daily|always",
    "no|never|never smoked|never smoker|non smoker|nonsmoker, ex|former|past|ex smoker|former smoker|formerly smoked"
    ", yes|current|current smoker|smoker|smokes",
    "excellent, very good, good, fair|moderate|average, poor|bad, very poor|very bad",
    "strongly disagree, disagree, neutral|neither|neither agree nor disagree|undecided, agree, strongly agree",
    "underweight, normal|normal weight|healthy, overweight, obese|obesity, morbidly obese|severely obese",
    "no|none, small, medium|moderate, large, very large|massive",
    "none, primary, secondary, college|tertiary|higher|university, postgraduate",
    "well|well differentiated, moderate|moderately|moderately differentiated, poor|poorly|poorly differentiated"
    ", undifferentiated",
    "alert|awake, confused, drowsy|somnolent|voice, stupor|stuporous|pain, coma|comatose|unconscious|unresponsive",
    "negative|neg|nil|-|0, trace|±|+/-|borderline|equivocal, positive|pos|+|1+, ++|2+, +++|3+, ++++|4+",
    "kein|keine|nein, leicht|gering|niedrig, mittel|mäßig|mittelschwer|mittelgradig, schwer|hoch|stark",
    "aucun|aucune|non|absente, léger|légère|faible, modéré|modérée|moyen, sévère|grave|élevé",
    "no|ninguno|ninguna|ausente|não, leve|ligeiro|bajo|baixo, moderado|moderada|medio|médio, grave|severo|severa|alto",
    "no|assente|nessuno, lieve|basso, moderato|moderata|medio, grave|severo|severa|alto",
    "geen, licht|mild|laag, matig, ernstig|hoog",
    "brak, łagodny|lekki|niski, umiarkowany|średni, ciężki|wysoki",
    "yok, hafif|düşük, orta, ağır|şiddetli|yüksek",
    "нет, легкая|лёгкая|низкий, средняя|средний|умеренная, тяжелая|тяжёлая|высокий",
    "无|無|なし, 轻度|輕度|軽度|軽症|轻型, 中度|中等度|中等症|普通型, 重度|重症|重型, 危重|危重型",
    "없음, 경증|경도, 중등도|중등증, 중증",
)
_RANKS = [
    {level_key(word): rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in SCALES
]
GRADED_WORDS = frozenset(word for ranks in _RANKS for phrase in ranks for word in phrase.split())
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_NUMBERED = re.compile(rf"({'|'.join(sorted(_ROMAN, key=len, reverse=True))}) ?([a-d]?\d?|[-–/] ?[ivx]+)")
_FROM_NUMBER = re.compile(
    r"(under|below|less than|up to|over|above|more than)? ?[$€£]?(\d[\d,]*(?:\.\d+)?)(?![\d/])(.*)"
)
_BESIDE = UNKNOWN_WORDS | {"other", "prefer not to say", "n/k", "k.a", "n.b", "unbekannt", "inconnu", "desconocido"}

Rank = tuple[float, int, str]


def with_grades(column: Column) -> Column:
    """The column with an `order`, if all its levels are steps of one scale, but for such as "unknown"."""
    if not column.words or column.n_levels > MAX_GRADES:
        return column
    keys = {level: key for level in column.levels if (key := level_key(level).casefold()) not in _BESIDE}
    phrases = [re.sub(r"(?<=[^\W\d])[-_](?=[^\W\divx])", " ", key) for key in keys.values()]
    if len(phrases) < 2 or {*phrases} == {"no", "yes"} or not (ranks := _ranks(phrases) or _ranks(_telling(phrases))):
        return column
    graded = [level for _, level in sorted(zip(ranks, keys, strict=True))]
    order = (*graded, *(level for level in column.levels if level not in keys))
    return column if len({*map(band_key, order)}) < len(order) else replace(column, order=order)


def _ranks(phrases: list[str]) -> list[Rank]:
    for ranks in _RANKS:
        if ranks.keys() >= {*phrases}:
            return [(ranks[phrase], 0, "") for phrase in phrases]
    found = [*filter(None, map(_by_number, phrases))]
    return found if len(found) == len(phrases) else []


def _by_number(phrase: str) -> Rank | None:
    """As in IIb, "2 - moderate", "under 18" or "$20,000 or more"."""
    if roman := _NUMBERED.fullmatch("0" if phrase in ("no", "none") else phrase):
        return _ROMAN.index(roman[1]), 0, roman[2]
    if found := _FROM_NUMBER.fullmatch(phrase):
        side = 0 if not found[1] else 1 if found[1] in ("over", "above", "more than") else -1
        return parse_number(found[2]) * hours_per_unit(phrase), side, found[3]
    return None


def _telling(phrases: list[str]) -> list[str]:
    """Without the words that they share, as in "low risk" and "high risk", or "none", "grade 2" and "grade 10"."""
    longer = [set(phrase.split()) for phrase in phrases if " " in phrase]
    shared = set.intersection(*longer) if len(longer) > 1 else set()
    return [" ".join(word for word in phrase.split() if word not in shared) for phrase in phrases]
