"""A scan's results in words, the same on screen, in the report and for dictation."""

from medclust_gui.ct.analysis import UNKNOWN_SIDE
from medclust_gui.ct.reading.edits import AGES, Aspects, Gauge, Verdict
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.review.project import Headline
from medclust_gui.workflows.ct.results import counted_findings
from medclust_gui.workflows.ct.source import CtStudy

HAEMORRHAGE = "Haemorrhage is never excluded by this analysis."
NO_FINDING = "No infarct finding. This does not exclude an infarct."


def marks_of(study: CtStudy) -> tuple[str, ...]:
    """Synthetic, contrast, bone kernel: from the tags at first, and from the image too once it is analysed."""
    return study.run.prepared.marks if study.state.run else study.source.volume.marks


def millilitres(value: float) -> str:
    return f"{value:.1f}" if value < 100 else f"{value:.0f}"


def range_text(listed: Listed) -> str:
    return "–".join(dict.fromkeys(map(millilitres, listed.range_ml)))


def slices_text(listed: Listed) -> str:
    slices = listed.extent.slices
    return "–".join(dict.fromkeys(str(index + 1) for index in slices[[0, -1]])) if len(slices) else "none"


def side_text(listed: Listed) -> str:
    if listed.side == UNKNOWN_SIDE:
        return "side unknown"
    where = listed.laterality
    other = "right" if where.side == "left" else "left"
    text = "midline" if where.at_midline else f"{where.side} more than {other}" if where.both_sides else where.side
    return text if where.certain else f"probably {text}"


def short_side(listed: Listed) -> str:
    where = listed.laterality
    both = "L > R" if where.side == "left" else "R > L"
    return ("midline" if where.at_midline else both if where.both_sides else where.side) + "?" * (not where.certain)


def density_pair(listed: Listed) -> str:
    """Its mean HU, then the mirror side's."""
    density = listed.extent.density
    values = (density.mean_hu, density.mirror_hu) if density else (None, None)
    return "/".join("–" if value is None else f"{value:.0f}" for value in values)


def density_text(listed: Listed) -> str:
    density = listed.extent.density
    if density is None:
        return ""
    mirror = "" if density.mirror_hu is None else f" against {density.mirror_hu:.0f} HU on the mirror side"
    return f"{density.mean_hu:.0f} HU{mirror}"


def what_text(listed: Listed) -> str:
    finding = listed.finding
    if finding.verdict == Verdict.ACCEPTED:
        return "Blood" if finding.blood else "Infarct"
    return "Suspected blood" if finding.blood else "Infarct candidate"


def finding_sentence(listed: Listed) -> str:
    finding = listed.finding
    parts = [what_text(listed), side_text(listed), finding.territory and f"{finding.territory} territory"]
    parts += [finding.age or (listed.age and f"density suggests {listed.age}")]
    spread = range_text(listed)  # a drawn finding has none
    parts += [f"{millilitres(listed.volume_ml)} mL" + f" (range {spread})" * ("–" in spread), density_text(listed)]
    parts += [f"slice{'s' * (len(listed.extent.slices) > 1)} {slices_text(listed)}"]
    return ", ".join(filter(None, parts)) + ("." if not finding.undecided else ". Not yet reviewed.")


def absence_text(study: CtStudy) -> str:
    """What stands in place of infarct findings when there are none."""
    analysis = study.run.prepared
    return NO_FINDING if analysis.assessable else f"Infarcts could not be assessed. {analysis.not_assessable_because}"


def infarcts_by_age(study: CtStudy) -> dict[str, list[Listed]]:
    infarcts = counted_findings(study, blood=False)
    groups = {age or "undated": [each for each in infarcts if each.age == age] for age in (*AGES, "")}
    return {age: group for age, group in groups.items() if group}


def aspects_text(aspects: Aspects) -> str:
    return f"ASPECTS {aspects.score}, {aspects.side}" + (
        f" ({', '.join(aspects.affected)})." if aspects.affected else "."
    )


def reader_lines(study: CtStudy) -> list[str]:
    """The scores and measurements that the reader made."""
    edits, volume = study.state.edits, study.source.volume
    names = {Gauge.RULER: "Distance ", Gauge.SHIFT: "", Gauge.ROI: "Region "}
    measured = [f"{names[each.gauge]}{each.in_words(volume)}, slice {each.index + 1}." for each in edits.measurements]
    return [*map(aspects_text, edits.aspects), *measured]


def finding_lines(study: CtStudy) -> list[str]:
    infarcts = [finding_sentence(each) for group in infarcts_by_age(study).values() for each in group]
    if not infarcts or not study.run.prepared.assessable:
        infarcts.append(absence_text(study))
    return [*map(finding_sentence, counted_findings(study, blood=True)), *infarcts, *reader_lines(study), HAEMORRHAGE]


def dictation_text(study: CtStudy) -> str:
    marks = f" ({', '.join(marks_of(study))})" if marks_of(study) else ""
    return "\n".join([f"MedClust head CT analysis{marks}. {study.status}.", *finding_lines(study)])


def headline(study: CtStudy) -> Headline:
    if study.state.run is None:
        return Headline("Not analysed yet.")
    blood, infarcts = counted_findings(study, blood=True), counted_findings(study, blood=False)
    parts = [_total(group) for group in (blood, infarcts) if group]
    parts += [] if infarcts else [absence_text(study)]
    parts += [f"[{', '.join(marks_of(study))}]"] if marks_of(study) else []
    volume = round(sum(each.volume_ml for each in infarcts), 1) if infarcts or study.run.prepared.assessable else None
    return Headline(" ".join(parts), volume, urgent=bool(blood))


def _total(group: list[Listed]) -> str:
    more = (
        f" and {len(group) - 1} more, {millilitres(sum(each.volume_ml for each in group))} mL in all"
        if group[1:]
        else ""
    )
    return f"{what_text(group[0])}, {side_text(group[0])}, {millilitres(group[0].volume_ml)} mL{more}."
