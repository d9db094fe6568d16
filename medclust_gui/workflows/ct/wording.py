"""A scan's results in words, the same on screen, in the report and for dictation. A guess is never given as a fact."""

from medclust_gui.ct.analysis import UNKNOWN_SIDE
from medclust_gui.ct.brain.coverage import Coverage
from medclust_gui.ct.lesion import OLD, RECENT, UNDETERMINED
from medclust_gui.ct.reading.edits import BLOOD, INFARCT, Gauge, Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.jobs.wording import capitalised
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy

HAEMORRHAGE = "Haemorrhage is never excluded by this analysis."
NO_FINDING = "No infarct finding. This does not exclude an infarct."
NO_FINDING_IN_VIEW = "No infarct finding in what is shown, but part of the brain is missing."
UNAIDED = "The reader, unaided, has marked no infarct."
_BLEEDS = {
    "parenchymal": "parenchymal haematoma",
    "ventricular": "intraventricular blood",
    "subarachnoid": "subarachnoid blood",
    "subdural": "subdural haematoma",
    "epidural": "epidural haematoma",
    "extra-axial": "extra-axial haematoma",
}
_SIDE_PHRASES = {
    "midline": "in the midline",
    "probably midline": "probably in the midline",
    "bilateral": "on both sides",
    "probably bilateral": "probably on both sides",
    "probably left": "probably on the left",
    "probably right": "probably on the right",
}
_TERRITORIES = {
    "Watershed": "watershed",
    "Deep perforators": "deep perforator territory",
    "Cerebellum": "cerebellum",
    "Brainstem": "brainstem",
}


def marks_of(study: CtStudy) -> tuple[str, ...]:
    """Synthetic, contrast, bone kernel: from the tags at first, and from the image too once it is analysed."""
    return study.run.prepared.marks if study.state.run else study.source.volume.marks


def cautions(study: CtStudy) -> dict[str, str]:
    """What limits this read, and so must stay in sight: a tag for the image, and the sentence behind it."""
    if study.state.run is None:
        return {}
    found, notes = {}, study.run.prepared.notes
    if missing := partial_coverage(study):
        found[f"only {missing.share:.0%} of the brain"] = missing.text
    if metal := next((note for note in notes if note.startswith("Metal")), ""):
        found["metal"] = metal
    return found


def partial_coverage(study: CtStudy) -> Coverage | None:
    coverage = study.run.prepared.coverage
    return coverage if coverage and coverage.is_partial else None


def millilitres(value: float) -> str:
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"


def range_text(listed: Listed) -> str:
    return "–".join(dict.fromkeys(map(millilitres, listed.range_ml)))


def slices_text(listed: Listed) -> str:
    slices = listed.extent.slices
    return "–".join(dict.fromkeys(str(index + 1) for index in slices[[0, -1]])) if len(slices) else "none"


def slices_phrase(listed: Listed) -> str:
    return f"{'slice' if len(listed.extent.slices) == 1 else 'slices'} {slices_text(listed)}"


def side_text(listed: Listed) -> str:
    if listed.side == UNKNOWN_SIDE:
        return "side unknown"
    where = listed.laterality
    other = "right" if where.side == "left" else "left"
    both = "bilateral" if where.even else f"{where.side} more than {other}"
    text = "midline" if where.at_midline else both if where.both_sides else where.side
    return text if where.certain else f"probably {text}"


def short_side(listed: Listed) -> str:
    where = listed.laterality
    both = "both" if where.even else "L > R" if where.side == "left" else "R > L"
    text = "midline" if where.at_midline else both if where.both_sides else where.side
    return text if where.certain else f"{text}?"


def density_text(listed: Listed) -> str:
    density = listed.extent.density
    if density is None:
        return ""
    where = listed.laterality
    comparable = density.mirror_hu is not None and not (listed.finding.blood or where.at_midline or where.even)
    mirror = f" against {density.mirror_hu:.0f} HU on the mirror side" if comparable else ""
    return f"{density.mean_hu:.0f} HU{mirror}"


def what_text(listed: Listed) -> str:
    finding = listed.finding
    if finding.verdict == Verdict.ACCEPTED or finding.diagnosis:
        return capitalised(finding.type)
    return "Suspected blood" if finding.blood else "Infarct candidate"


def territory_text(territory: str) -> str:
    return _TERRITORIES.get(territory, f"{territory} territory")


def finding_sentence(listed: Listed) -> str:
    """Only what was measured, and what the reader has confirmed."""
    finding, spread = listed.finding, range_text(listed)
    where = _where(listed) + (f" ({finding.place})" if finding.place else "")
    parts = [f"{capitalised(_diagnosis(listed))}{where}"]
    if finding.type == INFARCT and finding.age == UNDETERMINED:
        parts.append("of undetermined age")
    parts.append(f"{millilitres(listed.volume_ml)} mL" + (f" (range {spread})" if "–" in spread else ""))
    parts += [density_text(listed), slices_phrase(listed)]
    return ", ".join(filter(None, parts)) + (". Not yet reviewed." if finding.undecided else ".")


def _diagnosis(listed: Listed) -> str:
    finding, what = listed.finding, what_text(listed).lower()
    if finding.type == BLOOD and finding.compartment:
        return what.replace(BLOOD, _BLEEDS[finding.compartment])
    return f"{finding.age} {what}" if finding.type == INFARCT and finding.age in (RECENT, OLD) else what


def _where(listed: Listed) -> str:
    finding, side = listed.finding, side_text(listed)
    territory = territory_text(finding.territory) if finding.type == INFARCT and finding.territory else ""
    if side in ("left", "right"):
        return f" in the {side} {territory}" if territory else f" on the {side}"
    side = _SIDE_PHRASES.get(side, side)
    return f" in the {territory}, {side}" if territory else f", {side}"


def haemorrhage_text(study: CtStudy) -> str:
    return f"Further {HAEMORRHAGE.lower()}" if counted_findings(study, blood=True) else HAEMORRHAGE


def absence_text(study: CtStudy) -> str:
    """What stands in place of infarct findings when there are none, or beside them if more could be missed."""
    if study.state.unaided:
        return UNAIDED
    analysis = study.run.prepared
    missing = partial_coverage(study)
    if analysis.assessable:
        return NO_FINDING_IN_VIEW if missing else NO_FINDING
    if missing and missing.text == analysis.not_assessable_because:  # which `cautions` has said in full
        return "Infarcts could not be assessed, because part of the brain is missing."
    return f"Infarcts could not be assessed. {analysis.not_assessable_because}"


def measurement_lines(study: CtStudy) -> list[str]:
    """The midline shift aside, which is told with the anatomy."""
    volume, names = study.source.volume, {Gauge.RULER: "Distance", Gauge.ROI: "Region"}
    shown = [each for each in study.state.edits.measurements if each.gauge in names]
    return [f"{names[each.gauge]} {each.in_words(volume)}, slice {each.index + 1}." for each in shown]
