"""The frame of every report: whose it is, how it was made and who signed it. The kind supplies the results."""

import re
from pathlib import Path

from medclust_gui import INTENDED_USE, SOFTWARE
from medclust_gui.figures.charts.chart_file import FORMATS, save_chart
from medclust_gui.figures.pdf.document import Block, Charts, Document, Facts, Heading, Notice, PageBreak, Paragraph
from medclust_gui.figures.pdf.writer import write_pdf
from medclust_gui.figures.registry import result_blocks
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kinds import KINDS
from medclust_gui.workflows.opening import study_name
from medclust_gui.workflows.study import Study


def write_report(study: Study, folder: Path, export: ExportSettings, progress: Progress = SILENT) -> None:
    """Write whichever of the PDF and its plots is asked for."""
    progress(0, "Writing the report")
    document = report_document(study, export.anonymous)
    if export.report:
        write_pdf(document, folder / "report.pdf", progress)
        if getattr(export, "dicom_report", False):
            from medclust_gui.workflows.ct.exports import file_report

            file_report(study, folder / "report.pdf", export.anonymous)
    if export.plots:
        charts = [chart for block in document.blocks if isinstance(block, Charts) for chart in block.charts]
        for number, chart in enumerate(charts, 1):
            progress(number / len(charts), "Drawing the plots")
            (folder / "plots").mkdir(exist_ok=True)
            words = "-".join(re.findall(r"[a-z0-9]+", chart.title.lower()))[:50]
            for suffix in FORMATS:
                save_chart(chart, folder / "plots" / f"{number:02}-{words}.{suffix}")


def report_document(study: Study, anonymous: bool) -> Document:
    """Where a kind breaks the page, the signature comes before the break and the data's facts after it."""
    kind, results = study.kind, result_blocks(study, anonymous)
    identity = {} if anonymous else _identity(study)
    facts = list(kind.description(study).items())
    end = next((at for at, block in enumerate(results) if isinstance(block, PageBreak)), len(results))
    first_facts, later_facts = ([], facts) if results[end:] else (facts, [])
    return Document(
        f"{KINDS[kind.name].title} report",
        [
            Facts([*identity.items(), *first_facts], columns=2),
            Paragraph(f"{study.status}."),
            *results[:end],
            *_signature(study, anonymous),
            *results[end:],
            Heading("Method"),
            Facts(later_facts, columns=2),
            *_method(study),
        ],
        header="Identity left out" if anonymous else " · ".join(dict.fromkeys(list(identity.values())[:2])),
        footer=f"{SOFTWARE} · {INTENDED_USE}",
        draft=study.state.signature is None,
    )


def _identity(study: Study) -> dict[str, str]:
    """Data that names nobody goes by its file's name."""
    identity = study.kind.identity(study.source)
    return identity if identity.keys() & {"Patient", "ID"} else {"Case": study_name(study)} | identity


def _method(study: Study) -> list[Block]:
    signature = study.state.signature
    settings = signature.settings if signature else study.state.settings.in_words()
    blocks: list[Block] = [Paragraph(note, small=True) for note in study.notes]
    if study.state.run is not None:
        blocks.append(
            Paragraph(
                "; ".join(f"{label}: {value}" for label, value in settings.items() if value != "none") + ".", small=True
            )
        )
    return [*blocks, Paragraph(f"SHA-256 of the input: {study.origin.sha256}", small=True)]


def _signature(study: Study, anonymous: bool) -> list[Block]:
    signature = study.state.signature
    if signature is None:
        return [Heading("Signature"), Notice("DRAFT. This report has not been signed.")]
    facts = [("Reviewer", signature.reviewer), ("Signed", signature.when), ("Software", signature.software)]
    if signature.comment:
        facts.append(("Comment", "Left out with the identity" if anonymous else signature.comment))
    return [Heading("Signature"), Facts(facts)]
