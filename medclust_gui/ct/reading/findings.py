"""The list of findings: those that the reader touched, and the run's proposals that they leave standing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.lesion import OUTLINE, UNDETERMINED
from medclust_gui.ct.reading.edits import INFARCT, Finding, Verdict
from medclust_gui.ct.reading.extent import LOWER, UPPER, Extent
from medclust_gui.ct.reading.laterality import Laterality

# A proposal that lies this much within a finding which the reader has already seen is that same finding.
SAME_FINDING = 0.6


@dataclass(frozen=True, eq=False)
class Listed:
    number: int
    finding: Finding
    extent: Extent

    def __repr__(self) -> str:
        return f"<Finding {self.number}: {self.finding.type}, {self.side}, {self.volume_ml:.1f} mL, {self.status}>"

    @property
    def laterality(self) -> Laterality:
        """By the present midline, or without one, as when the finding was made."""
        return self.extent.laterality or Laterality(self.finding.lesion.side)

    @property
    def side(self) -> str:
        return self.laterality.side

    @property
    def status(self) -> str:
        finding = self.finding
        if finding.verdict == Verdict.OPEN:
            return "weak" if finding.weak else "suggested"
        return "erased" if finding.reported and not len(self.extent.slices) else finding.verdict.value

    @property
    def volume_ml(self) -> float:
        return self.extent.millilitres()

    @property
    def range_ml(self) -> tuple[float, float]:
        return self.extent.millilitres(LOWER), self.extent.millilitres(UPPER)

    @property
    def age(self) -> str:
        """Of an infarct: the reader's word, or else the suggestion. Empty for any other finding."""
        return (self.finding.age or self.suggested_age) if self.finding.type == INFARCT else ""

    @property
    def confidence(self) -> str:
        """The finder's, in a word. Empty for what the reader added or diagnosed otherwise."""
        return "" if self.finding.by_reader or self.finding.diagnosis else self.finding.lesion.confidence

    @property
    def suggested_age(self) -> str:
        if self.finding.lesion.age:
            return self.finding.lesion.age
        density = self.extent.density
        return density.age if density else UNDETERMINED


def proposals(analysis: HeadAnalysis) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            f"{'blood' if blood else 'infarct'} {lesion.corner} {lesion.grades.size} {lesion.strength}", lesion, blood
        )
        for blood, lesions in ((True, analysis.blood), (False, analysis.infarcts))
        for lesion in lesions
    )


def list_findings(
    proposed: Sequence[Finding], touched: Sequence[Finding], extent_of: Callable[[Finding], Extent]
) -> tuple[Listed, ...]:
    """Blood first, then infarcts by strength, then the reader's own, then the weak candidates."""
    keys = {finding.key for finding in touched}
    # Each as it was proposed too, or a new run would bring back whatever the reader took away from it.
    seen = [*touched, *(_as_proposed(each) for each in touched if not each.by_reader)]

    def already_seen(proposal: Finding) -> bool:
        return proposal.key in keys or any(
            extent_of(proposal).share_within(extent_of(finding)) >= SAME_FINDING
            for finding in seen
            if _stands_for(finding, proposal)
        )

    findings = [each for each in touched if each.verdict != Verdict.REPLACED]
    findings += [proposal for proposal in proposed if not already_seen(proposal)]
    findings.sort(
        key=lambda each: (each.weak, not each.blood, each.by_reader, 0 if each.by_reader else -each.lesion.strength)
    )
    extents = {finding: extent_of(finding) for finding in findings}
    claimed: list[Extent] = []
    for finding in sorted((each for each in findings if each.reported), key=_claim_order):
        extents[finding] = extents[finding].without(claimed)
        claimed.append(extents[finding])
    return tuple(Listed(number, finding, extents[finding]) for number, finding in enumerate(findings, 1))


def with_finding(touched: Sequence[Finding], finding: Finding, **changes: object) -> tuple[Finding, ...]:
    """The touched findings, with this one changed or added."""
    changed = replace(finding, **changes)  # type: ignore[arg-type]
    if any(each.key == finding.key for each in touched):
        return tuple(changed if each.key == finding.key else each for each in touched)
    return (*touched, changed)


def _as_proposed(finding: Finding) -> Finding:
    return replace(finding, key=f"{finding.key} as proposed", cut=OUTLINE, strokes=())


def _stands_for(finding: Finding, proposal: Finding) -> bool:
    """Putting aside a weak candidate, or a drawing of one's own, does not settle a finding in the same place."""
    taken_up = finding.reported or finding.verdict == Verdict.REPLACED
    settles = taken_up or not (finding.by_reader or (finding.weak and not proposal.weak))
    return settles and finding.blood == proposal.blood


def _claim_order(finding: Finding) -> tuple[bool, bool]:
    """Where findings overlap, blood keeps its voxels unless the reader has accepted only the infarct."""
    return finding.verdict != Verdict.ACCEPTED, not finding.blood
