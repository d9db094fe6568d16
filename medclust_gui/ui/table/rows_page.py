"""The rows on their principal components, linked to the grid."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QMenu, QSplitter, QWidget

from medclust_gui.cohort.table import ANALYSED, Role
from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.table.charts import cluster_scatter, target_scatter
from medclust_gui.jobs.wording import counted, shortened
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import ROLE_TIPS, add_rules, set_role
from medclust_gui.ui.table.grid import Grid
from medclust_gui.ui.table.grid_model import GridModel, RowClusters
from medclust_gui.ui.table.page import WAITING, Page
from medclust_gui.ui.widgets.controls import action, column, described, label, menu_text, row
from medclust_gui.workflows.table.derived import Subgroups, chosen_of

EVERY_ROW, DOUBTFUL, LEFT_OUT, PICKED = "All rows", "Doubtful rows", "Rows not clustered", "Picked rows"
BY_CLUSTER, BY_TARGET = "Colour by cluster", "Colour by target"


class RowsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cells = GridModel(chosen_of(session.study), with_clusters=True)
        self.grid = Grid(self.cells)
        self.scatter = ChartWidget(WAITING, lasso=True)
        self.listing = described(QComboBox(), "Rows listed", "Which rows the grid lists.")
        self.listing.addItems([EVERY_ROW, DOUBTFUL, LEFT_OUT, PICKED])
        self.colouring = described(QComboBox(), "Colours", "What the points' colours stand for.")
        self.colouring.addItems([BY_CLUSTER, BY_TARGET])
        self.count = label(tone="muted", wrap=False)
        self.count.setMinimumWidth(1)
        self._picked, self._selected_clusters = np.zeros(0, int), session.selected
        lower = QWidget()
        controls = row(self.listing, self.count, self.colouring)
        controls.setStretch(1, 1)
        lower.setLayout(column(controls, self.grid))
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.scatter)
        halves.addWidget(lower)
        halves.setSizes([500, 500])
        self.setLayout(column(halves, margin=4))
        self.setFocusProxy(self.grid)

        self.scatter.lassoed.connect(self.pick)
        self.scatter.point_clicked.connect(lambda _layer, point: self.go_to(point))
        self.listing.currentIndexChanged.connect(self._list_rows)
        self.colouring.currentIndexChanged.connect(self.refresh)
        self.grid.selectionModel().selectionChanged.connect(self._highlight)
        for part in (self.grid, self.grid.horizontalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(partial(self._show_menu, part is self.grid))
        session.selection_changed.connect(self._follow_clusters)
        self._count_rows()

    def refresh(self) -> None:
        study = self.session.study
        if (chosen := chosen_of(study)) is not self.cells.chosen:
            self.cells.show_table(chosen)
        if not self.session.has_run:
            self.forget()
            self.cells.show_clusters(None)
            self.scatter.show_message(WAITING)
            return
        target = study.run.prepared.cohort.target
        self.colouring.setVisible(target is not None)
        by_target = target is not None and self.colouring.currentText() == BY_TARGET
        colours, hidden = study.kind.colours(study), self.session.hidden

        def work(subgroups: Subgroups) -> tuple[RowClusters, Chart]:
            chart = target_scatter(subgroups, target) if by_target else cluster_scatter(subgroups, colours, hidden)
            return RowClusters.of(subgroups, chosen.table.n_rows, colours), chart

        self.work_out(work, lambda made: self._show(*made), by_target, hidden)

    def pick(self, rows: np.ndarray) -> None:
        """List these rows of the table alone, and mark them in the plot. With none, list all again."""
        self._picked = np.asarray(rows, int)
        self.show_listing(PICKED if len(rows) else EVERY_ROW)

    def show_listing(self, listing: str) -> None:
        if self.listing.currentText() == listing:
            self._list_rows()
        self.listing.setCurrentText(listing)

    def reveal_column(self, name: str) -> None:
        place = self.cells.first + self.cells.chosen.table.names.index(name)
        self.grid.scrollTo(self.cells.index(max(self.grid.rowAt(0), 0), place), Grid.ScrollHint.EnsureVisible)

    def _show(self, clusters: RowClusters, chart: Chart) -> None:
        self.cells.show_clusters(clusters)
        self.scatter.show_chart(chart)
        if self.listing.currentText() in (DOUBTFUL, LEFT_OUT) or self._selected_clusters:
            self._list_rows()

    def _follow_clusters(self) -> None:
        self.refresh()
        if self.session.selected != self._selected_clusters:
            self._selected_clusters = self.session.selected
            self.show_listing(EVERY_ROW)

    def _list_rows(self) -> None:
        listing, clusters = self.listing.currentText(), self.cells.clusters
        rows = self._picked if listing == PICKED else np.arange(self.cells.chosen.table.n_rows)
        if listing in (DOUBTFUL, LEFT_OUT):
            rows = rows[clusters.rivals >= 0 if listing == DOUBTFUL else clusters.labels < 0] if clusters else rows[:0]
        if clusters and self.session.selected and listing in (EVERY_ROW, DOUBTFUL):
            rows = rows[np.isin(clusters.labels[rows], self.session.selected)]
        self.cells.show_rows(rows)
        self._highlight()
        self._count_rows()

    def _count_rows(self) -> None:
        listing, shown, total = self.listing.currentText(), len(self.cells.rows), self.cells.chosen.table.n_rows
        text = counted(total, "row") if shown == total else f"{shown:,} of {counted(total, 'row')}"
        if self.session.selected and listing in (EVERY_ROW, DOUBTFUL):
            text += ", in the selected clusters"
        if listing == PICKED and not shown:
            text = "Draw around points in the plot to pick their rows."
        if listing == DOUBTFUL and self.session.has_run and not self.session.study.run.clustering.rule.rough:
            text = "Only the rough algorithms mark rows as doubtful."
        self.count.setText(text)

    def _highlight(self) -> None:
        selected, listed = self.grid.selected_rows, self.cells.rows
        narrowed = len(listed) < self.cells.chosen.table.n_rows
        self.scatter.select(listed if narrowed and not len(selected) else selected)

    def go_to(self, point: int) -> None:
        """Show and select this row of the table."""
        if point not in self.cells.rows:
            self.session.select(())
            self.show_listing(EVERY_ROW)
        line = int(np.argmax(self.cells.rows == point))
        self.grid.setCurrentIndex(self.cells.index(line, max(self.grid.columnAt(0), 0)))

    def cell_menu(self, line: int, place: int) -> QMenu:
        """What can be done with a cell, or with its column when `line` is -1."""
        menu, session, found = QMenu(self, toolTipsVisible=True), self.session, self.cells.column_at(place)
        if found is None:
            return menu
        at = found.cells[self.cells.rows[line]] if line >= 0 else None
        stray = at is not None and found.role is Role.MEASURED and np.isnan(found.numbers[at])
        if at is not None and found.text(at) and found.role in ANALYSED and not stray:
            value = found.text(at) if found.missing[at] else found.levels[found.entry_codes[at]]
            rule, shown = [f"{found.name}={value}"], menu_text(f"“{shortened(value, 30)}”")
            entries = [(f"{shown} is a real value", "Stop counting it as missing in this column.", "real")]
            if not found.missing[at]:
                entries = [(f"{shown} means missing", "Count it as missing in this column.", "missing")]
                entries.append((f"Keep only rows with {shown}", "Add a filter.", "where"))
            for text, tip, setting in entries:
                menu.addAction(action(menu, text, tip, partial(add_rules, session, "Change cells", setting, rule)))
        menu.addSection("Role")
        for role in Role:
            give = partial(set_role, session, [found.name], role)
            menu.addAction(action(menu, role.title(), ROLE_TIPS[role], give, checked=role is found.role))
        return menu

    def _show_menu(self, in_cells: bool, at: QPoint) -> None:
        menu = self.cell_menu(self.grid.rowAt(at.y()) if in_cells else -1, self.grid.columnAt(at.x()))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup((self.grid.viewport() if in_cells else self.grid.horizontalHeader()).mapToGlobal(at))
