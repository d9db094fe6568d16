"""`medclust risk`."""

from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.kind import Command
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.kind import KIND, TableStudy


def analyse_study(study: TableStudy, settings: RiskSettings, progress: Progress) -> RiskAnalysis:
    from medclust_gui.cohort.risk.analysis import analyse_risk  # brings scipy.stats, which --help does not need

    return analyse_risk(study.source.table, study.state.settings, settings, progress)


def _analyse(study: TableStudy, settings: RiskSettings, progress: Progress) -> TableStudy:
    return with_analysis(study, "risk", analyse_study(study, settings, progress), study.state.settings)


COMMAND = Command(KIND, RiskSettings, _analyse, clusters=False)
