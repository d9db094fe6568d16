"""The tabs of a tree, beside its drawing."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QHeaderView, QWidget

from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.figures.table.prediction.scores import roc_chart, scores_table
from medclust_gui.figures.table.tree.charts import HAAR_NOTE, PATHS_NOTE, haar_chart, path_histogram, rules_table
from medclust_gui.ui.table.prediction.parts import plotted, stacked, tabled
from medclust_gui.ui.table.tree.diagram_view import DiagramView
from medclust_gui.ui.widgets.controls import label
from medclust_gui.workflows.table.tree.results import COUNTS_NOTE, NAME, method

Pick = Callable[[np.ndarray], None]
CONDITIONS, OUTCOME = 1, 2  # the columns of the rules table that wrap
WIDEST_OUTCOME = 190


def diagram_view(analysis: TreeAnalysis, pick: Pick) -> QWidget:
    view = DiagramView(analysis.model)
    view.node_chosen.connect(lambda node: pick(analysis.rows_at(node)))
    return view


def rules_view(analysis: TreeAnalysis, pick: Pick) -> QWidget:
    paths = (*analysis.model.paths, *analysis.model.missing_paths)
    table = tabled(rules_table(analysis.model), "Rules")
    table.setToolTip("Choose a rule to pick its patients. Ctrl+A and Ctrl+C copy the table.")
    table.setWordWrap(True)
    table.setColumnWidth(OUTCOME, min(table.columnWidth(OUTCOME), WIDEST_OUTCOME))
    table.horizontalHeader().setSectionResizeMode(CONDITIONS, QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.currentCellChanged.connect(
        lambda line, *_: pick(np.sort(analysis.rows[analysis.reached == paths[line].node]))
    )
    return stacked(table, label(f"{PATHS_NOTE} {COUNTS_NOTE}", "muted"))


def paths_view(analysis: TreeAnalysis) -> QWidget:
    return stacked(plotted(path_histogram(analysis.model)), plotted(haar_chart(analysis)), label(HAAR_NOTE, "muted"))


def scores_view(analysis: TreeAnalysis) -> QWidget:
    scores = {NAME: analysis.scores}
    return stacked(
        tabled(scores_table(scores), "Scores", whole=True),
        plotted(roc_chart(scores, "ROC and AUC of the tree")),
        label(" ".join([method(analysis), *analysis.notes]), "muted"),
    )
