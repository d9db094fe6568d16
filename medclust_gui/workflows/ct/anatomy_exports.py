"""The anatomy in sentences, in the summary, in a sheet and as label maps. What is only proposed always says so."""

from typing import Any

import numpy as np

from medclust_gui.ct.anatomy.aspects import Call, ProposedAspects
from medclust_gui.ct.lesion import OLD
from medclust_gui.ct.reading.edits import Measurement
from medclust_gui.formats.table.export import Sheet
from medclust_gui.workflows.ct.anatomy import fit, measured_shift, proposal_of, proposed_shift, true_midline
from medclust_gui.workflows.ct.anatomy_scoring import confirmed_scores
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy

Line = tuple[str, bool]  # a sentence, and whether the reader has confirmed it
Row = tuple[object, ...]
LEAST_SHIFT_MM = 2.0  # a normal septum lies within this of the midline
REGION_COLUMNS = ("side", "region", "mean_hu", "other_side_hu", "infarct_share", "proposed", "confirmed")
SCORE_COLUMNS = ("measure", "side", "status", "value", "lowest")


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
    if lines and not lines[-1][1]:
        lines[-1] = (" ".join([lines[-1][0], *_left_out(study)]), False)
    if not lines and proposal.why_not and study.run.prepared.assessable and not study.state.signature:
        return [(f"No ASPECTS is proposed. {proposal.why_not}", False)]
    return lines


def _left_out(study: CtStudy) -> list[str]:
    """Why some findings cost no point, since beside them a high score would falsely reassure."""
    whole = {each.side for each in proposal_of(study).aspects if not each.called(Call.AFFECTED)}
    sentences = ["Blood is not scored."] if counted_findings(study, blood=True) else []
    for each in counted_findings(study, blood=False):
        if each.age == OLD:
            sentences.append(
                f"Finding {each.number} costs no point, {'being' if each.finding.age else 'if it is'} old."
            )
        elif each.side in whole:
            sentences.append(f"Finding {each.number} holds too little of these MCA regions to cost a point.")
    return sentences


def shift_lines(study: CtStudy) -> list[Line]:
    """The midline shift, then the ventricles' volume."""
    anatomy, volume = proposal_of(study).anatomy, study.source.volume
    measured, lines = measured_shift(study), []
    if measured:
        towards = f" to the {side}" if (side := _towards(study, measured)) else ""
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


def _towards(study: CtStudy, shift: Measurement | None) -> str | None:
    """None for a shift too slight to have a direction, or without a true midline to tell it by."""
    midline = true_midline(study)
    if shift is None or midline is None or shift.length_mm(study.source.volume.geometry) < LEAST_SHIFT_MM:
        return None
    # Whichever end the reader began at, the middle of the ruler lies on the side of the shift.
    row, column = np.mean([shift.start, shift.end], axis=0)
    return midline.side((shift.index, row, column))


def summary(study: CtStudy) -> dict[str, Any]:
    proposal = proposal_of(fit(study))
    anatomy, aspects = proposal.anatomy, proposal.aspects[::-1]
    shift, ventricles_ml = (anatomy.shift, anatomy.ventricles_ml) if anatomy else (None, None)
    return {
        "aspects_confirmed": {side: each.score for side, each in confirmed_scores(study).items()} or None,
        "aspects_proposed": {each.side: each.score for each in aspects} or None,
        "aspects_proposed_lowest": {each.side: each.lowest for each in aspects} or None,
        "aspects_not_proposed_because": proposal.why_not or None,
        "midline_shift_towards": _towards(study, measured_shift(study)),
        "midline_shift_proposed_mm": round(shift.mm, 1) if shift else None,
        "midline_shift_proposed_towards": shift.towards if shift and shift.mm >= LEAST_SHIFT_MM else None,
        "ventricles_ml": None if ventricles_ml is None else round(ventricles_ml, 1),
    }


def sheets(study: CtStudy) -> list[Sheet]:
    """Those that have any rows."""
    fit(study)
    tables = (("aspects", REGION_COLUMNS, _region_rows(study)), ("scores", SCORE_COLUMNS, _score_rows(study)))
    return [Sheet.from_rows(name, columns, rows) for name, columns, rows in tables if rows]


def _score_rows(study: CtStudy) -> list[Row]:
    """The reader's own stand even where nothing could be proposed."""
    proposal, volume = proposal_of(study), study.source.volume
    rows: list[Row] = [
        ("aspects", side, "confirmed", each.score, None) for side, each in confirmed_scores(study).items()
    ]
    rows += [("aspects", each.side, "proposed", each.score, each.lowest) for each in proposal.aspects]
    for status, shift in (("confirmed", measured_shift(study)), ("proposed", proposed_shift(study))):
        if shift and volume.calibrated:
            mm = round(shift.length_mm(volume.geometry), 1)
            rows.append(("midline_shift_mm", _towards(study, shift), status, mm, None))
    if proposal.anatomy and proposal.anatomy.ventricles_ml is not None:
        rows.append(("ventricles_ml", None, "proposed", round(proposal.anatomy.ventricles_ml, 1), None))
    return rows


def _region_rows(study: CtStudy) -> list[Row]:
    scores = confirmed_scores(study)
    rows: list[Row] = []
    for proposed in proposal_of(study).aspects:
        score = scores.get(proposed.side)
        for region in proposed.regions:
            confirmed = score and str(Call.AFFECTED if region.name in score.affected else Call.CLEAR)
            rows.append(
                (proposed.side, region.name, region.mean_hu, region.other_hu, region.share, str(region.call), confirmed)
            )
    return rows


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
