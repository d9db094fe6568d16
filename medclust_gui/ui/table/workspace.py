"""The centre view of a patient table."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from medclust_gui.jobs.wording import counted
from medclust_gui.review.opinions import Opinions
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.cohort_bar import CohortBar
from medclust_gui.ui.table.columns_panel import ColumnsPanel
from medclust_gui.ui.table.pages import PAGES
from medclust_gui.ui.table.patient_question import PatientQuestion
from medclust_gui.ui.table.reading_preview import ask_reading
from medclust_gui.ui.table.rows_page import DOUBTFUL, EVERY_ROW, RowsPage
from medclust_gui.ui.widgets.controls import action, action_button, column
from medclust_gui.ui.workspace import MenuEntries, Workspace
from medclust_gui.workflows.table.derived import chosen_of

BREATH_MS = 20  # between building the panels and the grid, so that the window answers input meanwhile


class TableWorkspace(Workspace):
    review_title = "Columns"
    gestures: ClassVar[Mapping[str, str]] = {
        "Drag in the plot": "List the rows inside the loop; Shift adds",
        "Click a point": "Go to its row",
        "Click a column's heading": "Sort the grid; no result depends on it",
        "Right-click a cell or heading": "Change the role, filter by the value, or count it as missing",
    }

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bar, self.columns, self.tabs = CohortBar(session), ColumnsPanel(session), QTabWidget(documentMode=True)
        self.patient_question = PatientQuestion(session)
        self._pages: dict[str, Any] = {}
        self._places = {title: column() for title in PAGES}
        for place, (title, (_, tip)) in enumerate(PAGES.items()):
            holder = QWidget()
            holder.setLayout(self._places[title])
            self.tabs.addTab(holder, title)
            self.tabs.setTabToolTip(place, f"{tip} ({place + 1})")
        QTimer.singleShot(BREATH_MS, self, partial(self.page, "Rows"))
        self.reading = action(
            self,
            "How the file is &read…",
            "Check or change the sheet, header row, separator, decimal mark and encoding",
            partial(ask_reading, self, session),
        )
        self.reading.setEnabled(session.study.origin.path is not None)
        self.setLayout(column(self.bar, self.patient_question, self.tabs))
        self.setFocusProxy(self.tabs)
        self.tabs.currentChanged.connect(lambda place: self.page(list(PAGES)[place]))
        self.columns.column_chosen.connect(lambda name: self.rows.reveal_column(name))
        self.columns.rows_wanted.connect(self._show_rows)
        session.changed.connect(self._count_questions)
        self._count_questions()

    @property
    def rows(self) -> RowsPage:
        return self.page("Rows")

    def page(self, title: str) -> Any:
        if title not in self._pages:
            page = self._pages[title] = PAGES[title].make(self.session)
            self._places[title].addWidget(page)
            page.show()
            if hasattr(page, "rows_selected"):
                page.rows_selected.connect(self._pick_rows)
            if hasattr(page, "rows_wanted"):
                page.rows_wanted.connect(self._show_rows)
        return self._pages[title]

    def show_page(self, title: str) -> Any:
        self.tabs.setCurrentIndex(list(PAGES).index(title))
        self.page(title).setFocus()
        return self.page(title)

    def go_to(self, place: int) -> None:
        self.show_page("Rows").go_to(place)

    def show_opinions(self, readers: Sequence[str], opinions: Opinions) -> None:
        rows = self.show_page("Rows")
        rows.cells.show_readers(readers, opinions)
        rows.grid.fit_columns()
        rows.pick(opinions.places[opinions.disputed])
        self.session.said.emit(f"The readers differ in {counted(len(opinions.disputed), 'row')}, which are picked.")

    def data_panel(self) -> QWidget | None:
        return action_button(self.reading, "How the file is read…") if self.reading.isEnabled() else None

    def review_panel(self) -> QWidget:
        return self.columns

    def menus(self) -> dict[str, MenuEntries]:
        bar = self.bar
        experiment = action(self, "Run the subtype &experiment", PAGES["Experiment"].tip, self._run_experiment)
        pages = [
            action(self, title, tip, partial(self.show_page, title), str(number))
            for number, (title, (_, tip)) in enumerate(PAGES.items(), 1)
        ]
        listings = [
            action(self, "List &doubtful rows", "Those between two clusters", partial(self._list, DOUBTFUL), "Alt+D"),
            action(self, "List &all rows", "End any picking", partial(self._list, EVERY_ROW), "Alt+L"),
        ]
        return {
            "File": [self.reading],
            "Review": [
                *self.columns.doubt_actions,
                None,
                bar.pick_target,
                bar.classes,
                bar.patients,
                bar.add_filter,
                None,
                experiment,
            ],
            "View": [*pages, None, *listings],
        }

    def _pick_rows(self, rows: np.ndarray) -> None:
        self.rows.pick(rows)
        self.session.said.emit(f"{counted(len(rows), 'row')} picked. The Rows tab lists them.")

    def _show_rows(self, rows: np.ndarray, name: str) -> None:
        self.show_page("Rows").pick(rows)
        self.rows.reveal_column(name)

    def _count_questions(self) -> None:
        count = len(chosen_of(self.session.study).doubts)
        self.tabs.setTabText(list(PAGES).index("Check"), f"Check ({count})" if count else "Check")

    def _list(self, listing: str) -> None:
        if listing == EVERY_ROW:
            self.session.select(())
        self.show_page("Rows").show_listing(listing)

    def _run_experiment(self) -> None:
        self.show_page("Experiment").start.click()


WORKSPACE = TableWorkspace
