"""The results of a head CT in the PDF: blood first, then infarcts, key slices and volumes."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage, QPainter

from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.figures.ct import slices
from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.figures.pdf.document import Block, Heading, Notice, Paragraph, Picture, Pictures, Table
from medclust_gui.workflows.ct import wording
from medclust_gui.workflows.ct.results import (
    counted_findings,
    findings_of,
    label_colour,
    label_entries,
    label_map_of,
    part_colours,
    sizes_by_name,
)
from medclust_gui.workflows.ct.source import CtStudy

PICTURE_SIDE = 520
LINE_WEIGHT = 1.6  # a picture prints at about a third of its size on screen
MOST_SLICES = 11
METHOD = (
    "Tissues are clusters of density within the brain mask. Infarct candidates are regions darker than their mirror "
    "image. A range runs from the sure core to the doubtful rim. Volumes are measured on the acquired slices, which "
    "are numbered from the lowest. The method can miss infarcts of the first hours, lacunes, the brainstem, and "
    "lesions that are alike on both sides."
)


def blocks(study: CtStudy, anonymous: bool) -> list[Block]:
    ensure_application()
    marks = wording.marks_of(study)
    return [
        *([Notice(f"This series is marked as: {', '.join(marks)}.")] if marks else []),
        Heading("Findings"),
        *_findings(study),
        *_key_slices(study, anonymous),
        Heading("Tissue volumes" if study.source.volume.calibrated else "Clusters of grey level"),
        _volumes(study),
        *([Paragraph(METHOD, small=True)] if study.source.volume.calibrated else []),
    ]


def _findings(study: CtStudy) -> list[Block]:
    found: list[Block] = [
        Notice(f"{each.number}. {wording.finding_sentence(each)}", urgent=True)
        for each in counted_findings(study, blood=True)
    ]
    by_age = wording.infarcts_by_age(study)
    for age, group in by_age.items():
        total = wording.millilitres(sum(each.volume_ml for each in group))
        what = "infarct candidate" if any(each.finding.undecided for each in group) else "infarct"
        header = ["No.", "Side", "Territory", "mL", "Range, mL", "HU / mirror", "Slices", "Age by", "Decision"]
        found += [
            Heading(f"{age.capitalize()} {what}{'s' * (len(group) > 1)}: {total} mL", level=2),
            Table(header, list(map(_finding_row, group))),
        ]
    if not study.run.prepared.assessable:
        found.append(Notice(wording.absence_text(study)))
    elif not by_age:
        found.append(Paragraph(wording.absence_text(study)))
    rejected = sum(each.status == "rejected" and not each.finding.by_reader for each in findings_of(study))
    lines = [*wording.reader_lines(study), *[f"Candidates rejected by the reader: {rejected}."] * bool(rejected)]
    return [*found, *map(Paragraph, lines), Paragraph(wording.HAEMORRHAGE)]


def _finding_row(listed: Listed) -> list[str]:
    finding = listed.finding
    return [
        str(listed.number),
        wording.side_text(listed),
        finding.territory or "–",
        wording.millilitres(listed.volume_ml),
        wording.range_text(listed),
        wording.density_pair(listed),
        wording.slices_text(listed),
        "reader" if finding.age else "density" if listed.age else "–",
        "not reviewed" if finding.undecided else "drawn" if finding.by_reader else "accepted",
    ]


def _key_slices(study: CtStudy, anonymous: bool) -> list[Block]:
    volume, analysis = study.source.volume, study.run.prepared
    if anonymous and not volume.calibrated:
        return [Paragraph("The picture is left out, because a name may be burnt into it.", small=True)]
    shown = [*counted_findings(study, blood=True), *counted_findings(study, blood=False)]
    held = analysis.brain_bits.any(axis=(1, 2))
    with_brain = np.flatnonzero(held | ~held.any())  # all, for a slab that misses the brain
    # Each finding's largest slice, then the measured slices, then a spread through the main finding or the brain.
    spread = shown[0].extent.slices if shown else with_brain
    wanted = [each.extent.centre[0] for each in shown] + [each.index for each in study.state.edits.measurements]
    wanted = list(dict.fromkeys(wanted))[:MOST_SLICES]
    fillers = [int(spread[int(share * len(spread))]) for share in (0.25, 0.75, 0.5)]
    wanted += [index for index in dict.fromkeys(fillers) if index not in wanted][: -(len(wanted) + 1) % 3]
    frame = slices.head_frame(volume)
    pictures = [_picture(study, index, frame, shown, tissues=False) for index in sorted(wanted)]
    pictures.append(_picture(study, wanted[0], frame, shown, tissues=True))
    key = "Solid: accepted. Dashed: not reviewed. Dotted: the doubtful rim." if shown else ""
    key += " Not every finding is pictured." * any(set(wanted).isdisjoint(each.extent.slices) for each in shown)
    window = "Brain window, 80/40." if volume.calibrated else ""
    return [Heading("Key slices"), Pictures(pictures), Paragraph(f"{window} {key}".strip(), small=True)]


def _picture(study: CtStudy, index: int, frame: tuple[slice, ...], shown: list[Listed], tissues: bool) -> Picture:
    volume, label_map = study.source.volume, label_map_of(study)
    grey = slices.windowed(
        volume.voxels[index], slices.PRESETS["Brain"] if volume.calibrated else slices.PICTURE_WINDOW
    )
    opacities = np.where(np.arange(len(label_map.part_names)) >= FIRST_FREE_LABEL, 0.45, 0.0)
    opacities[[Label.INFARCT, Label.HYPERDENSE]] = 0.6
    overlays = [slices.tints_of(part_colours(label_map), opacities)[label_map.parts(index)]] * tissues
    scene = slices.Scene(slices.blended(grey, overlays), volume.geometry.pixel_mm, frame=frame)
    if not tissues:
        scene.traces += [trace for each in shown for trace in slices.finding_traces(each, index, emphasised=True)]
        scene.traces += [
            slices.measurement_trace(each, volume) for each in study.state.edits.measurements if each.index == index
        ]
    scene.traces = [replace(trace, width=trace.width * LINE_WEIGHT) for trace in scene.traces]
    page = QImage(PICTURE_SIDE, PICTURE_SIDE, QImage.Format.Format_RGBX8888)
    page.fill(0xFF000000)
    with QPainter(page) as painter:
        font = painter.font()
        font.setPixelSize(19)
        painter.setFont(font)
        slices.draw_scene(painter, scene, slices.fitted(scene, PICTURE_SIDE, PICTURE_SIDE))
    pixels = np.array(page.constBits()).reshape(PICTURE_SIDE, PICTURE_SIDE, 4)[..., :3]
    return Picture(pixels, f"Slice {index + 1}{', tissues' * tissues}", volume.side_marks)


def _volumes(study: CtStudy) -> Table:
    sizes, clusters = sizes_by_name(study), study.partition.clusters
    rows, swatches = [], []
    for value, name, _ in label_entries(study):
        confirmed = [each.confirmed for each in clusters if each.name.casefold() == name.casefold()]
        if sizes[name] and (confirmed or value not in (Label.SKULL, Label.OTHER)):
            naming = "" if not confirmed else "confirmed" if all(confirmed) else "suggested"
            rows.append([name, wording.millilitres(sizes[name]), naming])
            swatches.append(label_colour(value))
    return Table(["Tissue", "mL" if study.source.volume.calibrated else "Pixels", "Name"], rows, swatches)
