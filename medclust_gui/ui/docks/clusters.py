"""The Clusters panel, where the expert confirms, renames, merges and splits."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import RIGHT
from medclust_gui.jobs.wording import number_text
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.review.partition import Cluster
from medclust_gui.ui.docks.proposals import ProposalsPanel
from medclust_gui.ui.preferences import remember_name, typed_names
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import (
    action,
    action_button,
    build,
    button,
    column,
    label,
    plain_tip,
    row,
    show_text,
    swatch,
)
from medclust_gui.ui.widgets.focus import bring_forward, ignore_wheel
from medclust_gui.ui.workspace import MenuEntries
from medclust_gui.workflows.study import Study


class ClustersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.list = build(
            QTreeWidget, rootIsDecorated=False, uniformRowHeights=True, minimumHeight=90, headerHidden=True
        )
        self.list.setAccessibleName("Clusters")
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # so that a long name keeps its question mark
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.setToolTip("Tick a cluster to show it. Ctrl+click selects several.")
        self.list.header().setStretchLastSection(False)
        self.name = build(QComboBox, editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, accessibleName="Name")
        self.name.setToolTip("Pick a standard name or type your own, then press Enter.")
        self.name.addItems(self._offered_names())
        self.name.setCurrentIndex(-1)
        ignore_wheel(self.name)
        self._line = self.name.lineEdit()
        assert self._line is not None
        self._line.setMaxLength(MAX_NAME_LENGTH)
        self._line.setPlaceholderText("Select a cluster to name it")
        self.notice = label(tone="notice")
        self.forget = button("Drop these names", "Give their items back to the new clusters.", self._drop_misfits)

        self.rename = action(self, "&Name cluster", "Type a name for the selected cluster", self._start_naming, "F2")
        self.confirm = action(self, "&Confirm name", "Give the selected clusters this name", self._confirm)
        self.confirm_all = action(
            self, "Confirm &all names", "Accept every suggested name as it stands", self._confirm_all, "Ctrl+K"
        )
        self.merge = action(self, "&Merge clusters", "Make one cluster of those selected", self._merge, "Ctrl+M")
        self.split = action(
            self, "S&plit cluster", "Divide the selected cluster in two", self._split, "Ctrl+T", repeats=False
        )
        self.reset = action(self, "&Reset cluster", "Forget its name, merge or split", self._reset)
        naming = row(self.name, action_button(self.confirm, "Confirm"))
        naming.setStretch(0, 1)
        shaping = row(
            *(action_button(each, each.iconText().split()[0]) for each in (self.merge, self.split, self.reset))
        )
        shaping.addWidget(action_button(self.confirm_all, "Confirm all"))
        self.proposals = ProposalsPanel(self, session)
        self.setLayout(column(self.list, self.notice, self.forget, naming, shaping, self.proposals, margin=6))

        self._line.returnPressed.connect(self._confirm)
        # Qt also reports a name as chosen when the arrows pass it or the box loses the keyboard. Only a click counts.
        self.name.view().pressed.connect(lambda index: self._confirm_as(index.data()))
        self.list.itemSelectionChanged.connect(self._select)
        self.list.itemChanged.connect(self._hide)
        self.list.itemActivated.connect(self._start_naming)
        session.changed.connect(self._refresh)
        session.selection_changed.connect(self._show_selection)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [self.rename, self.confirm_all, self.merge, self.split, self.reset]

    @property
    def _clusters(self) -> tuple[Cluster, ...]:
        return self._session.study.partition.clusters if self._session.has_run else ()

    @property
    def _items(self) -> list[QTreeWidgetItem]:
        """In the order of the clusters, which is not always that of the list."""
        items = [item for at in range(self.list.topLevelItemCount()) if (item := self.list.topLevelItem(at))]
        return sorted(items, key=lambda item: item.data(0, Qt.ItemDataRole.UserRole))

    def _offered_names(self) -> list[str]:
        """Those typed before, in this case or an earlier one, follow the standard ones."""
        study = self._session.study
        taught = study.state.scheme.names if study.state.scheme else []
        return list(dict.fromkeys([*study.kind.standard_names, *typed_names(study.kind.name), *taught]))

    def _refresh(self) -> None:
        study = self._session.study
        if not self._session.has_run:
            waiting = "The clusters appear here when the analysis has run."
            show_text(self.notice, "Nothing was clustered." if self._session.problem else waiting)
            self.forget.hide()
        else:
            self._fill(study)
            carried, misfits = (
                ", ".join(each.name for each in groups) for groups in (study.partition.carried, study.partition.misfits)
            )
            notices = [f"No longer fits a cluster, and stays where you put it: {misfits}."] if misfits else []
            if any(cluster.unlike_examples for cluster in self._clusters):
                notices.append("Unnamed is like no example. Look at it first.")
            show_text(self.notice, " ".join(notices))
            self.notice.setToolTip(plain_tip(carried and f"Passed on to matching clusters: {carried}."))
            self.forget.setVisible(bool(misfits))
        self._show_selection()

    def _fill(self, study: Study) -> None:
        facts = {
            heading: [_figure(value) for value in values] for heading, values in study.kind.cluster_facts(study).items()
        }
        if any(cluster.fit is not None for cluster in self._clusters):
            facts["Fit"] = list(map(_fit, self._clusters))
        if self._shown == (study.partition, facts):
            return
        self._shown = study.partition, facts
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.setHeaderLabels(["Name", *facts])
            self.list.setHeaderHidden(False)
            self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            clusters, colours = self._clusters, study.kind.colours(study)
            for at in sorted(range(len(clusters)), key=lambda at: not clusters[at].unlike_examples):
                item = self._item(clusters[at], colours[at], [values[at] for values in facts.values()])
                item.setData(0, Qt.ItemDataRole.UserRole, at)
                self.list.addTopLevelItem(item)

    def _item(self, cluster: Cluster, colour: str, figures: list[str]) -> QTreeWidgetItem:
        item = QTreeWidgetItem([f"{cluster.name} {'✓' if cluster.confirmed else '?'}", *figures])
        item.setIcon(0, swatch(colour))
        state = f"Confirmed. The suggestion was {cluster.suggested}." if cluster.confirmed else "Only a suggestion."
        if cluster.unlike_examples:
            state = f"It resembles nothing in the examples. The algorithm would call it {cluster.suggested}."
        elif cluster.fit is not None:
            state = f"Only a suggestion, from the examples. {cluster.fit:.0%} of it resembles theirs."
        item.setToolTip(0, plain_tip(f"{cluster.name}\n{state}"))
        if not cluster.confirmed:
            font = self.list.font()
            font.setItalic(True)
            item.setFont(0, font)
            item.setForeground(0, QColor(SCREEN.muted))
        for place in range(len(figures)):
            item.setTextAlignment(place + 1, RIGHT)
        return item

    def _show_selection(self) -> None:
        session, clusters = self._session, self._clusters
        with QSignalBlocker(self.list):
            for at, item in enumerate(self._items):
                item.setSelected(at in session.selected)
                item.setCheckState(0, Qt.CheckState.Unchecked if at in session.hidden else Qt.CheckState.Checked)
        chosen = [clusters[at] for at in session.selected]
        self.name.setEnabled(bool(chosen))
        self.name.setEditText(chosen[0].name if chosen else "")
        self.rename.setEnabled(bool(clusters))
        self.confirm.setEnabled(bool(chosen))
        self.confirm_all.setEnabled(not all(each.confirmed or each.unlike_examples for each in clusters))
        self.merge.setEnabled(len(chosen) > 1)
        self.split.setEnabled(len(chosen) == 1)
        self.reset.setEnabled(any(cluster.group for cluster in chosen))

    def _select(self) -> None:
        self._session.select(at for at, item in enumerate(self._items) if item.isSelected())

    def _hide(self) -> None:
        self._session.hide(at for at, item in enumerate(self._items) if item.checkState(0) == Qt.CheckState.Unchecked)

    def _start_naming(self) -> None:
        self._session.select(self._session.selected or [0])
        bring_forward(self.name)
        if self._line is not None:
            self._line.selectAll()

    def _confirm(self) -> None:
        self._confirm_as(self.name.currentText())

    def _confirm_as(self, name: str) -> None:
        clusters = self._clusters
        self.name.hidePopup()
        names = {
            at: name for at in self._session.selected if not (clusters[at].confirmed and clusters[at].name == name)
        }
        if names:
            self._session.decide("Name cluster", lambda study: study.named(names))
            self._remember(name)
        self.list.setFocus()

    def _remember(self, name: str) -> None:
        """Only a name that the reader typed, and that the case took."""
        given = [each for each in self._clusters if each.confirmed and each.name == " ".join(name.split())]
        if given and given[0].name != given[0].suggested and self.name.findText(given[0].name) < 0:
            remember_name(self._session.study.kind.name, given[0].name)
            self.name.addItem(given[0].name)
            self._show_selection()

    def _confirm_all(self) -> None:
        self._session.decide("Confirm names", Study.all_confirmed)

    def _merge(self) -> None:
        self._session.decide("Merge clusters", lambda study: study.merged(self._session.selected))

    def _split(self) -> None:
        cluster = self._session.selected[0]
        self._session.decide_slowly("Split cluster", lambda study, progress: study.split(cluster, progress))

    def _reset(self) -> None:
        self._session.decide("Reset cluster", lambda study: study.released(self._session.selected))

    def _drop_misfits(self) -> None:
        self._session.decide("Drop names", Study.without_misfits)


def _fit(cluster: Cluster) -> str:
    return "" if cluster.fit is None else "unlike" if cluster.unlike_examples else f"{cluster.fit:.0%}"


def _figure(value: float) -> str:
    return number_text(value, ",.0f" if isinstance(value, int) or abs(value) >= 1000 else ".1f")
