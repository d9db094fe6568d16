"""A whole read as statements in order, and as one line."""

from dataclasses import dataclass

from medclust_gui.ct.comparison.prior import Patient
from medclust_gui.ct.lesion import OLD
from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.jobs.wording import counted
from medclust_gui.review.project import Headline
from medclust_gui.workflows.ct import anatomy, anatomy_exports, anatomy_scoring, changes, wording
from medclust_gui.workflows.ct.results import counted_findings, findings_of, other_findings
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.suggestions import confidence_text, suggested, suggestion_text

SUGGESTED = "Suggested, not confirmed"


@dataclass(frozen=True)
class Statement:
    fact: str = ""  # measured, or confirmed by the reader
    suggestion: str = ""  # what the analysis adds, and the reader has not confirmed
    listed: Listed | None = None

    @property
    def lines(self) -> list[str]:
        """A suggestion that stands alone says itself that it is only proposed."""
        return list(
            filter(
                None,
                [self.fact, f"{SUGGESTED}: {self.suggestion}" if self.fact and self.suggestion else self.suggestion],
            )
        )


def statements(study: CtStudy) -> list[Statement]:
    """Blood, infarcts, other findings, then scores and measurements."""
    infarcts = counted_findings(anatomy.fit(study), blood=False)
    told = [_statement(study, each) for each in (*counted_findings(study, blood=True), *infarcts)]
    if not infarcts or not study.run.prepared.assessable:
        told.append(Statement(wording.absence_text(study)))
    told += [_statement(study, each) for each in other_findings(study)]
    told += [Statement(text) if confirmed else Statement(suggestion=text) for text, confirmed in _scores(study)]
    return [*told, *map(Statement, wording.measurement_lines(study))]


def _scores(study: CtStudy) -> list[tuple[str, bool]]:
    return [*anatomy_exports.aspects_lines(study), *anatomy_exports.shift_lines(study)]


def _statement(study: CtStudy, listed: Listed) -> Statement:
    confidence = confidence_text(listed) if listed.finding.undecided else ""
    offered = "; ".join(filter(None, [suggestion_text(suggested(study, listed)), confidence]))
    return Statement(wording.finding_sentence(listed), offered and f"{offered}.", listed)


def finding_lines(study: CtStudy) -> list[str]:
    prior = study.state.edits.prior
    compared = changes.comparison_lines(study, prior) if prior else []
    return [*(" ".join(each.lines) for each in statements(study)), *compared, wording.haemorrhage_text(study)]


def score_lines(study: CtStudy) -> list[str]:
    """ASPECTS and the midline shift, for the Findings panel."""
    if study.state.run is None:
        return []
    return [text for text, _ in (*anatomy_exports.aspects_lines(study), *anatomy_exports.shift_lines(study)[:1])]


def open_suggestions(study: CtStudy) -> list[str]:
    """For the reader who is about to sign."""
    told = statements(study)
    lines = [f"Finding {each.listed.number}: {each.suggestion}" for each in told if each.listed and each.suggestion]
    lines += [each.suggestion for each in told if not each.listed and each.suggestion.startswith("Proposed")]
    rejected = [
        f"Finding {each.number} is rejected, but was {wording.millilitres(each.volume_ml)} mL of {each.finding.type} "
        f"with {confidence_text(each)}."
        for each in findings_of(study)
        if each.finding.verdict == Verdict.REJECTED and each.confidence == "high"
    ]
    return [*rejected, *lines]


def contradictions(study: CtStudy) -> list[str]:
    return [*anatomy_scoring.signing_doubts(anatomy.fit(study)), *anatomy.shift_doubts(study)]


def dictation_text(study: CtStudy) -> str:
    marks, edits = wording.marks_of(study), study.state.edits
    marked = f" ({', '.join(marks)})" if marks else ""
    lines = [f"MedClust head CT analysis{marked}. {study.status}."]
    lines += [edits.onset and f"Onset: {edits.onset}", *wording.cautions(study).values(), *finding_lines(study)]
    return "\n".join(filter(None, [*lines, edits.impression and f"Impression: {edits.impression}"]))


def headline(study: CtStudy) -> Headline:
    if study.state.run is None:
        return Headline("Not analysed yet.")
    blood, infarcts = counted_findings(study, blood=True), counted_findings(study, blood=False)
    parts = [_total(group) for group in (blood, infarcts) if group]
    if not infarcts:
        parts.append(wording.absence_text(study))
    prior = study.state.edits.prior
    strange = ["compared with another patient"] if prior and prior.patient == Patient.OTHER else []
    if marks := [*wording.marks_of(study), *wording.cautions(study), *strange]:
        parts.append(f"[{', '.join(marks)}]")
    return Headline(
        " ".join(parts),
        _sum(infarcts) if infarcts or study.run.prepared.assessable else None,
        urgent=bool(blood),
        finding=_main_finding(study, blood, infarcts),
        blood_ml=_sum(blood) if blood else None,
        score=_score(study, bool(blood or infarcts)),
        coverage=missing.share if (missing := wording.partial_coverage(study)) else None,
    )


def blood_total(blood: list[Listed]) -> str:
    what = "Suspected blood" if all(each.finding.undecided for each in blood) else "Blood"
    return f"{what}: {wording.millilitres(_sum(blood))} mL in {counted(len(blood), 'finding')}."


def _sum(group: list[Listed]) -> float:
    return round(sum(each.volume_ml for each in group), 1)


def _total(group: list[Listed]) -> str:
    first = group[0]
    more = f" and {len(group) - 1} more, {wording.millilitres(_sum(group))} mL in all" if group[1:] else ""
    return f"{wording.what_text(first)}, {wording.side_text(first)}, {wording.millilitres(first.volume_ml)} mL{more}."


def _main_finding(study: CtStudy, blood: list[Listed], infarcts: list[Listed]) -> str:
    """A few words for a cell of the worklist. A question mark is an age or a side in doubt."""
    group = blood or [each for each in infarcts if each.age != OLD] or infarcts or other_findings(study)
    if not group:
        if study.state.unaided:
            return "None marked"
        return "No finding" if study.run.prepared.assessable else "Not assessable"
    main = max(group, key=lambda each: each.volume_ml)
    old = "Old infarct" if main.finding.age else "Old? infarct"
    return f"{old if main.age == OLD else main.finding.type.capitalize()}, {wording.short_side(main)}"


def _score(study: CtStudy, has_findings: bool) -> str:
    """The lower side's, with a question mark while it is only proposed. A proposed 10 says nothing of a finding."""
    scores = anatomy_scoring.standing_scores(study)
    confirmed = anatomy_scoring.confirmed_scores(study)
    worst = min(scores.values(), key=lambda each: (each.score, each.side not in confirmed), default=None)
    if worst is None or (has_findings and not worst.affected and worst.side not in confirmed):
        return ""
    return f"ASPECTS {worst.score}{'' if worst.side in confirmed else '?'}"
