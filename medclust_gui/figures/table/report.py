"""The results in a patient table's report. They describe groups, and name no row."""

from collections.abc import Callable
from typing import Any

from medclust_gui.figures.pdf.document import Block, Charts, Heading, Paragraph, Table
from medclust_gui.figures.table import experiment_report
from medclust_gui.figures.table.charts import accuracy_chart, cluster_scatter, confusion_chart
from medclust_gui.figures.table.risk import report as risk_report
from medclust_gui.figures.table.tables import profile_table
from medclust_gui.figures.table.tree import report as tree_report
from medclust_gui.figures.table.tree import scoring_report
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import subgroups_of
from medclust_gui.workflows.table.edits import current_analyses

REPORTED_TRAITS = 20

# By the field of `TableEdits` that keeps the analysis.
SECTIONS: dict[str, Callable[[Any], list[Block]]] = {
    "experiment": experiment_report.blocks,
    "risk": risk_report.blocks,
    "tree": tree_report.blocks,
    "scoring": scoring_report.blocks,
}


def blocks(study: Study, anonymous: bool) -> list[Block]:
    results = _subgroups(study) if study.state.run is not None else []
    for name, analysis in current_analyses(study).items():
        results += SECTIONS[name](analysis)
    return results


def _subgroups(study: Study) -> list[Block]:
    subgroups, colours = subgroups_of(study), study.kind.colours(study)
    sizes = subgroups.sizes
    rough = study.run.clustering.rule.rough
    listing = [
        [title, "confirmed" if cluster.confirmed else "suggested", f"{size:,}", f"{size / sizes.sum():.0%}"]
        + [f"{doubtful:,}"] * rough
        for title, cluster, size, doubtful in zip(
            subgroups.titles, study.partition.clusters, sizes, subgroups.doubtful, strict=True
        )
    ]
    traits = profile_table(subgroups, REPORTED_TRAITS)
    results: list[Block] = [
        Heading("Subgroups"),
        Table(["Cluster", "Name is", "Rows", "Share"] + ["Doubtful"] * rough, listing, colours),
        Charts(
            [cluster_scatter(subgroups, colours)], "The rows on their principal components.", per_row=1, height_mm=85
        ),
        Heading("What sets each cluster apart", level=2),
        traits,
        Paragraph(
            "The most telling come first; profile.csv has all. No p-values are given: the "
            "clusters were made from these columns, so they differ in them by construction.",
            small=True,
        ),
    ]
    score, target = subgroups.score, subgroups.patients.cohort.target
    if score and target:
        charts = Charts([confusion_chart(score, target), accuracy_chart(score, target, colours)])
        results += [Heading(f"Agreement with {target.name}", level=2), Paragraph(subgroups.verdict), charts]
    return results
