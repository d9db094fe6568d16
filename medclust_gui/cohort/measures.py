"""Everyday clinical measurements: the values that a living patient can have, and which end is the worse."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from medclust_gui.cohort.headings import name_in_words
from medclust_gui.cohort.settings import HIGHEST, LOWEST, WORST
from medclust_gui.cohort.table import Column


@dataclass(frozen=True)
class Measure:
    headings: str  # as `name_in_words` gives them, parted by bars
    usual: tuple[float, float]  # a column whose median lies elsewhere has another unit, or another meaning
    possible: tuple[float, float]  # a scale's own ends, or limits set wide of anything that is seen in a ward
    worst: str = WORST  # both ends are bad, unless one is named

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.headings.split("|"))


UNBOUNDED = (0, float("inf"))  # for results in any unit, which illness takes to many times their usual level
AGE = Measure("age|âge|alter|edad|età|idade|wiek|yaş|возраст|年龄|年齢|나이", (18, 90), (0, 122), HIGHEST)
_HAEMOGLOBIN = "haemoglobin|hemoglobin|hb|hgb|hämoglobin|hémoglobine|hemoglobina|гемоглобин"
MEASURES = (
    AGE,
    Measure("pulse|pulse rate|heart rate|heartrate|hr|pr|puls|herzfrequenz|hf|fc|пульс|чсс|心率", (55, 130), (15, 320)),
    Measure("sbp|rsbp|systolic|systolic bp|systolic blood pressure|bp systolic|bp sys|sys bp", (90, 190), (30, 320)),
    Measure("dbp|diastolic|diastolic bp|diastolic blood pressure|bp diastolic|bp dia|dia bp", (50, 110), (15, 220)),
    Measure("rr|resp rate|respiratory rate|respiration rate", (10, 35), (2, 100)),
    Measure("temp|temperature|body temp|body temperature", (35, 40), (13, 47)),
    Measure("temp|temperature|body temp|body temperature", (95, 104), (55, 117)),
    Measure("spo 2|sp o 2|sao 2|sa o 2|o 2 sat|oxygen saturation", (80, 100), (20, 100), LOWEST),
    Measure("bmi|body mass index|imc", (15, 45), (7, 150)),
    Measure("height", (145, 190), (40, 260)),
    Measure("height", (1.45, 1.9), (0.4, 2.6)),
    Measure("ef|lvef|ejection fraction", (20, 75), (1, 100), LOWEST),
    Measure("sodium|na", (125, 150), (90, 210)),
    Measure("potassium|k", (3.2, 5.5), (0.8, 14)),
    Measure("ph|p h", (7.1, 7.6), (6.2, 8)),
    Measure("gcs|glasgow coma|glasgow coma scale", (6, 15), (3, 15), LOWEST),
    Measure("nihss", (0, 30), (0, 42), HIGHEST),
    Measure("mrs|m rs|rankin|modified rankin", (0, 6), (0, 6), HIGHEST),
    Measure("aspects", (5, 10), (0, 10), LOWEST),
    Measure("mmse|moca|mo ca", (10, 30), (0, 30), LOWEST),
    Measure("barthel|barthel index", (21, 100), (0, 100), LOWEST),
    Measure(_HAEMOGLOBIN, (6, 18), (1, 28), LOWEST),  # g/dL or mmol/L
    Measure(_HAEMOGLOBIN, (60, 180), (20, 280), LOWEST),  # g/L
    Measure("albumin", (2, 5.5), (0.4, 9), LOWEST),
    Measure("albumin", (20, 55), (6, 90), LOWEST),
    Measure("weight|body weight|gewicht|poids|peso|вес|体重", (45, 110), (0.3, 450)),
    Measure("egfr|e gfr|platelets|platelet count|plt", UNBOUNDED, UNBOUNDED, LOWEST),
    Measure("creatinine|lactate|bilirubin|urea|bun|crp|ldh|troponin|d dimer", UNBOUNDED, UNBOUNDED, HIGHEST),
    Measure("inr|alt|ast|ck|cpk|wbc|ferritin|psa|sofa|apache|apache ii", UNBOUNDED, UNBOUNDED, HIGHEST),
)
_NAMES = frozenset().union(*(each.names for each in MEASURES))
_WHEN = r"(baseline|admission|initial|discharge|patient|serum|first|last|mean|min|max)"
_UNIT = r"(y|yrs|years|bpm|beats|breaths|min|[cm]?m|(mm)?hg|[km]?g|c|f|meq|[muµμ]mol|d?l|score|total|at|on|in|\d)"
_QUALIFIED = re.compile(rf"(?:{_WHEN} )?(?P<measure>.+?)(?: (?:{_WHEN}|{_UNIT}))*")


@lru_cache(maxsize=8192)
def _named(name: str) -> tuple[Measure, ...]:
    words = name_in_words(name)
    if side := re.search(r"\b(systolic|diastolic)( mm ?hg)?$", words):  # of a column that held both
        words = side[1]
    if not (found := _QUALIFIED.fullmatch(words)):
        return ()
    # "sp o 2" and "nihss score" both end in what may be a unit, so the heading is tried with and without its next word.
    bare, rest = found["measure"], words[found.end("measure") :].split()
    stems = (bare, " ".join([bare, *rest[:1]]))
    return () if _NAMES.isdisjoint(stems) else tuple(each for each in MEASURES if not each.names.isdisjoint(stems))


def measure_of(column: Column) -> Measure | None:
    """What the column measures, if both its heading and its median say so."""
    named = _named(column.name)
    if not named or not len(column.ascending):
        return None
    median = column.ascending[len(column.ascending) // 2]
    return next((each for each in named if each.usual[0] <= median <= each.usual[1]), None)
