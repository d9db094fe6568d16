"""A scan's summary, tables, label maps and DICOM segmentation."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.ct.analysis import UNKNOWN_SIDE
from medclust_gui.ct.comparison.prior import Prior
from medclust_gui.ct.corrections import Corrections
from medclust_gui.ct.reading.edits import Gauge
from medclust_gui.ct.reading.extent import OUTLINED, UPPER
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.formats.ct.colour_tables import write_colour_tables
from medclust_gui.formats.ct.label_maps import write_label_maps
from medclust_gui.formats.table.export import Sheet, write_csv
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.ct import anatomy, anatomy_exports, changes
from medclust_gui.workflows.ct.results import (
    counted_findings,
    finding_colour,
    findings_of,
    label_entries,
    label_map_of,
    label_naming,
    other_findings,
    sizes_by_name,
)
from medclust_gui.workflows.ct.source import CtExport, CtStudy
from medclust_gui.workflows.ct.suggestions import suggested
from medclust_gui.workflows.ct.wording import HAEMORRHAGE

FINDING_COLUMNS = (
    "number", "type", "status", "side", "at_midline", "both_sides", "side_certain", "volume_ml", "lower_ml",
    "upper_ml", "strength", "mean_hu", "mirror_hu", "age", "age_set_by", "territory", "first_slice", "last_slice",
    "confidence", "compartment", "place", "suggested_territory", "suggested_compartment", "suggested_place",
)  # fmt: skip


def summary(study: CtStudy) -> dict[str, Any]:
    anatomy.fit(study)
    analysis, edits, volume = study.run.prepared, study.state.edits, study.source.volume
    sizes = {name: round(size, 3) for name, size in sizes_by_name(study).items()}
    shifts = [each.length_mm(volume.geometry) for each in edits.measurements if each.gauge == Gauge.SHIFT]
    weak = [each for each in findings_of(study) if each.status == "weak"]

    def records(group: list[Listed]) -> list[dict[str, Any]]:
        return [_record(study, each) for each in group]

    return {
        "hyperdense": records(counted_findings(study, blood=True)),
        "haemorrhage": HAEMORRHAGE,
        "findings": records(counted_findings(study, blood=False)),
        "other_findings": records(other_findings(study)),
        "infarct_ml": _total(study, blood=False),
        "blood_ml": _total(study, blood=True),
        "finder": analysis.finder or None,
        "weaker_candidates": records(weak),
        "assessable": analysis.assessable,
        "not_assessable_because": analysis.not_assessable_because or None,
        "coverage": analysis.coverage.share if analysis.coverage else None,
        "marks": analysis.marks,
        **({"volumes_ml": sizes} if volume.calibrated else {"volumes_ml": {}, "pixels": sizes}),
        "labels": label_map_of(study).label_names,
        "clusters": [{"name": each.name, "confirmed": each.confirmed} for each in study.partition.clusters],
        "aspects": [asdict(each) | {"score": each.score} for each in edits.aspects],
        "midline_shift_mm": round(shifts[0], 1) if shifts and volume.calibrated else None,
        **anatomy_exports.summary(study),
        "prior": changes.summary(study),
        "series": study.source.scan.series or None,
    }


def _total(study: CtStudy, blood: bool) -> float | None:
    """None where nothing was found because nothing could be looked for."""
    group = counted_findings(study, blood)
    return round(sum(each.volume_ml for each in group), 3) if group or study.run.prepared.assessable else None


def _record(study: CtStudy, listed: Listed) -> dict[str, Any]:
    offered = suggested(study, listed)
    finding, density, slices = listed.finding, listed.extent.density, listed.extent.slices
    values = (
        listed.number,
        finding.type,
        listed.status,
        listed.side,
        listed.laterality.at_midline,
        listed.laterality.both_sides,
        listed.laterality.certain and listed.side != UNKNOWN_SIDE,
        *(round(size, 3) for size in (listed.volume_ml, *listed.range_ml)),
        None if finding.by_reader else round(finding.lesion.strength, 2),
        round(density.mean_hu, 1) if density else None,
        round(density.mirror_hu, 1) if density and density.mirror_hu is not None else None,
        listed.age or None,
        ("reader" if finding.age else "finder" if finding.lesion.age else "density") if listed.age else None,
        finding.territory or None,
        *((slices[[0, -1]] + 1).tolist() if len(slices) else (None, None)),
        listed.confidence or None,
        finding.compartment or None,
        finding.place or None,
        *(offered.get(name) for name in ("territory", "compartment", "place")),
    )
    return dict(zip(FINDING_COLUMNS, values, strict=True))


def sheets(study: CtStudy) -> list[Sheet]:
    anatomy.fit(study)
    sizes, status = sizes_by_name(study), "signed" if study.state.signature else "draft"
    unit = "volume_ml" if study.source.volume.calibrated else "pixels"
    names = [entry for entry in label_map_of(study).label_names.items() if entry[0]]
    volumes = [(value, name, round(sizes[name], 3), status, label_naming(study, name)) for value, name in names]
    columns = [*FINDING_COLUMNS]
    columns.insert(columns.index("confidence"), "review")  # where the first release had it
    records = (_record(study, each) | {"review": status} for each in findings_of(study))
    findings = [[record[name] for name in columns] for record in records]
    return [
        Sheet.from_rows("findings", columns, findings),
        Sheet.from_rows("volumes", ["label", "name", unit, "review", "name_is"], volumes),
        *anatomy_exports.sheets(study),
    ]


def write_files(study: CtStudy, folder: Path, export: CtExport, progress: Progress) -> list[str]:
    with ThreadPoolExecutor(1) as beside:  # the tables will need the anatomy, and fitting it keeps only one core busy
        fitting = beside.submit(anatomy.fit, study)
        notes = _write_images(study, folder, export, progress)
        sizes_by_name(study)  # the rest of what the tables will need
        for each in findings_of(study):
            _ = each.extent.density, each.laterality
    fitting.result()
    return notes


def _write_images(study: CtStudy, folder: Path, export: CtExport, progress: Progress) -> list[str]:
    scan, signature = study.source.scan, study.state.signature
    seen_in_image = [mark for mark in study.run.prepared.marks if mark not in scan.volume.marks]
    progress(0, "Writing the label maps")
    maps = {"labels.nii.gz": study.labels, "infarct-upper.nii.gz": _upper_approximation(study)}
    blood = maps["blood.nii.gz"] = _numbered(study, counted_findings(study, blood=True))
    if others := other_findings(study):
        maps["other-findings.nii.gz"] = _numbered(study, others)
    maps |= anatomy_exports.maps(study) if export.anatomy else {}
    notes = []
    if export.anatomy and (why_not := "aspects.nii.gz" not in maps and anatomy.proposal_of(study).why_not):
        notes.append(f"No maps of the anatomy were written. {why_not}")
    if prior := study.state.edits.prior:
        try:
            maps["prior.nii.gz"] = _laid_over(study, prior)
        except FileError as error:
            notes.append(f"prior.nii.gz was not written: {error.cause}")
    notes += [*write_label_maps(scan, maps, folder, [*seen_in_image, *([] if signature else ["DRAFT"])])]
    write_colour_tables(label_entries(study), folder)
    if export.seg:
        progress(0.5, "Writing the DICOM segmentation")
        notes += _write_seg(study, folder / "seg.dcm", blood, seen_in_image, export.anonymous)
    if export.second_reader:
        notes += _write_agreement(study, Path(export.second_reader), folder)
    return notes


def file_report(study: CtStudy, pdf: Path, anonymous: bool) -> None:
    """Wrap the report as a DICOM object of the scan's study, beside the PDF."""
    from medclust_gui.formats.ct.dicom.report import write_dicom_report

    signature = study.state.signature
    write_dicom_report(
        study.source.scan,
        pdf.read_bytes(),
        pdf.with_suffix(".dcm"),
        reviewer=signature.reviewer if signature else "",
        marks=study.run.prepared.marks,
        keep_identity=not anonymous,
    )


def _write_seg(study: CtStudy, path: Path, blood: np.ndarray, marks: list[str], anonymous: bool) -> tuple[str, ...]:
    from medclust_gui.formats.ct.dicom.seg import seg_problem, write_seg

    scan, signature, edits = study.source.scan, study.state.signature, study.state.edits
    if problem := seg_problem(scan):
        return (f"{path.name} was not written. {problem}",)
    segments = [
        (each.number, f"Blood {each.number}", rgb(finding_colour(each.finding)))
        for each in counted_findings(study, blood=True)
    ]
    return write_seg(
        scan,
        study.labels,
        label_entries(study),
        path,
        blood=(blood, segments),
        reviewer=signature.reviewer if signature else "",
        edited=bool(edits.findings or edits.paints or edits.corrections != Corrections() or study.state.groups),
        marks=marks,
        keep_identity=not anonymous,
    )


def _upper_approximation(study: CtStudy) -> np.ndarray:
    upper = np.zeros(study.source.volume.voxels.shape, np.uint8)
    for each in counted_findings(study, blood=False):
        upper[each.extent.box] |= each.extent.levels >= UPPER
    return upper


def _laid_over(study: CtStudy, prior: Prior) -> np.ndarray:
    from medclust_gui.ct.comparison.overlay import Overlay
    from medclust_gui.workflows.ct.comparing import images_of

    return Overlay(images_of(study, prior), prior.pose).whole()


def _numbered(study: CtStudy, group: list[Listed]) -> np.ndarray:
    """Each finding's number wherever it is outlined."""
    numbers = np.zeros(study.source.volume.voxels.shape, np.uint8)
    for each in group:
        numbers[each.extent.box][each.extent.levels >= OUTLINED] = min(each.number, 255)
    return numbers


def _write_agreement(study: CtStudy, path: Path, folder: Path) -> list[str]:
    from medclust_gui.workflows.ct.second_reader import agreements, load_second_reading

    second = load_second_reading(study, path)
    found = agreements(study, second)
    rows = [(each.name, *np.round([each.dice, each.own_ml, each.their_ml, each.difference_ml], 3)) for each in found]
    header = ["name", "dice", "own_ml", "second_reader_ml", "difference_ml"]
    write_csv(folder / "second-reader.csv", Sheet.from_rows("second reader", header, rows))
    return [f"Compared with a second reader in second-reader.csv. {second.note}".strip()]
