"""A decision tree in a report."""

from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.figures.pdf.document import Block, Charts, Heading, Paragraph
from medclust_gui.figures.table.prediction.scores import caveat_blocks, roc_chart, scores_table, settings_note
from medclust_gui.figures.table.tree.charts import HAAR_NOTE, PATHS_NOTE, haar_chart, path_histogram, rules_table
from medclust_gui.figures.table.tree.diagram import Diagram
from medclust_gui.workflows.table.tree.results import NAME, headline, method

ROWS_PER_PAGE = 12
ROW_MM = 16


def blocks(analysis: TreeAnalysis) -> list[Block]:
    model, scores = analysis.model, {NAME: analysis.scores}
    return [
        Heading("Decision tree"),
        Paragraph(headline(analysis)),
        *caveat_blocks(analysis.caveats),
        scores_table(scores),
        Paragraph(" ".join([method(analysis), *analysis.notes]), small=True),
        settings_note(analysis.settings),
        *(Charts([each.chart()], per_row=1, height_mm=16 + ROW_MM * each.shape[1]) for each in _diagrams(model)),
        Heading("Rules", level=2),
        rules_table(model),
        Paragraph(PATHS_NOTE, small=True),
        Charts([path_histogram(model), roc_chart(scores, "ROC and AUC of the tree")], height_mm=75),
        Charts([haar_chart(analysis)], HAAR_NOTE, per_row=1, height_mm=60),
    ]


def _diagrams(model: NamedTree) -> list[Diagram]:
    """The top of the tree, then each branch that it leaves folded. The rules say whatever lies deeper still."""
    top = Diagram.overview(model, 0, ROWS_PER_PAGE)
    return [top, *(Diagram.overview(model, node, ROWS_PER_PAGE) for node in top.folded)]
