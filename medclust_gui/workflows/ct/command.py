"""`medclust ct`."""

from dataclasses import dataclass

from medclust_gui.ct.finder.network import load_network
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import Settings, setting
from medclust_gui.workflows.ct.kind import KIND
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.kind import Command


@dataclass(frozen=True)
class PriorSettings(Settings):
    prior: str = setting(
        "",
        "Prior",
        "Register this other CT, project or MRI, write it as prior.nii.gz, and give each finding's change.",
        metavar="PATH",
    )
    prior_series: str | None = setting(
        None, "Series of the prior", "A series number or key within --prior.", metavar="N"
    )
    other_patient: bool = setting(False, "Other patient", "Accept a --prior that is filed under another patient.")


def _warm_up() -> None:
    load_network().warm_up()
    from medclust_gui.ct.anatomy.fitting import draw_model

    draw_model()


def _analyse(study: CtStudy, wanted: PriorSettings, progress: Progress) -> CtStudy:
    study = study.analysed(progress.part(0, 0.3) if wanted.prior else progress)
    if not wanted.prior:
        return study
    from medclust_gui.workflows.ct.comparing import compare_with

    return compare_with(study, wanted.prior, wanted.prior_series, wanted.other_patient, progress.part(0.3, 1))


COMMAND = Command(KIND, PriorSettings, _analyse, warm_up=_warm_up)
