"""The stroke-subtype experiment in a report."""

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.figures.document import Block, Charts, Heading, Paragraph, Table
from medclust_gui.figures.table.charts import convergence_charts, experiment_chart, meshes

ORDER_NOTE = (
    "Denoising blends each row with its neighbours, so rows are first ordered by their values and never as in the "
    "file. The target takes no part in denoising or clustering."
)


def accuracy_table(experiment: Experiment) -> Table:
    rows = [
        [
            trial.treatment,
            trial.method + (f", m = {trial.fuzzifier:g}" if trial.fuzzifier else ""),
            *(f"{share:.1%}" for share in (trial.score.overall, *trial.score.per_class)),
            f"{trial.score.adjusted_rand:.2f}",
        ]
        for trial in experiment.trials
    ]
    return Table(["Table", "Algorithm", "All rows", *experiment.classes, "Adjusted Rand"], rows)


def blocks(experiment: Experiment) -> list[Block]:
    return [
        Heading("Subtype experiment"),
        Paragraph(experiment.verdict),
        Charts([experiment_chart(experiment)], per_row=1, height_mm=55),
        accuracy_table(experiment),
        Charts(meshes(experiment), ORDER_NOTE),
        Charts(convergence_charts(experiment)),
    ]
