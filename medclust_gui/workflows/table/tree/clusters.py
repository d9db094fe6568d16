"""Rules for a study's clusters, as the expert has merged, split and named them."""

from medclust_gui.cohort.tree.analysis import TreeAnalysis, TreeSettings, clustering_digest, explain_clusters
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import subgroups_of


def explain_study(study: Study, settings: TreeSettings, progress: Progress) -> TreeAnalysis:
    subgroups = subgroups_of(study)
    return explain_clusters(subgroups.patients.cohort, subgroups.labels, subgroups.titles, settings, progress)


def outlived(analysis: object, study: Study) -> bool:
    """Whether this is a tree for clusters that have changed since."""
    if not isinstance(analysis, TreeAnalysis) or not analysis.explains_clusters:
        return False
    subgroups = study.state.run and subgroups_of(study)
    return not subgroups or analysis.clusters != clustering_digest(subgroups.labels, subgroups.titles)
