"""`medclust table`."""

from dataclasses import dataclass

from medclust_gui.cohort.experiment import run_experiment
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import setting
from medclust_gui.workflows.kind import Command
from medclust_gui.workflows.table.edits import with_analysis
from medclust_gui.workflows.table.kind import KIND, TableStudy
from medclust_gui.workflows.table.labelling import LabelFlags, with_labels


@dataclass(frozen=True)
class TableExtras(LabelFlags):
    experiment: bool = setting(
        False, "Subtype experiment", "Score k-means and FCM against the target, untreated and under three denoisers."
    )


def _analyse(study: TableStudy, extras: TableExtras, progress: Progress) -> TableStudy:
    study = with_labels(study, extras.label)
    if not extras.experiment:
        return study.analysed(progress)
    study = study.analysed(progress.part(0, 0.1))
    experiment = run_experiment(study.run.prepared, study.state.settings, progress.part(0.1, 1))
    return with_analysis(study, "experiment", experiment, study.state.settings)


COMMAND = Command(KIND, TableExtras, _analyse)
