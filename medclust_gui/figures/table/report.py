"""The results in a patient table's report. They describe groups, and name no row."""

from collections.abc import Callable
from typing import Any

from medclust_gui.figures.pdf.document import Block, Facts
from medclust_gui.figures.table import experiment_report, subgroups_report
from medclust_gui.figures.table.risk import report as risk_report
from medclust_gui.figures.table.tree import report as tree_report
from medclust_gui.figures.table.tree import scoring_report
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.results import analyses_of

# By the field of `TableEdits` that keeps the analysis, in the order of the report.
SECTIONS: dict[str, Callable[[Any], list[Block]]] = {
    "risk": risk_report.blocks,
    "tree": tree_report.blocks,
    "scoring": scoring_report.blocks,
    "experiment": experiment_report.blocks,
}


def blocks(study: Study, anonymous: bool) -> list[Block]:
    """What the user asked for comes before the subgroups, which the window finds unasked."""
    results: list[Block] = []
    if study.origin.path is not None:  # a file's name may hold a person's
        results.append(Facts([("Source", "Left out with the identity" if anonymous else _source(study))]))
    analyses = analyses_of(study)
    for name, section in SECTIONS.items():
        if name in analyses:
            results += section(analyses[name].labelled)
    if study.state.run is not None:
        results += subgroups_report.blocks(study)
    return results


def _source(study: Study) -> str:
    assert study.origin.path is not None
    sheet = study.source.understood.sheet
    return study.origin.path.name + (f", sheet “{sheet}”" if sheet else "")
