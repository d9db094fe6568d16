"""The comparison with another scan, in sentences and in the summary. It needs none of that scan's images."""

from typing import Any

from medclust_gui.ct.comparison.change import Change, changes
from medclust_gui.ct.comparison.prior import Patient, Prior
from medclust_gui.jobs.wording import capitalised, counted
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.wording import millilitres

_PATIENT = {
    Patient.OTHER: "It is filed under ANOTHER PATIENT.",
    Patient.UNCHECKED: "The files do not show that it is the same patient's.",
}


def prior_name(prior: Prior) -> str:
    """Such as "prior CT"."""
    days = prior.days_earlier or 0
    title = prior.title[:1].lower() + prior.title[1:] if prior.title[1:2].islower() else prior.title
    return f"{'prior' if days > 0 else 'follow-up' if days < 0 else 'other'} {title}"


def interval_text(prior: Prior) -> str:
    days = prior.days_earlier
    if days is None:
        return "date unknown"
    return f"{counted(abs(days), 'day')} {'earlier' if days > 0 else 'later'}" if days else "same day"


def prior_doubts(prior: Prior) -> list[str]:
    return list(filter(None, [_PATIENT.get(prior.patient, ""), prior.doubt]))


def changes_of(study: CtStudy, prior: Prior) -> list[Change]:
    if prior.findings is None or study.state.run is None:
        return []
    findings = [*counted_findings(study, blood=True), *counted_findings(study, blood=False)]
    return changes(findings, prior, study.source.volume.geometry)


def comparison_lines(study: CtStudy, prior: Prior) -> list[str]:
    aligned = "aligned by hand" if prior.nudged else "rigidly registered"
    lines = [
        " ".join([f"Compared with the {prior_name(prior)} ({interval_text(prior)}), {aligned}.", *prior_doubts(prior)])
    ]
    if not prior.is_ct:
        return [*lines, "MRI is shown only, and is not analysed."]
    if prior.findings is None:
        return [*lines, "Its findings have not been assessed, so no change is given."]
    lines += [_change_sentence(change, prior) for change in changes_of(study, prior)]
    if not prior.reviewed and lines[1:]:
        lines.append(f"The volumes of the {prior_name(prior)} are suggested: nobody has signed its findings.")
    return lines


def _change_sentence(change: Change, prior: Prior) -> str:
    name, there = prior_name(prior), f"{millilitres(change.there_ml)} mL"
    if not change.here:
        what, side = "blood" if change.blood else "infarct", change.there[0].side
        now = "has no finding in its place here" if change.in_view else "lies beyond these slices"
        return capitalised(f"{what} of {there} on the {name} (side: {side}) {now}.")
    numbers = f"Finding{'s' if change.here[1:] else ''} {', '.join(str(each.number) for each in change.here)}"
    here = f"{numbers}: {millilitres(change.here_ml)} mL"
    if not change.there:
        return f"{here}, with no finding in its place on the {name}."
    if not change.in_view:
        return f"{here}, against {there} on the {name}, where it reaches beyond these slices."
    grown = f"{_growth_ml(change, prior):+.1f} mL".replace("-", "−")
    lower, upper = map(sum, zip(*(each.range_ml for each in change.here), strict=True))
    doubt = " That is within the doubt of the outline." if lower < change.there_ml < upper else ""
    when = "over time" if prior.days_earlier else "on this scan"
    return f"{here}, against {there} on the {name}: {grown} {when}.{doubt}"


def _growth_ml(change: Change, prior: Prior) -> float:
    """From the earlier scan to the later. Without dates, the other scan counts as the earlier."""
    return (change.there_ml - change.here_ml) if prior.later else (change.here_ml - change.there_ml)


def summary(study: CtStudy) -> dict[str, Any] | None:
    prior = study.state.edits.prior
    if prior is None:
        return None
    rows = [
        {
            "type": "blood" if change.blood else "infarct",
            "findings": [each.number for each in change.here],
            "volume_ml": round(change.here_ml, 3),
            "other_ml": round(change.there_ml, 3),
            "change_ml": round(_growth_ml(change, prior), 3) if change.in_view else None,
        }
        for change in changes_of(study, prior)
    ]
    return {
        "scan": prior.title,
        "sha256": prior.sha256,
        "patient": prior.patient,
        "days_earlier": prior.days_earlier,
        "doubt": prior.doubt or None,
        "nudged": prior.nudged,
        "transform": prior.pose.round(6).tolist(),
        "findings_signed": prior.reviewed,
        "changes": None if prior.findings is None else rows,
    }
