"""Everyday clinical measurements: the values that a living patient can have, and which end is the worse."""

import re
from dataclasses import dataclass
from functools import lru_cache

from medclust_gui.cohort.headings import name_in_words
from medclust_gui.cohort.settings import HIGHEST, LOWEST, WORST
from medclust_gui.cohort.table import Column


@dataclass(frozen=True)
class Measure:
    heading: str
    usual: tuple[float, float]  # a column whose median lies elsewhere has another unit, or another meaning
    possible: tuple[float, float]  # a scale's own ends, or limits set wide of anything that is seen in a ward
    worst: str = WORST  # both ends are bad, unless one is named


UNBOUNDED = (0, float("inf"))  # for results in any unit, which illness takes to many times their usual level
AGE = Measure(r"age|âge|alter|edad|età|idade|wiek|yaş|возраст|年龄|年齢|나이", (18, 90), (0, 122), HIGHEST)
MEASURES = (
    AGE,
    Measure(r"pulse( rate)?|heart ?rate|hr|pr|puls|пульс|чсс|心率", (55, 130), (15, 320)),
    Measure(r"r?sbp|systolic( bp| blood pressure)?|bp (systolic|sys)|sys ?bp", (90, 190), (30, 320)),
    Measure(r"dbp|diastolic( bp| blood pressure)?|bp (diastolic|dia)|dia ?bp", (50, 110), (15, 220)),
    Measure(r"rr|resp(iratory|iration)? ?rate", (10, 35), (2, 100)),
    Measure(r"(body )?temp(erature)?", (35, 40), (13, 47)),
    Measure(r"(body )?temp(erature)?", (95, 104), (55, 117)),
    Measure(r"s[pa] ?o ?2|o ?2 sat|oxygen saturation", (80, 100), (20, 100), LOWEST),
    Measure(r"bmi|body mass index|imc", (15, 45), (7, 150)),
    Measure(r"height", (145, 190), (40, 260)),
    Measure(r"height", (1.45, 1.9), (0.4, 2.6)),
    Measure(r"(lv)?ef|ejection fraction", (20, 75), (1, 100), LOWEST),
    Measure(r"(serum )?sodium|na", (125, 150), (90, 210)),
    Measure(r"(serum )?potassium|k", (3.2, 5.5), (0.8, 14)),
    Measure(r"ph", (7.1, 7.6), (6.2, 8)),
    Measure(r"gcs|glasgow coma (scale|score)", (6, 15), (3, 15), LOWEST),
    Measure(r"nihss", (0, 30), (0, 42), HIGHEST),
    Measure(r"m ?rs|(modified )?rankin", (0, 6), (0, 6), HIGHEST),
    Measure(r"aspects", (5, 10), (0, 10), LOWEST),
    Measure(r"mmse|mo ?ca", (10, 30), (0, 30), LOWEST),
    Measure(r"barthel( index)?", (21, 100), (0, 100), LOWEST),
    Measure(r"e ?gfr|albumin|ha?emoglobin|hb|platelets?( count)?|plt", UNBOUNDED, UNBOUNDED, LOWEST),
    Measure(r"(serum )?(creatinine|lactate|bilirubin|urea)|crp|ldh|bun|troponin", UNBOUNDED, UNBOUNDED, HIGHEST),
    Measure(r"d dimer|inr|alt|ast|ck|cpk|wbc|ferritin|psa|sofa|apache( ii)?", UNBOUNDED, UNBOUNDED, HIGHEST),
)
_WHEN = r"(baseline|admission|initial|discharge|patient|first|last|mean|min|max)"
_UNIT = r"(y|yrs|years|bpm|beats|breaths|min|[cm]?m|(mm)?hg|[km]?g|c|f|meq|[muµμ]mol|d?l|score|total|at|on|in|\d)"
_HEADINGS = [re.compile(rf"({_WHEN} )?({each.heading})( ({_WHEN}|{_UNIT}))*") for each in MEASURES]


@lru_cache(maxsize=8192)
def _named(name: str) -> tuple[Measure, ...]:
    words = name_in_words(name)
    return tuple(each for each, heading in zip(MEASURES, _HEADINGS, strict=True) if heading.fullmatch(words))


def measure_of(column: Column) -> Measure | None:
    """What the column measures, if both its heading and its median say so."""
    named = _named(column.name)
    if not named or not len(column.ascending):
        return None
    median = column.ascending[len(column.ascending) // 2]
    return next((each for each in named if each.usual[0] <= median <= each.usual[1]), None)
