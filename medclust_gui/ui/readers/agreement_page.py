"""Compares readers' folders, and lists the cases by how much they differ."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QWidget

from medclust_gui.figures.agreement import bland_altman_chart, write_agreement
from medclust_gui.figures.pdf.document import Table
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import free_path
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import number_text
from medclust_gui.ui.charts.grid import ChartGrid
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import build, button, column, described, label, row, set_tone
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.ui.workers import Workers
from medclust_gui.workflows.agreement.cases import ComparedCase
from medclust_gui.workflows.agreement.results import UNITS, Agreement, compare_readers

INVITATION = "Add the folders of two readers or more. For CT, one may be a folder of masks."
SHOWN_LINES, SHOWN_PLOTS = 8, 3


class AgreementPage(QWidget):
    open_wanted = Signal(Agreement, ComparedCase)
    said = Signal(str)

    def __init__(self, window: QWidget, workers: Workers) -> None:
        super().__init__(window, Qt.WindowType.Window, windowTitle="Compare readers – MedClust")
        self.resize(980, 680)
        self._workers = workers
        self._folders: list[Path] = []
        self.result: Agreement | None = None
        self.folders = described(build(QListWidget, maximumHeight=84), "Readers", "One folder for each reader")
        self.add = button("&Add a reader…", "Pick a folder of one reader's projects, or of masks", self._add)
        self.remove = button("&Remove", "Take the selected reader out of the comparison", self._remove)
        self.verdict = label(INVITATION, "muted")
        self.cases = ResultTable("Cases, the most disputed first")
        self.cases.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.cases.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.plots = ChartGrid()
        self.open = button(
            "&Open with both opinions", "Show the selected case, and where the readers differ", self._open
        )
        self.export = button("&Export…", "Write the figures, tables and plots to a new folder", self._export)
        results = row(self.cases, self.plots)
        results.setStretch(0, 1)
        results.setStretch(1, 1)
        choosing = row(self.folders, column(self.add, self.remove, None))
        layout = column(choosing, self.verdict, results, row(self.open, None, self.export), margin=10)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.cases.itemActivated.connect(self._open)
        self.plots.point_clicked.connect(lambda _, case: self.cases.selectRow(case))
        self._show(None, INVITATION)

    def _add(self) -> None:
        if folder := dialogs.pick_folder(self, "One reader's folder"):
            self._folders.append(folder)
            self.folders.addItem(str(folder))
            self.compare()

    def _remove(self) -> None:
        if self._folders:
            at = self.folders.currentRow() % len(self._folders)  # the last, if none is selected
            del self._folders[at]
            self.folders.takeItem(at)
            self.compare()

    def compare(self) -> None:
        """Read the folders again, since the readers may have saved more."""
        self._workers.drop(self)
        self._show(None, INVITATION if len(self._folders) < 2 else "Comparing…")
        if len(self._folders) > 1:
            self._workers.submit(self, partial(_compared, list(self._folders)), self._show, self._refuse)

    def _refuse(self, error: UserError) -> None:
        self._show(None, str(error))
        set_tone(self.verdict, "notice")

    def _show(self, result: Agreement | None, message: str = "") -> None:
        self.result = result
        self.open.setEnabled(result is not None)
        self.export.setEnabled(result is not None)
        self.plots.setVisible(result is not None and result.kind == "ct")
        set_tone(self.verdict, "" if result else "muted")
        if result is None:
            self.verdict.setText(message)
            self.cases.show_table(Table((), ()))
            return
        more = ["The export lists all that was left out."] if len(result.lines) > SHOWN_LINES else []
        self.verdict.setText("\n".join([*result.lines[:SHOWN_LINES], *more]))
        self.cases.show_table(_case_table(result))
        self.cases.selectRow(0)
        if result.kind == "ct":
            self.plots.show_charts([bland_altman_chart(result, pair) for pair in result.pairs[:SHOWN_PLOTS]], 1)

    def _open(self) -> None:
        if self.result is not None:
            self.open_wanted.emit(self.result, self.result.cases[max(self.cases.currentRow(), 0)])

    def _export(self) -> None:
        result = self.result
        if result is not None and (parent := dialogs.pick_folder(self, "Make the folder “agreement” in")):
            folder = free_path(parent / "agreement")
            done = f"Exported to {folder}"
            self._workers.submit(
                "agreement", lambda _: write_agreement(result, folder), lambda _: self.said.emit(done), essential=True
            )


def _compared(folders: list[Path], progress: Progress) -> Agreement:
    """With its figures worked out, so that the window need not."""
    result = compare_readers(folders, progress)
    _ = result.summary
    return result


def _case_table(result: Agreement) -> Table:
    header = ["Case", f"Disputed ({UNITS[result.kind]})", "Dice" if result.kind == "ct" else "Kappa"]
    rows = []
    for case in result.cases:
        figure = case.dice if result.kind == "ct" else case.kappa
        rows.append([case.case.name, f"{case.disputed:,.1f}", number_text(figure, ".2f")])
        if result.kind == "ct":
            rows[-1] += [_reading(case, reader) for reader in range(len(result.readers))]
    return Table([*header, *(result.readers if result.kind == "ct" else ())], rows)


def _reading(case: ComparedCase, reader: int) -> str:
    if reader not in case.marked:
        return "not read"
    return f"{case.marked[reader]:.1f} mL" + (f", ASPECTS {case.scores[reader]}" if reader in case.scores else "")
