"""Tells from a column's name that it was filled in after baseline, or may have been."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from medclust_gui.cohort.headings import name_in_words

MIN_FORM, MIN_SUSPECTS = 5, 3  # neighbouring columns, and the late ones among them, that make a follow-up form
SUSPECTS_PER_GAP = 4  # a form with more late columns may have wider gaps between them
LONG_FORM, MOSTLY = 20, 0.7  # a form of so many columns, and this share of those from its start on, runs to the end

_SPAN = r"(days?|nights?|hours?|hrs?|weeks?|months?|years?|time|duration|length|dur|len|d|h)"
_CARE = r"(hosp(ital)?|hospitali[sz](ation|ed)|in ?patient|bed|ward|icu|itu|[mspnc]icu|intensive care|rehab\w*)"
_SUPPORT = r"(vent(ilat\w+)?|mech(anical)? vent\w*|i?mv|intubat\w+|ecmo)"
_STAY = re.compile(
    rf"\b((icu|hosp|hospital|h)? ?los|l o s|lengthofstay|stay|{_SPAN} ((of|in|on|at) )?({_CARE}|{_SUPPORT})"
    rf"|({_CARE}|{_SUPPORT}) ?(free )?(days?|nights?|hours?|duration|length))\b"
    r"|(verweil|liege|aufenthalts|beatmungs)(dauer|zeit|tage)|séjour|sejour|estancia|degenza|internação|internamento"
    r"|(dias|días) (de )?(hospitali|ingreso)|yat[ıi][şs] s[üu]resi|ligduur|opnameduur|vårdtid"
    r"|\b(dias|días|jours|giorni|tage) ((de|en|na|di|in|auf) )?(uci|uti|r[ée]a|its|intensiv\w*|vm)\b|intensivtage"
    r"|czas (pobytu|hospitalizacji)"
    r"|койко|(длительность|срок) госпитализации|住院(天数|天數|时间|時間|日)|在院日数|入院(期間|日数)|재원 ?(기간|일수)"
)
_TREATMENT = r"(drug|treatment|therapy|trt|tx|study|trial|antibiotics?|abx|oxygen|(vaso)?pressors?|dialysis|c?rrt)"
_COURSE = re.compile(
    rf"\b(on ?(drug|study)\w*$|{_SPAN} (on|of) (study |trial )?{_TREATMENT}"
    rf"|{_TREATMENT} (days|duration|completed|stopped)"
    r"|(doses|cycles|sessions|fractions) (given|taken|received|completed)|completed (treatment|therapy|study|protocol)"
    r"|discontinu\w+|withdr[ae]wn?(al of \w+)?$|drop ?out|(behandlungs|therapie)dauer)\b"
)
_AFTERWARDS = re.compile(
    r"\b(at (follow ?up|\d+ (d|days|weeks|mo|months|years?)$)|(follow ?up|(?<!5 )fu) \w"
    r"|(nihss|gcs) (at )?((24|48|72) (h|hrs?|hours)|(day|d) [1-9])\b|post ?op(erative)? (?!erative)\w"
    r"|(during|in) (hospital|admission|stay) \w|during (hospitali[sz]ation|admission|stay|follow ?up))"
)
_DISCHARGE = re.compile(
    r"\b((at|on) discharge|discharged|disposition|(mrs|nihss|gcs|barthel|gos) (discharge|dc)"
    r"|(discharge|dc) (to|destination|status|location|type|home|mrs|nihss|gcs|barthel|gos))\b|entlass|出院"
)
_SCALE = r"(m ?rs|rankin|gose?|barthel|mortality|death|dead|died|outcome|survival)"
_WHEN = r"(\d+ (d|days?|w|weeks?|m|mo|months?|y|yrs?|years?)|(d|day|month|m) \d\d+|30|90|180|365)"
_TIMED_OUTCOME = re.compile(rf"\b({_SCALE} (at )?{_WHEN}|{_WHEN} {_SCALE})\b")
_EARLIER = re.compile(
    r"\b(prior|previous|prev|pre|past|before|last year|predicted|expected|risk|prob\w*|angeles|de los|onset|door)\b"
)
_FOLLOW_UP = re.compile(
    rf"^({_SPAN}|t|td|[fs]u?time|zeit|tage|temps|tiempo|tempo|süre)( {_SPAN})?$|follow ?up|^surv(ival)?\b|^surv\w*time"
    rf"|^(os|pfs|dfs|rfs|efs|fu|fup|obs|observation|observed) ?{_SPAN}\b|{_SPAN} (fu|observed|alive|survived)\b"
    rf"|{_SPAN} ?(to|until) ?(death|event|outcome|discharge|relapse|recurrence|progression|last|censor)"
    r"|überleben|nachbeobachtung|suivi|survie|seguimiento|supervivencia|takip|随访|生存(时间|期間)"
)
_AFTER_DISCHARGE = re.compile(r"readm|re admi|rehosp")


def recorded_later(name: str, target: str) -> str:
    """Why a column of this name cannot be baseline data, whatever it holds. Empty if it can."""
    words = name_in_words(name)
    if _EARLIER.search(words):
        return ""
    if _TIMED_OUTCOME.search(words):
        return "it is named like an outcome at follow-up"
    if _AFTER_DISCHARGE.search(name_in_words(target)):  # the baseline of a readmission is the first discharge
        return ""
    if _STAY.search(words):
        return "it is named like a length of stay or of treatment, which the outcome itself shortens or prolongs"
    if _COURSE.search(words):
        return "it is named like the course of a treatment, which the outcome itself cuts short"
    if _AFTERWARDS.search(words):
        return "it is named like something recorded after baseline"
    return "it is named like something recorded at discharge" if _DISCHARGE.search(words) else ""


def named_like_follow_up(name: str) -> bool:
    """A bare "time" may as well be the time since onset, so such a name needs the values to agree."""
    return bool(_FOLLOW_UP.search(name_in_words(name)))


def rest_of_form(names: Sequence[str], late: Collection[str]) -> list[str]:
    """The columns that stand on one form with the `late` ones. `names` are in the order of the file.

    A form's columns are neighbours, and often share a prefix, as fu_mrs and fu_bp do, or DDEAD and DPLACE.
    """
    if len(late) < MIN_SUSPECTS or [*names] == sorted(names, key=str.casefold):
        return []
    on_form = {at for at, name in enumerate(names) if name in late}
    for first, last in pairwise(sorted(on_form)):
        if last - first - 1 <= (len(late) - MIN_SUSPECTS) // SUSPECTS_PER_GAP:
            on_form.update(range(first, last))
    prefixes = Counter(map(_prefix, late))
    shared = {prefix for prefix, count in prefixes.items() if count >= MIN_SUSPECTS}
    unbroken = (at for at, name in enumerate(names) if name not in late or _prefix(name) in shared)
    for prefix, run in groupby(unbroken, lambda at: _prefix(names[at])):
        if prefix in shared and len(places := [*run]) >= MIN_FORM:
            on_form.update(places)
    if len(on_form) >= max(LONG_FORM, MOSTLY * (len(names) - min(on_form))):
        on_form.update(range(min(on_form), len(names)))
    return [names[at] for at in sorted(on_form) if names[at] not in late]


def _prefix(name: str) -> str:
    """Its first word, or the first letter of a code in capitals."""
    return name[0] if name.isupper() and name.isalnum() else name_in_words(name).partition(" ")[0]
