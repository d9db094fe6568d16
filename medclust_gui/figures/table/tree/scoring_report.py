"""Rows scored by a saved tree, in a report."""

from medclust_gui.cohort.tree.scoring import Scoring
from medclust_gui.figures.pdf.document import Block, Heading, Paragraph
from medclust_gui.figures.table.tree.charts import rules_table
from medclust_gui.workflows.table.tree.scoring_results import details, headline


def blocks(scoring: Scoring) -> list[Block]:
    return [
        Heading("Rows scored by a saved tree"),
        *map(Paragraph, [headline(scoring), *details(scoring)]),
        rules_table(scoring.model),
        Paragraph("The counts are of the rows that the tree was fitted on.", small=True),
    ]
