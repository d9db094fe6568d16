"""Saves a tree, and scores the rows of a table with one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.tree.scoring import Scoring, score_rows
from medclust_gui.formats.table.export import write_csv
from medclust_gui.formats.table.reader import read_table
from medclust_gui.formats.table.tree_file import read_tree, tree_json
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, fill
from medclust_gui.ui.widgets.exporting import export_as_file
from medclust_gui.workflows.table.edits import current_analyses
from medclust_gui.workflows.table.tree import scoring_results


class ScoringButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__("Score new rows")
        self.setToolTip("Use a tree to predict for patients that it has not seen.")
        self._session = session
        self.other_table = action(self, "Score another table…", "Apply this tree to another file", self._score_other)
        self.save = action(self, "Save this tree…", "Keep it as a small file that holds no row", self._save)
        self.saved_tree = action(self, "Score this table with a saved tree…", "Open a tree.json", self._score_this)
        menu = QMenu(self, toolTipsVisible=True)
        fill(menu, [self.other_table, self.save, None, self.saved_tree])
        self.setMenu(menu)

    def offer_tree(self, present: bool) -> None:
        self.other_table.setEnabled(present)
        self.save.setEnabled(present)

    def _score_other(self) -> None:
        model = current_analyses(self._session.study)["tree"].model
        if source := dialogs.pick_file(self, "Table to score"):
            self._score(lambda: score_rows(model, read_table(source).table, TableSettings()), source)

    def _score_this(self) -> None:
        study = self._session.study
        if source := dialogs.pick_file(self, "Saved tree", "Trees (*.json)"):
            self._score(lambda: score_rows(read_tree(source), study.source.table, study.state.settings), source)

    def _score(self, work: Callable[[], Scoring], source: Path) -> None:
        def ask_where(scoring: Scoring) -> None:
            (sheet,) = scoring_results.sheets(scoring, Labels())
            said = " ".join([scoring_results.headline(scoring), *scoring_results.details(scoring)])
            if dialogs.ask(self, said, ["Save the predictions…", dialogs.CANCEL]) != dialogs.CANCEL:
                export_as_file(self, self._session, "predictions.csv", lambda draft: write_csv(draft, sheet), source)

        self._session.submit("scoring", lambda _: work(), ask_where)

    def _save(self) -> None:
        text = tree_json(current_analyses(self._session.study)["tree"].model)
        export_as_file(self, self._session, "tree.json", lambda draft: draft.write_text(text, encoding="utf-8"))
