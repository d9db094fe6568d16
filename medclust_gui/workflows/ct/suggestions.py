"""What the analysis says of a finding that the reader has not yet confirmed."""

from medclust_gui.ct.lesion import UNDETERMINED
from medclust_gui.ct.reading.edits import BLOOD, INFARCT
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.workflows.ct.anatomy import place_of
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.wording import territory_text


def suggested(study: CtStudy, listed: Listed) -> dict[str, str]:
    """By the field of `Finding` that confirming it would set. The place waits until the anatomy has been fitted."""
    finding, place = listed.finding, place_of(study, listed)
    offered = {"age": listed.suggested_age} if finding.type == INFARCT and not finding.age else {}
    if place is not None:
        field = {INFARCT: "territory", BLOOD: "compartment"}.get(finding.type)
        if field:
            offered[field] = getattr(place, field)
        if not field or getattr(finding, field) in ("", offered[field]):  # else the reader has placed it elsewhere
            others = " and ".join(place.compartments[1:]) if field == "compartment" else ""
            offered["place"] = ", ".join(filter(None, [place.words, others and f"with {others} extension"]))
    return {name: value for name, value in offered.items() if value and not getattr(finding, name)}


def suggestion_text(offered: dict[str, str]) -> str:
    words = {name: territory_text(value) if name == "territory" else value for name, value in offered.items()}
    if words.get("age") == UNDETERMINED:
        words["age"] = "age undetermined"
    return "; ".join(words.values())


def confidence_text(listed: Listed) -> str:
    return listed.confidence and f"{listed.confidence} confidence"


def hint_text(study: CtStudy, listed: Listed) -> str:
    """For a reader who has yet to decide on blood."""
    place = place_of(study, listed)
    if place is None or listed.finding.type != BLOOD:
        return ""
    if place.normal and not listed.finding.lesion.note:
        return f"It could be the normal {place.normal}."
    return "Ctrl+Shift+J splits it by compartment." if place.compartments[1:] else ""
