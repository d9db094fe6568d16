"""The reader's ASPECTS beside the proposed one: changing it, confirming it, and questioning it before signing."""

import numpy as np

from medclust_gui.ct.anatomy.aspects import Call
from medclust_gui.ct.anatomy.names import RIGHT, Region
from medclust_gui.ct.lesion import OLD, SIDES, Voxel
from medclust_gui.ct.reading.edits import ASPECTS_REGIONS, Aspects, Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.workflows.ct.anatomy import proposal_of
from medclust_gui.workflows.ct.results import counted_findings, findings_of
from medclust_gui.workflows.ct.source import CtStudy

FAR_APART = 3  # points between the reader's score and the nearer end of the proposed range


def confirmed_scores(study: CtStudy) -> dict[str, Aspects]:
    return {each.side: each for each in study.state.edits.aspects}


def standing_scores(study: CtStudy) -> dict[str, Aspects]:
    """By side: the reader's score, or else the proposed one."""
    proposed = {each.side: Aspects(each.side, each.called(Call.AFFECTED)) for each in proposal_of(study).aspects}
    return proposed | confirmed_scores(study)


def region_at(study: CtStudy, voxel: Voxel) -> tuple[str, str] | None:
    """The side and the name of the region under a voxel."""
    anatomy = proposal_of(study).anatomy
    value = int(anatomy.on_slice(anatomy.regions, voxel[0], (1, 1), voxel[1:])[0, 0]) if anatomy else 0
    return ("right" if value > RIGHT else "left", Region((value - 1) % RIGHT + 1).name) if value else None


def slice_of(study: CtStudy, region: str) -> int | None:
    """The slice that shows most of a region, on the two sides together."""
    anatomy = proposal_of(study).anatomy
    if anatomy is None:
        return None
    areas = np.isin(anatomy.regions, (Region[region], Region[region] + RIGHT)).sum(axis=(1, 2))
    group = anatomy.grid.groups[int(np.argmax(areas))]
    return group[len(group) // 2]


def scoring_slice(study: CtStudy, index: int) -> int:
    """This slice if it shows any region, and else the level of the basal ganglia."""
    anatomy = proposal_of(study).anatomy
    slab = anatomy.grid.slab_of(index) if anatomy else None
    if anatomy is None or (slab is not None and anatomy.regions[slab].any()):
        return index
    return slice_of(study, Region.L.name) or index


def toggle_region(study: CtStudy, side: str, region: str) -> CtStudy:
    """That side's score becomes the reader's own, starting from the proposed one."""
    affected = set(standing_scores(study).get(side, Aspects(side)).affected) ^ {region}
    changed = Aspects(side, tuple(name for name in ASPECTS_REGIONS if name in affected))
    return _scored(study, confirmed_scores(study) | {side: changed})


def confirm_scores(study: CtStudy) -> CtStudy:
    """Both sides as they stand. A side with neither a score nor a proposal has no region affected."""
    return _scored(study, {side: Aspects(side) for side in SIDES} | standing_scores(study))


def clear_scores(study: CtStudy) -> CtStudy:
    return _scored(study, {})


def signing_doubts(study: CtStudy) -> list[str]:
    """Where the reader's score and the rest of the reading disagree."""
    scores, doubts = confirmed_scores(study), []
    recent = [each for each in counted_findings(study, blood=False) if each.age != OLD]
    infarcted = {each.side for each in recent}
    for side, other in (SIDES, SIDES[::-1]):
        if side not in scores or other not in infarcted or side in infarcted:
            continue
        if scores[side].affected or other not in scores:
            doubts.append(f"ASPECTS {scores[side].score} is for the {side} side, but the infarct is on the {other}.")
    dismissed = {each.side for each in findings_of(study) if _is_dismissed(each)} - infarcted
    doubts += [
        f"ASPECTS {each.score} stands on the {side}, where you have ruled out the finding as a recent infarct."
        for side, each in scores.items()
        if each.affected and side in dismissed
    ]
    for proposed in proposal_of(study).aspects:
        score = scores[proposed.side].score if proposed.side in scores else proposed.score
        if score >= proposed.score + FAR_APART or score <= proposed.lowest - FAR_APART:
            doubts.append(f"ASPECTS on the {proposed.side} is scored {score}, but {proposed.score} was proposed.")
    return doubts


def _is_dismissed(listed: Listed) -> bool:
    """An infarct finding that the reader has rejected, called old, or called something else."""
    finding = listed.finding
    ruled_out = finding.verdict == Verdict.REJECTED or finding.age == OLD or bool(finding.diagnosis)
    return ruled_out and not (finding.blood or finding.weak)


def _scored(study: CtStudy, by_side: dict[str, Aspects]) -> CtStudy:
    scores = tuple(by_side[side] for side in SIDES if side in by_side)
    return study if scores == study.state.edits.aspects else study.edited(aspects=scores)
