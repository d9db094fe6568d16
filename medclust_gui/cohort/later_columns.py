"""Tells from a column's name that it was filled in after baseline, or may have been."""

import re

from medclust_gui.cohort.headings import name_in_words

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
    return "it is named like something recorded at discharge" if _DISCHARGE.search(words) else ""


def named_like_follow_up(name: str) -> bool:
    """A bare "time" may as well be the time since onset, so such a name needs the values to agree."""
    return bool(_FOLLOW_UP.search(name_in_words(name)))
