"""A head CT in the PDF. Page one is the read; what follows is the detail behind it."""

from contextlib import suppress

from medclust_gui.ct.comparison.prior import Patient
from medclust_gui.ct.labels import Label
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.figures.ct.key_images import key_image, key_slices, other_scan_image, tissue_image
from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.figures.pdf.document import Block, Facts, Heading, Notice, PageBreak, Paragraph, Pictures, Table
from medclust_gui.jobs.errors import FileError
from medclust_gui.workflows.ct import changes, narrative, wording
from medclust_gui.workflows.ct.results import (
    counted_findings,
    findings_of,
    label_colours,
    label_map_of,
    label_naming,
    reported_findings,
    sizes_by_name,
)
from medclust_gui.workflows.ct.source import CtStudy

WITHHELD = "Left out with the identity, as free text can name the patient."
METHOD = (
    "Tissues are clusters of density within the brain mask. A range runs from a finding's sure core to its doubtful "
    "rim. Volumes are measured on the acquired slices, which are numbered from the lowest. The method can miss "
    "infarcts of the first hours, lacunes, the brainstem, and small or thin bleeds."
)


def blocks(study: CtStudy, anonymous: bool) -> list[Block]:
    ensure_application()
    marks = wording.marks_of(study)
    limits = [f"This series is marked as: {', '.join(marks)}."] if marks else []
    limits += wording.cautions(study).values()
    return [
        *([Notice(" ".join(limits))] if limits else []),
        *_impression(study, anonymous),
        Heading("Findings"),
        *_findings(study),
        *_comparison(study),
        *_key_images(study, anonymous),
        PageBreak(),
        *_details(study, anonymous),
    ]


def _impression(study: CtStudy, anonymous: bool) -> list[Block]:
    edits = study.state.edits
    found: list[Block] = []
    if edits.impression:
        found += [Heading("Impression"), Paragraph(WITHHELD if anonymous else edits.impression)]
    if edits.onset:
        found.append(Facts([("Onset, or last known well", WITHHELD if anonymous else edits.onset)]))
    return found


def _findings(study: CtStudy) -> list[Block]:
    found: list[Block] = []
    told = narrative.statements(study)
    if blood := counted_findings(study, blood=True):
        found.append(Notice(narrative.blood_total(blood), urgent=True))
    for each in (each for each in told if each.fact):
        found.append(Paragraph(f"{each.listed.number}. {each.fact}" if each.listed else each.fact))
        if each.suggestion:
            found.append(Paragraph(each.lines[-1], small=True))
    if proposed := [each.suggestion for each in told if not each.fact]:
        found.append(Notice("\n".join(["Not confirmed by the reader:", *proposed])))
    return [*found, Paragraph(wording.haemorrhage_text(study))]


def _comparison(study: CtStudy) -> list[Block]:
    prior = study.state.edits.prior
    if prior is None:
        return []
    first, *rest = changes.comparison_lines(study, prior)
    strange = prior.patient == Patient.OTHER
    opening = Notice(first, urgent=strange) if strange or prior.doubt else Paragraph(first)
    return [Heading("Comparison"), opening, *([Paragraph("\n".join(rest))] if rest else [])]


def _key_images(study: CtStudy, anonymous: bool) -> list[Block]:
    if not study.source.volume.calibrated:
        if anonymous:
            return [Paragraph("The picture is left out, because a name may be burnt into it.", small=True)]
        key = ""
    elif reported_findings(study):
        key = "Brain window, 80/40. Solid: accepted. Dashed: not reviewed. Dotted: the doubtful rim."
    else:
        key = "Brain window, 80/40."
    pictures = [key_image(study, index, why) for index, why in key_slices(study).items()]
    if prior := study.state.edits.prior:
        with suppress(FileError):  # the export's notes say that the scan is gone
            pictures.insert(1, other_scan_image(study, prior, next(iter(key_slices(study)))))
    return [Heading("Key images"), Pictures(pictures), *([Paragraph(key, small=True)] if key else [])]


def _details(study: CtStudy, anonymous: bool) -> list[Block]:
    calibrated, analysis = study.source.volume.calibrated, study.run.prepared
    found: list[Block] = []
    if reported := reported_findings(study):
        header = ["No.", "Type", "Side", "mL", "Range, mL", "Slices", "Age", "Confidence", "Decision"]
        found += [Heading("Findings in figures"), Table(header, list(map(_finding_row, reported)))]
    if rejected := sum(each.status == "rejected" and not each.finding.by_reader for each in findings_of(study)):
        found.append(Paragraph(f"Candidates rejected by the reader: {rejected}.", small=True))
    found += [Heading("Tissue volumes" if calibrated else "Clusters of grey level"), _volumes(study)]
    if calibrated or not anonymous:
        found.append(Pictures([tissue_image(study, next(iter(key_slices(study))))]))
    if calibrated:
        finder = f" Findings were proposed by: {analysis.finder}." if analysis.finder else ""
        found.append(Paragraph(METHOD + finder, small=True))
    return found


def _finding_row(listed: Listed) -> list[str]:
    finding = listed.finding
    return [
        str(listed.number),
        finding.type,
        wording.side_text(listed),
        wording.millilitres(listed.volume_ml),
        wording.range_text(listed),
        wording.slices_text(listed),
        (finding.age or f"{listed.age} (suggested)") if listed.age else "–",
        listed.confidence or "–",
        "not reviewed" if finding.undecided else "drawn" if finding.by_reader else "accepted",
    ]


def _volumes(study: CtStudy) -> Table:
    sizes, colours = sizes_by_name(study), label_colours(study)
    rows, swatches = [], []
    for value, name in label_map_of(study).label_names.items():
        naming = label_naming(study, name)
        if sizes.get(name) and (naming or value not in (Label.SKULL, Label.OTHER)):
            rows.append([name, wording.millilitres(sizes[name]), naming])
            swatches.append(colours[value])
    return Table(["Tissue", "mL" if study.source.volume.calibrated else "Pixels", "Name"], rows, swatches)
