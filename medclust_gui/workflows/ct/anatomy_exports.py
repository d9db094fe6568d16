"""The anatomy in sentences, in the summary, in a sheet and as label maps. What is only proposed always says so."""

from typing import Any

import numpy as np

from medclust_gui.ct.anatomy.aspects import Call, ProposedAspects
from medclust_gui.ct.lesion import OLD
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.ct.anatomy import fit, measured_shift, proposal_of
from medclust_gui.workflows.ct.anatomy_scoring import confirmed_scores
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy

Line = tuple[str, bool]  # a sentence, and whether the reader has confirmed it
LEAST_SHIFT_MM = 2.0  # a normal septum lies within this of the midline
WHAT_COUNTS = "only recent infarct in ten MCA regions counts."
REGION_COLUMNS = ("side", "region", "mean_hu", "other_side_hu", "infarct_share", "proposed", "confirmed")


def score_text(proposed: ProposedAspects) -> str:
    """Such as "7 (6–7)"."""
    return (
        f"{proposed.score} ({proposed.lowest}–{proposed.score})"
        if proposed.called(Call.DOUBTFUL)
        else str(proposed.score)
    )


def aspects_lines(study: CtStudy) -> list[Line]:
    """The lower score first. A side that is clear goes unsaid beside one that is not."""
    proposal, scores = proposal_of(study), confirmed_scores(study)
    lines = [
        (f"ASPECTS {each.score}, {each.side}" + (f" ({', '.join(each.affected)})." if each.affected else "."), True)
        for each in sorted(scores.values(), key=lambda each: each.score)
    ]
    waiting = [each for each in proposal.aspects if each.side not in scores]
    for each in sorted(waiting, key=lambda each: (each.score, each.lowest)):
        calls = [
            f"{call} {', '.join(names)}" for call in (Call.AFFECTED, Call.DOUBTFUL) if (names := each.called(call))
        ]
        if calls:
            lines.append((f"Proposed ASPECTS {score_text(each)}, {each.side}: {'; '.join(calls)}.", False))
    if not lines and waiting:
        lines = [("Proposed ASPECTS 10 on both sides.", False)]
    if lines and not lines[-1][1] and (left_out := _left_out(study)):
        lines[-1] = (f"{lines[-1][0]} No point is taken for {left_out}: {WHAT_COUNTS}", False)
    if not lines and proposal.why_not and study.run.prepared.assessable and not study.state.signature:
        return [(f"No ASPECTS is proposed. {proposal.why_not}", False)]
    return lines


def _left_out(study: CtStudy) -> str:
    """The findings that cost no point, beside which a high score would falsely reassure."""
    whole = {each.side for each in proposal_of(study).aspects if not each.called(Call.AFFECTED)}
    infarcts = counted_findings(study, blood=False)
    numbers = [str(each.number) for each in infarcts if each.age == OLD or each.side in whole]
    named = ["the blood"] if counted_findings(study, blood=True) else []
    if numbers:
        named.append(f"{'findings' if numbers[1:] else 'finding'} {', '.join(numbers)}")
    return " and ".join(named)


def shift_lines(study: CtStudy) -> list[Line]:
    """The midline shift, then the ventricles' volume."""
    anatomy, volume = proposal_of(study).anatomy, study.source.volume
    measured, lines = measured_shift(study), []
    if measured:
        towards = ""
        if anatomy and measured.length_mm(volume.geometry) >= LEAST_SHIFT_MM:
            # Whichever end the reader began at, the middle of the ruler lies on the side of the shift.
            row, column = np.mean([measured.start, measured.end], axis=0)
            towards = f" to the {anatomy.midline.side((measured.index, row, column))}"
        lines.append((f"{measured.in_words(volume)}{towards}, slice {measured.index + 1}.", True))
    elif anatomy and anatomy.shift is None:
        lines.append(("No midline shift is proposed: the septum could not be seen.", False))
    elif anatomy and anatomy.shift and anatomy.shift.mm < LEAST_SHIFT_MM:
        lines.append((f"Proposed midline shift: under {LEAST_SHIFT_MM:.0f} mm.", False))
    elif anatomy and (shift := anatomy.shift):
        lines.append(
            (f"Proposed midline shift {shift.mm:.1f} mm to the {shift.towards}, slice {shift.index + 1}.", False)
        )
    if anatomy and anatomy.ventricles_ml is not None:
        lines.append((f"Ventricles about {anatomy.ventricles_ml:.0f} mL.", False))
    return lines


def summary(study: CtStudy) -> dict[str, Any]:
    proposal = proposal_of(fit(study))
    anatomy, aspects = proposal.anatomy, proposal.aspects[::-1]
    shift, ventricles_ml = (anatomy.shift, anatomy.ventricles_ml) if anatomy else (None, None)
    return {
        "aspects_confirmed": {side: each.score for side, each in confirmed_scores(study).items()} or None,
        "aspects_proposed": {each.side: each.score for each in aspects} or None,
        "aspects_proposed_lowest": {each.side: each.lowest for each in aspects} or None,
        "aspects_not_proposed_because": proposal.why_not or None,
        "midline_shift_proposed_mm": round(shift.mm, 1) if shift else None,
        "midline_shift_proposed_towards": shift.towards if shift and shift.mm >= LEAST_SHIFT_MM else None,
        "ventricles_ml": None if ventricles_ml is None else round(ventricles_ml, 1),
    }


def sheets(study: CtStudy) -> list[Sheet]:
    """A row for each region, if a score is proposed."""
    scores, rows = confirmed_scores(study), []
    for proposed in proposal_of(fit(study)).aspects:
        score = scores.get(proposed.side)
        for region in proposed.regions:
            confirmed = score and str(Call.AFFECTED if region.name in score.affected else Call.CLEAR)
            rows.append(
                (proposed.side, region.name, region.mean_hu, region.other_hu, region.share, str(region.call), confirmed)
            )
    return [Sheet.from_rows("aspects", REGION_COLUMNS, rows)] if rows else []


def maps(study: CtStudy) -> dict[str, np.ndarray]:
    """On the acquired voxels, by file name. Empty where no anatomy could be laid on."""
    anatomy = proposal_of(fit(study)).anatomy
    if anatomy is None:
        return {}
    brain = study.run.prepared.brain_mask()
    return {
        name: np.stack([anatomy.on_slice(cells, index, plane.shape) * plane for index, plane in enumerate(brain)])
        for name, cells in (("aspects.nii.gz", anatomy.regions), ("territories.nii.gz", anatomy.territories))
    }
