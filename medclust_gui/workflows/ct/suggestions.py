"""What the analysis says of a finding that the reader has not yet confirmed."""

from medclust_gui.ct.lesion import UNDETERMINED
from medclust_gui.ct.reading.edits import INFARCT
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.wording import territory_text


def suggested(study: CtStudy, listed: Listed) -> dict[str, str]:
    """By the field of `Finding` that confirming it would set."""
    finding = listed.finding
    return {"age": listed.suggested_age} if finding.type == INFARCT and not finding.age else {}


def suggestion_text(offered: dict[str, str]) -> str:
    words = {name: territory_text(value) if name == "territory" else value for name, value in offered.items()}
    if words.get("age") == UNDETERMINED:
        words["age"] = "age undetermined"
    return "; ".join(words.values())


def confidence_text(listed: Listed) -> str:
    return listed.confidence and f"{listed.confidence} confidence"
