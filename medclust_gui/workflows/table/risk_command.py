"""`medclust risk`."""

from dataclasses import dataclass, fields

from medclust_gui.cohort.risk.findings import RiskAnalysis
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.kind import Command
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.kind import KIND, TableStudy
from medclust_gui.workflows.table.labelling import LabelFlags, with_labels


@dataclass(frozen=True)
class RiskFlags(LabelFlags, RiskSettings):
    pass


def analyse_study(study: TableStudy, settings: RiskSettings, progress: Progress) -> RiskAnalysis:
    from medclust_gui.cohort.risk.analysis import analyse_risk  # brings scipy.stats, which --help does not need

    return analyse_risk(study.source.table, study.state.settings, settings, progress)


def _analyse(study: TableStudy, flags: RiskFlags, progress: Progress) -> TableStudy:
    study = with_labels(study, flags.label)
    settings = RiskSettings(**{field.name: getattr(flags, field.name) for field in fields(RiskSettings)})
    return with_analysis(study, "risk", analyse_study(study, settings, progress), study.state.settings)


COMMAND = Command(KIND, RiskFlags, _analyse, clusters=False)
