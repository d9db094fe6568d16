"""`medclust risk`."""

from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.kind import Command
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.kind import KIND, TableStudy


def _analyse(study: TableStudy, settings: RiskSettings, progress: Progress) -> TableStudy:
    from medclust_gui.cohort.risk.analysis import analyse_risk  # brings scipy.stats, which --help does not need

    choices = study.state.settings
    return with_analysis(study, "risk", analyse_risk(study.source.table, choices, settings, progress), choices)


COMMAND = Command(KIND, RiskSettings, _analyse, clusters=False)
