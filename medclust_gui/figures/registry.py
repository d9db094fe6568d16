"""Each kind's part of a report, imported when it is first needed."""

from medclust_gui.figures.pdf.document import Block
from medclust_gui.workflows.study import Study


def result_blocks(study: Study, anonymous: bool) -> list[Block]:
    match study.kind.name:
        case "ct":
            from medclust_gui.figures.ct import report as ct

            return ct.blocks(study, anonymous)
        case "eeg":
            from medclust_gui.figures.eeg import report as eeg

            return eeg.blocks(study, anonymous)
        case "table":
            from medclust_gui.figures.table import report as table

            return table.blocks(study, anonymous)
    raise ValueError(f"unknown kind of data {study.kind.name!r}")
