"""`medclust tree`."""

from dataclasses import dataclass, fields
from pathlib import Path

from medclust_gui.cohort.tree.analysis import TreeAnalysis, TreeSettings, analyse_tree, explain_clusters
from medclust_gui.cohort.tree.scoring import score_rows
from medclust_gui.formats.table.tree_file import read_tree
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import setting
from medclust_gui.workflows.kind import Command
from medclust_gui.workflows.table.derived import subgroups_of
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.kind import KIND, TableStudy
from medclust_gui.workflows.table.labelling import LabelFlags, with_labels


@dataclass(frozen=True)
class TreeFlags(LabelFlags, TreeSettings):
    model: str = setting("", "Saved tree", "Grow no tree, but score the rows with this tree.json.", metavar="FILE")
    explain: bool = setting(False, "Explain", "Give rules for a project's clusters in place of a target.")


def explain_study(study: TableStudy, settings: TreeSettings, progress: Progress) -> TreeAnalysis:
    """Rules for the clusters, as the expert has merged, split and named them."""
    subgroups = subgroups_of(study)
    return explain_clusters(
        subgroups.patients.cohort, subgroups.labels, subgroups.numbered, settings, progress, study.source.table.edition
    )


def _analyse(study: TableStudy, flags: TreeFlags, progress: Progress) -> TableStudy:
    study = with_labels(study, flags.label)
    table, choices = study.source.table, study.state.settings
    if flags.model:
        return with_analysis(study, "scoring", score_rows(read_tree(Path(flags.model)), table, choices), choices)
    settings = TreeSettings(**{field.name: getattr(flags, field.name) for field in fields(TreeSettings)})
    if flags.explain:
        study = study.analysed(progress.part(0, 0.3))
        return with_analysis(study, "tree", explain_study(study, settings, progress.part(0.3, 1)), choices)
    return with_analysis(study, "tree", analyse_tree(table, choices, settings, progress), choices)


COMMAND = Command(KIND, TreeFlags, _analyse, clusters=False)
