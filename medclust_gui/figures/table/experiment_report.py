"""The stroke-subtype experiment in a report."""

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.figures.pdf.document import Block, Charts, Heading, Paragraph
from medclust_gui.figures.table.charts import convergence_charts, experiment_chart, meshes
from medclust_gui.figures.table.tables import ORDER_NOTE, experiment_table


def blocks(experiment: Experiment) -> list[Block]:
    return [
        Heading("Subtype experiment"),
        Paragraph(experiment.verdict),
        Charts([experiment_chart(experiment)], per_row=1, height_mm=55),
        experiment_table(experiment),
        Charts(meshes(experiment), ORDER_NOTE),
        Charts(convergence_charts(experiment)),
    ]
