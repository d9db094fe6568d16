"""What is laid over the axial image: tints, lines, and the words that explain them."""

import numpy as np

from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.edits import BLOOD, INFARCT
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.traces import (
    DASHED,
    DOTTED,
    Trace,
    contours,
    finding_traces,
    line_trace,
    measurement_trace,
)
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import colour_table
from medclust_gui.ui.ct.aspects_overlay import region_traces
from medclust_gui.ui.ct.handles import measurements_shown
from medclust_gui.ui.ct.viewing import Difference, Layout, Viewing
from medclust_gui.workflows.ct.anatomy import true_midline
from medclust_gui.workflows.ct.results import FINDING_COLOURS, label_map_of, part_colours
from medclust_gui.workflows.ct.source import CtStudy

FINDING_FILL = 0.6  # of the tissues' opacity, since the reader must judge the density beneath
EVIDENCE_OPACITY = 0.7  # where the evidence is strongest
CROSS_GAP = 0.05  # of the image
_AGREEMENT_COLOURS = ("#000000", "#ff6a13", "#1f8fff", "#ffffff")


def axial_tints(viewing: Viewing, evidence: Evidence | None) -> list[np.ndarray]:
    look, study, section = viewing.look, viewing.session.study, viewing.section
    label_map, run = label_map_of(study), study.run
    if look.difference is not None:
        return [_agreement(viewing, look.difference)]
    if look.evidence:
        return [] if evidence is None else _evidence(viewing, evidence)
    tints, unmarked = [], np.zeros(FIRST_FREE_LABEL, np.uint32)
    if look.membership:
        shades = slices.tints(colour_table("sequential")[np.rint(_memberships(viewing) * 255).astype(int), :3], 0.75)
        tints.append(np.r_[unmarked, shades][section.marks(run.prepared.codes.__getitem__)])
    elif shows_tissues(viewing):
        tints.append(tissue_tint(viewing, section.marks(label_map.parts)))
    if look.boundary:
        doubtful = slices.tints_of(["#ff2fd0"], 0.7) * run.clustering.boundary
        tints.append(np.r_[unmarked, doubtful][section.marks(run.prepared.codes.__getitem__)])
    return tints


def has_evidence(study: CtStudy) -> bool:
    return bool(study.run.prepared.finder) and not study.state.unaided


def shows_tissues(viewing: Viewing) -> bool:
    """Not beside a reflection or another scan, which the slice must look like."""
    return viewing.look.tissues and viewing.look.layout not in (Layout.MIRROR, Layout.COMPARE)


def tissue_tint(viewing: Viewing, parts: np.ndarray) -> np.ndarray:
    look, colours = viewing.look, part_colours(viewing.session.study)
    strengths = np.r_[np.zeros(FIRST_FREE_LABEL), np.ones(len(colours) - FIRST_FREE_LABEL)]
    strengths[[Label.INFARCT, Label.HYPERDENSE]] = FINDING_FILL, 2 * FINDING_FILL
    strengths[[FIRST_FREE_LABEL + at for at in viewing.session.hidden]] = 0
    if look.outline:
        parts, strengths = slices.borders(parts * (strengths > 0).take(parts, mode="clip")), strengths * 4
    return slices.tints_of(colours, (strengths * look.opacity).clip(max=1)).take(parts, mode="clip")


def legend(viewing: Viewing) -> str:
    look, session = viewing.look, viewing.session
    if not session.has_run:
        return ""
    if not look.overlay:
        return "Overlay hidden (O)"
    if look.difference is not None:
        own, other = look.difference.whose
        return f"{look.difference.name}\nOrange: only {own}\nBlue: only {other}\nWhite: both"
    if look.evidence:
        return "Evidence\nOrange: infarct\nRed: blood" if has_evidence(session.study) else "No evidence map"
    if look.regions:
        return "ASPECTS: a click toggles a region" if true_midline(session.study) else "No ASPECTS regions"
    names = {session.study.partition.clusters[at].title for at in session.selected}
    whose = ", ".join(sorted(names)) or "own cluster"
    return f"Membership of {whose}\nPurple: 0\nYellow: 1" if look.membership else ""


def axial_traces(viewing: Viewing) -> list[Trace]:
    look, study = viewing.look, viewing.session.study
    analysis, traces = study.run.prepared, []
    if look.brain_outline:
        traces.append(Trace(contours(viewing.section.marks(analysis.brain_mask)), SCREEN.accent))
    mirrored = look.layout == Layout.MIRROR
    midline = analysis.midline if mirrored else true_midline(study) or analysis.midline
    if midline is not None and (look.midline or mirrored):
        front, back = midline.ends(look.index)
        traces.append(line_trace(front, back, SCREEN.accent if midline.trusted else SCREEN.warning, DASHED))
    if look.regions:
        traces += region_traces(study, viewing.section)
    if look.layout == Layout.PLANES:
        traces += cross(look.voxel[1:], analysis.codes.shape[1:])
    return traces + (outlines(viewing) if look.difference is None else [])


def outlines(viewing: Viewing) -> list[Trace]:
    """Worked out once for the viewports that share them."""
    look = viewing.look
    return list(
        viewing.cache.get("outlines", (viewing.section, viewing.listed, look.finding), lambda: _outlines(viewing))
    )


def _outlines(viewing: Viewing) -> list[Trace]:
    traces, section = [], viewing.section
    for listed in viewing.listed:
        selected = listed.finding.key == viewing.look.finding
        if listed.finding.reported or selected or listed.finding.weak:
            traces += finding_traces(listed, *section.levels(listed.extent), selected)
    return traces


def measurement_traces(viewing: Viewing) -> list[Trace]:
    own = viewing.session.study.state.edits.measurements
    shown = measurements_shown(viewing).items()
    return [measurement_trace(each, viewing.volume, each not in own, offset) for each, offset in shown]


def cross(at: tuple[int, ...], shape: tuple[int, ...]) -> list[Trace]:
    """Four arms that stop short of the point, which is what the reader wants to see."""
    arms = []
    for axis, size in enumerate(shape):
        for way, end in ((-1, 0), (1, size - 1)):
            start = float(np.clip(at[axis] + way * CROSS_GAP * size, 0, size - 1))
            arms.append([(each, at[1]) if axis == 0 else (at[0], each) for each in (start, end)])
    return [line_trace(start, end, SCREEN.accent, DOTTED) for start, end in arms]


def _evidence(viewing: Viewing, evidence: Evidence) -> list[np.ndarray]:
    both = viewing.section.marks(
        lambda index: (np.dstack(evidence.on_slice(index)) * 255).astype(np.uint8).view("<u2")[..., 0]
    )
    ramp = np.linspace(0, EVIDENCE_OPACITY, 256)
    return [
        slices.tints_of([FINDING_COLOURS[name]] * 256, ramp).take(strength)
        for name, strength in ((INFARCT, both & 255), (BLOOD, both >> 8))
    ]


def _memberships(viewing: Viewing) -> np.ndarray:
    """Of each item in the run's clusters behind the selected ones, or else in its own."""
    study, selected = viewing.session.study, viewing.session.selected
    memberships = study.run.clustering.memberships(study.run.prepared.space)
    if not selected:
        return memberships.max(axis=1)
    behind = np.unique(study.run.clustering.labels[study.partition.members(selected)])
    return memberships[:, behind].sum(axis=1).clip(0, 1)


def _agreement(viewing: Viewing, difference: Difference) -> np.ndarray:
    label_map, section = label_map_of(viewing.session.study), viewing.section
    own = label_map.label_of_part[section.marks(label_map.parts)] == difference.own
    who = own + 2 * np.isin(section.marks(difference.labels.__getitem__), difference.theirs)
    return slices.tints_of(_AGREEMENT_COLOURS, np.array([0, 0.7, 0.7, 0.25]))[who]
