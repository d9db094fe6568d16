"""The Columns panel: settle doubtful cells, and give each column its role."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.cohort.doubts import Doubt, Kind
from medclust_gui.cohort.table import Role
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import ROLE_TIPS, add_rules, answers_to, set_role
from medclust_gui.ui.widgets.controls import action, action_button, column, described, label, plain_tip, row
from medclust_gui.ui.widgets.focus import ignore_wheel
from medclust_gui.workflows.table.derived import Chosen, chosen_of

OUTCOME, OUTCOME_TIP = "outcome", "Plainly an outcome, so not clustered. Give it a role to take it in."
INKS = {Role.MEASURED: SCREEN.ink, Role.CATEGORY: SCREEN.ink, Role.TARGET: SCREEN.accent}


class ColumnsPanel(QWidget):
    column_chosen = Signal(str)
    rows_wanted = Signal(np.ndarray, str)  # rows of the table, and a column's name

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Chosen | None = None
        self.question = label(tone="notice")
        self.question.setMinimumWidth(1)
        self.as_missing = action(self, "Count as &missing", "These cells mean “not known”", self._answer, "Alt+M")
        keep = partial(self._answer, 1)
        self.as_real = action(self, "Keep as &real values", "These cells are values, not gaps", keep, "Alt+K")
        self.all_missing = action(self, "Count &all as missing", "Settle every question so", self._all, "Alt+Shift+M")
        self.show_rows = action(self, "S&how the cells", "List the rows in question", self._show_rows)
        self.doubt_actions = [self.as_missing, self.as_real, self.all_missing, self.show_rows]
        self._doubt_box = QWidget()
        buttons = list(map(action_button, self.doubt_actions, ("Missing", "Real", "All missing", "Show")))
        self._doubt_box.setLayout(column(self.question, row(*buttons)))

        self.list = described(QTreeWidget(), "Columns", "Select one column or several, then choose their role below.")
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.setHeaderLabels(["Column", "Role", "Missing"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("measured") + 14)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._items = [QTreeWidgetItem([name]) for name in session.study.source.table.names]
        for item in self._items:
            item.setToolTip(0, plain_tip(item.text(0)))
            item.setTextAlignment(2, RIGHT)
        self.list.addTopLevelItems(self._items)
        self.role = described(QComboBox(), "Role", "How the selected columns are used.")
        self.role.setPlaceholderText("Select columns to change their role")
        for place, role in enumerate(Role):
            self.role.addItem(role.title())
            self.role.setItemData(place, plain_tip(ROLE_TIPS[role]), Qt.ItemDataRole.ToolTipRole)
        ignore_wheel(self.role)
        self.setLayout(column(self._doubt_box, self.list, self.role, margin=6))
        self.setFocusProxy(self.list)

        self.list.itemSelectionChanged.connect(self._show_role)
        self.list.currentItemChanged.connect(lambda item, _: self.column_chosen.emit(item.text(0)))
        self.list.itemActivated.connect(self.role.showPopup)
        self.role.activated.connect(self._give_role)
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _doubts(self) -> list[Doubt]:
        """Those about cells. The Check tab asks about roles too."""
        return [doubt for doubt in chosen_of(self._session.study).doubts if doubt.kind is not Kind.ROLE]

    def _refresh(self) -> None:
        chosen = chosen_of(self._session.study)
        if chosen is self._shown:
            return
        earlier, self._shown = self._shown, chosen
        outcomes = {*chosen.outcomes, *(earlier.outcomes if earlier else ())}
        for place, (item, each) in enumerate(zip(self._items, chosen.table.columns, strict=True)):
            if earlier is None or earlier.table.columns[place] is not each or each.name in outcomes:
                is_outcome = each.name in chosen.outcomes
                item.setText(1, OUTCOME if is_outcome else each.role.value)
                item.setToolTip(1, plain_tip(OUTCOME_TIP if is_outcome else ROLE_TIPS[each.role]))
                item.setText(2, f"{each.n_unknown:,}" if each.n_unknown else "")
                for part in (0, 1):
                    item.setForeground(part, QColor(SCREEN.muted if is_outcome else INKS.get(each.role, SCREEN.muted)))
        doubts = self._doubts
        self._doubt_box.setVisible(bool(doubts))
        for each_action in self.doubt_actions:
            each_action.setEnabled(bool(doubts))
        if doubts:
            self.as_real.setEnabled(len(answers_to(self._session, doubts[0])) > 1)
            more = f" ({len(doubts) - 1} more to settle)" if len(doubts) > 1 else ""
            self.question.setText(doubts[0].in_words(quote_strays=True) + more)
        self._show_role()

    def _show_role(self) -> None:
        roles = {item.text(1) for item in self.list.selectedItems()}
        self.role.setEnabled(bool(roles))
        self.role.setCurrentIndex(
            list(Role).index(Role(roles.pop())) if len(roles) == 1 and OUTCOME not in roles else -1
        )

    def _give_role(self, place: int) -> None:
        set_role(self._session, [item.text(0) for item in self.list.selectedItems()], list(Role)[place])
        self._show_role()

    def _answer(self, which: int = 0) -> None:
        *_, settle = answers_to(self._session, self._doubts[0])[which]
        settle()

    def _all(self) -> None:
        add_rules(self._session, "Count as missing", "missing", [doubt.rule for doubt in self._doubts])

    def _show_rows(self) -> None:
        self.rows_wanted.emit(self._doubts[0].rows, self._doubts[0].column)
