"""What sets each cluster apart."""

import textwrap
from functools import partial

from PySide6.QtGui import QColor

from medclust_gui.cohort.labels import Labels
from medclust_gui.figures.pdf.document import Table
from medclust_gui.figures.strokes import LEFT
from medclust_gui.figures.table.tables import profile_table
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.page import WAITING, Page
from medclust_gui.ui.widgets.controls import column, label, plain_tip, swatch
from medclust_gui.ui.widgets.result_table import ResultTable
from medclust_gui.workflows.table.derived import Subgroups
from medclust_gui.workflows.table.labelling import labels_of

SHOWN_CELLS = 1500
FULL_TINT = 1.5  # effect size
EXPLANATION = (
    "Each cluster's mean or share, the most telling first. Red is above the whole cohort and blue below; "
    "the stronger the colour, the larger the effect."
)


class ProfilePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.caption = label(WAITING, "muted")
        self.table = ResultTable("Profile")
        self.setLayout(column(self.caption, self.table, margin=6))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        if self.session.has_run:
            colours = self.session.study.kind.colours(self.session.study)
            labels = labels_of(self.session.study)
            self.work_out(partial(_profile, labels), lambda made: self._show(colours, *made), labels.rules)
        else:
            self.forget()
            self.caption.setText(WAITING)
            self.table.setRowCount(0)

    def _show(self, colours: list[str], subgroups: Subgroups, table: Table) -> None:
        traits = subgroups.traits[: len(table.rows)]
        rest = len(subgroups.traits) - len(traits)
        self.caption.setText(EXPLANATION + (f" The export has {rest:,} more." if rest else ""))
        names = [
            textwrap.fill(title, 16, max_lines=3, placeholder="…" if confirmed else "… ?")
            for title, confirmed in zip(subgroups.titles, subgroups.confirmed, strict=True)
        ]
        header = [*table.header[:2], *(f"{name}\nn = {n:,}" for name, n in zip(names, subgroups.sizes, strict=True))]
        self.table.show_table(Table(header, table.rows), [[None, None, *map(_tint, trait.effects)] for trait in traits])
        for place, (title, colour) in enumerate(zip(subgroups.titles, colours, strict=True), 2):
            if heading := self.table.horizontalHeaderItem(place):
                heading.setTextAlignment(LEFT)  # by its swatch
                heading.setIcon(swatch(colour))
                heading.setToolTip(plain_tip(title))
        self.table.fit_columns()


def _profile(labels: Labels, subgroups: Subgroups) -> tuple[Subgroups, Table]:
    return subgroups, profile_table(subgroups, SHOWN_CELLS // (len(subgroups.names) + 2), labels)


def _tint(effect: float) -> QColor:
    tint = QColor("#c0392b" if effect > 0 else "#2166ac")
    tint.setAlphaF(min(abs(effect) / FULL_TINT, 1))
    return tint
