"""A decision tree in a report."""

from dataclasses import replace

from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.figures.pdf.document import Block, Charts, Heading, Notice, Paragraph
from medclust_gui.figures.table.prediction.calibration import (
    CALIBRATION_NOTE,
    calibration_chart,
    threshold_note,
    threshold_table,
)
from medclust_gui.figures.table.prediction.scores import flagged_blocks, roc_chart, scores_table
from medclust_gui.figures.table.tree.charts import PATHS_NOTE, path_histogram, rules_table
from medclust_gui.figures.table.tree.diagram import Diagram
from medclust_gui.workflows.table.tree.results import NAME, headline, method

ROWS_PER_PAGE = 11
ROW_MM = 18
MOST_RULES, MOST_BRANCHES = 32, 2


def blocks(analysis: TreeAnalysis) -> list[Block]:
    model, scores, settings = analysis.model, {NAME: analysis.scores}, analysis.settings
    rules = rules_table(model)
    note = PATHS_NOTE if model.missing_paths else ""
    if len(rules.rows) > MOST_RULES:
        note += f" rules.txt has {len(rules.rows) - MOST_RULES:,} more."
    limits = f"The depth is at most {settings.depth}, and the folds' seed is {settings.fold_seed}."
    results: list[Block] = [
        Heading("Decision tree"),
        Paragraph(headline(analysis)),
        *map(Notice, analysis.caveats.warnings),
        *(Charts([each.chart()], per_row=1, height_mm=16 + ROW_MM * each.shape[1]) for each in _diagrams(model)),
        Heading("Rules", level=2),
        replace(rules, rows=rules.rows[:MOST_RULES]),
        Paragraph(
            f"{note} tree-paths.csv and tree-haar.csv have the counts and their Haar transform.".strip(), small=True
        ),
        Heading("How well the tree predicts", level=2),
        scores_table(scores),
        Paragraph(" ".join([method(analysis), limits, *analysis.notes]), small=True),
    ]
    roc = roc_chart(scores, "ROC and AUC of the tree")
    if calibration := analysis.scores.calibration:
        results += [
            Charts([roc, calibration_chart(calibration, "Calibration of the tree")], CALIBRATION_NOTE, height_mm=80),
            threshold_table(scores, settings.threshold),
            Paragraph(threshold_note(settings.threshold), small=True),
        ]
    else:
        results.append(Charts([roc, path_histogram(model)], per_row=1, height_mm=75))
    return [*results, *flagged_blocks(analysis.caveats, "tree-flagged-columns.csv")]


def _diagrams(model: NamedTree) -> list[Diagram]:
    """The top of the tree, and the branches that it leaves folded if they are few. The rules say the rest."""
    top = Diagram.overview(model, 0, ROWS_PER_PAGE)
    if len(top.folded) > MOST_BRANCHES:
        return [top]
    return [top, *(Diagram.overview(model, node, ROWS_PER_PAGE) for node in top.folded)]
