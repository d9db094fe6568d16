"""The result tables that window and report both show."""

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.cohort.labels import Labels
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.wording import shortened
from medclust_gui.workflows.table.derived import Subgroups

ORDER_NOTE = (
    "Denoising blends each row with its neighbours, so rows are first ordered by their values and never as in the "
    "file. The target takes no part in denoising or clustering."
)


def experiment_table(experiment: Experiment) -> Table:
    rows = [
        [
            f"{trial.treatment}, {trial.method}" + (f" (m = {trial.fuzzifier:g})" if trial.fuzzifier else ""),
            *(f"{share:.1%}" for share in (trial.score.overall, *trial.score.per_class)),
            f"{trial.score.adjusted_rand:.2f}",
        ]
        for trial in experiment.trials
    ]
    classes = [shortened(name, 16) for name in experiment.classes]
    return Table(["Table and algorithm", "All rows", *classes, "Adjusted Rand"], rows)


def profile_table(subgroups: Subgroups, n_traits: int, labels: Labels) -> Table:
    traits = [trait.labelled(labels) for trait in subgroups.traits[:n_traits]]
    return Table(
        ["Mean or share", "All", *(f"Subgroup {number}" for number in range(1, len(subgroups.names) + 1))],
        [[trait.name, *map(trait.spell, (trait.overall, *trait.values))] for trait in traits],
    )
