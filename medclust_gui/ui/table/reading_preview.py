"""Shows how the file was understood, and lets the user read it another way."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QWidget

from medclust_gui.cohort.settings import TableSettings
from medclust_gui.formats.table.options import ReadOptions
from medclust_gui.formats.table.reader import TableFile, read_table
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.grid import Grid
from medclust_gui.ui.table.grid_model import GridModel
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import column, described, label, row, set_tone
from medclust_gui.ui.widgets.settings_form import SettingsForm
from medclust_gui.workflows.table.derived import Chosen


class ReadingPreview(QWidget):
    def __init__(self, session: Session, path: Path) -> None:
        super().__init__(minimumHeight=380)
        self._session, self._path = session, path
        source: TableFile = session.study.source
        self.options: ReadOptions = source.understood
        self.form = SettingsForm(self.options)
        self.sheet = described(QComboBox(), "Sheet", "The workbook's sheet.")
        self.sheet.addItems(list(source.sheets))
        self.sheet.setCurrentText(self.options.sheet)
        self.outcome = label()
        self.grid: Grid | None = None
        side = QWidget(minimumWidth=260, maximumWidth=260)
        side.setLayout(column(self.sheet, self.form, self.outcome, None))
        self._layout = row(side)
        self.setLayout(self._layout)
        self.sheet.setVisible(bool(source.sheets))
        for name in ("separator", "encoding"):
            self.form.fields[name].widget.setEnabled(not source.sheets)
        self.form.edited.connect(self._change)
        self.sheet.currentTextChanged.connect(lambda name: self._change("sheet", name))
        self._show(source)

    def _change(self, name: str, value: Any) -> None:
        changes: dict = {"header_row": None} if name in ("sheet", "separator") else {}
        options = self.options = replace(self.options, **changes | {name: value})
        self._session.submit(
            "preview", lambda progress: read_table(self._path, options, progress), self._show, self._fail
        )

    def _show(self, found: TableFile) -> None:
        table = found.table
        self.form.show_settings(found.understood)
        set_tone(self.outcome, "muted")
        size = f"{counted(table.n_rows, 'row')}, {counted(len(table.columns), 'column')}."
        self.outcome.setText("\n".join([size, *table.notes]))
        if self.grid is not None:
            self._layout.removeWidget(self.grid)
            self.grid.deleteLater()
        self.grid = Grid(GridModel(Chosen(table, TableSettings()), with_clusters=False))
        self._layout.addWidget(self.grid, 1)

    def _fail(self, error: UserError) -> None:
        set_tone(self.outcome, "notice")
        self.outcome.setText(f"It cannot be read this way: {getattr(error, 'cause', error)}")
        if self.grid is not None:
            self.grid.setEnabled(False)


def ask_reading(parent: QWidget, session: Session) -> None:
    assert session.study.origin.path is not None
    preview = ReadingPreview(session, session.study.origin.path)
    accepted = dialogs.confirmed(parent, "How the file is read", "Read it this way", preview, width=900)
    session.drop("preview")
    if accepted and preview.options != session.study.source.understood:
        session.reopen_wanted.emit(preview.options)
