"""The Tree tab."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from medclust_gui.cohort.tree.analysis import TreeAnalysis, TreeSettings, analyse_tree
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.prediction.calibration_view import calibration_view
from medclust_gui.ui.table.prediction.page import PredictionPage
from medclust_gui.ui.table.tree import views
from medclust_gui.ui.table.tree.scoring_menu import ScoringButton
from medclust_gui.ui.widgets.controls import button
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.tree.results import NAME
from medclust_gui.workflows.table.tree_command import explain_study


class TreePage(PredictionPage):
    rows_selected = Signal(np.ndarray)

    name, verb, settings_type = "tree", "Grow a tree…", TreeSettings
    invitation = "A decision tree gives IF-THEN rules that predict the outcome, or that explain the clusters."

    def __init__(self, session: Session) -> None:
        explain = button("Explain the clusters", "Give rules that retell the present clusters.", self._explain)
        scoring = ScoringButton(session)
        tabs: dict[str, Callable[[Any], QWidget]] = {
            "Drawing": partial(views.diagram_view, pick=self._pick),
            "Rules": partial(views.rules_view, pick=self._pick),
            "Paths and Haar": views.paths_view,
            "Scores": views.scores_view,
            "Threshold": lambda found: calibration_view(
                {NAME: found.scores}, found.settings.threshold, self.keep_threshold
            ),
        }
        super().__init__(session, tabs, explain, scoring)
        self.explain, self.scoring = explain, scoring

    @staticmethod
    def analyse(study: Study, settings: TreeSettings, progress: Progress) -> TreeAnalysis:
        return analyse_tree(study.source.table, study.state.settings, settings, progress)

    def run_again(self, settings: TreeSettings) -> None:
        self.run(settings, explain_study if self.shown.explains_clusters else None)

    def refresh(self) -> None:
        super().refresh()
        self.explain.setEnabled(not self.session.study.state.stale)
        self.scoring.offer_tree(self.shown is not None)

    def _explain(self) -> None:
        self.run(self.settings, explain_study)

    def _pick(self, rows: np.ndarray) -> None:
        self.rows_selected.emit(rows)
