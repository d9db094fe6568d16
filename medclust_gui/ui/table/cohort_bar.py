"""The bar above the tabs, where the target and the rows are chosen."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from medclust_gui.cohort.changes import target_change
from medclust_gui.cohort.table import Role
from medclust_gui.jobs.wording import counted
from medclust_gui.ui.session import Session
from medclust_gui.ui.table.choosing import ROLE_TIPS, choose
from medclust_gui.ui.table.cohort_dialogs import ask_classes, ask_filter
from medclust_gui.ui.table.patient_question import ask_patients
from medclust_gui.ui.widgets.controls import action, action_button, described, label, menu_text, row
from medclust_gui.ui.widgets.focus import ignore_wheel

NO_TARGET = "The outcome or subtype, if any."


class CohortBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.target = described(
            QComboBox(minimumContentsLength=14, maxVisibleItems=24), "Target", ROLE_TIPS[Role.TARGET]
        )
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.addItems(["None", *session.study.source.table.names])
        ignore_wheel(self.target)
        self.pick_target = action(self, "Choose &target", "Pick the outcome or subtype", self.target.showPopup, "Alt+T")
        self.classes = action(
            self,
            "Target &classes…",
            "Group or exclude values, and choose the event",
            partial(ask_classes, self, session),
            "Alt+C",
        )
        self.add_filter = action(
            self,
            "Add a &filter…",
            "Analyse only the rows that meet a condition",
            partial(ask_filter, self, session),
            "Ctrl+F",
        )
        self.patients = action(
            self,
            "&Patients…",
            "Choose the patient column, and which value counts where a patient has several rows",
            partial(ask_patients, self, session),
        )
        self._patients = action_button(self.patients, "Patients…")
        self.filters = described(QPushButton(), "Filter", "Analyse only some rows, such as diabetics.")
        self._menu = QMenu(self, toolTipsVisible=True)
        self._menu.aboutToShow.connect(self._list_filters)
        self.filters.setMenu(self._menu)
        self.event_text = label(tone="muted", wrap=False)
        self.event_text.setMinimumWidth(1)
        classes = action_button(self.classes, "Classes…")
        layout = row(label("Target", wrap=False), self.target, classes, self.event_text, self._patients, self.filters)
        layout.setStretch(3, 1)
        layout.setContentsMargins(6, 4, 6, 0)
        self.setLayout(layout)
        self.target.activated.connect(self._choose_target)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study = self._session.study
        settings, table = study.state.settings, study.source.table
        self.target.setCurrentIndex(table.names.index(table.column(settings.target).name) + 1 if settings.target else 0)
        self.classes.setEnabled(bool(settings.target))
        self.filters.setText(f"Filter ({len(settings.where)})" if settings.where else "Filter")
        cohort = None if study.state.stale else study.run.prepared.cohort
        self._patients.setText(f"{counted(cohort.n_patients, 'patient')}…" if cohort else "Patients…")
        target = cohort and cohort.target
        classes = list(target.classes if target else ())
        text = f"Event: {classes[1]} against {classes[0]}" if len(classes) == 2 else f"{len(classes)} classes"
        self.event_text.setText(text if classes else "" if settings.target else NO_TARGET)

    def _choose_target(self, place: int) -> None:
        name = self.target.itemText(place) if place else ""
        if name != self._session.study.state.settings.target:
            choose(self._session, "Choose target", **target_change(name))

    def _list_filters(self) -> None:
        self._menu.clear()
        self._menu.addAction(self.add_filter)
        conditions = self._session.study.state.settings.where
        for condition in conditions:
            others = tuple(other for other in conditions if other != condition)
            remove = partial(choose, self._session, "Remove filter", where=others)
            self._menu.addAction(
                action(self._menu, menu_text(f"Remove {condition}"), "Take these rows back in", remove)
            )
