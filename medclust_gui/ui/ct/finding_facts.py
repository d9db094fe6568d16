"""What the reader says of the selected finding: its type, age and place."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QGridLayout, QPushButton, QWidget

from medclust_gui.ct.reading.edits import AGES, BLOOD, COMPARTMENTS, INFARCT, OTHER_DIAGNOSES, TERRITORIES
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.jobs.wording import capitalised
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.widgets.controls import build, plain_tip
from medclust_gui.ui.widgets.focus import ignore_wheel, keep_keys_on_view
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.suggestions import suggested

TYPES = (INFARCT, BLOOD, *OTHER_DIAGNOSES)
_FIELDS = {
    "age": (AGES, "The report states an age only once you have chosen or confirmed it."),
    "territory": (TERRITORIES, "The artery that supplies this region, as you judge it."),
    "compartment": (COMPARTMENTS, "Where the blood lies, as you judge it."),
}


class FindingFacts(QWidget):
    def __init__(self, viewing: Viewing, confirm: QPushButton) -> None:
        super().__init__()
        self._viewing, self._session = viewing, viewing.session
        self.type = _choice("Type", TYPES, "What it is. Only infarcts and blood enter the label map.")
        self.type.activated.connect(self._diagnose)
        self.choices = {
            name: _choice(name.capitalize(), ("", *options), tip) for name, (options, tip) in _FIELDS.items()
        }
        for name, choice in self.choices.items():
            choice.activated.connect(partial(self._choose, name))
        keep_keys_on_view(self.type, *self.choices.values())
        grid = build(QGridLayout, self, spacing=5)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.type, 0, 0)
        grid.addWidget(self.choices["age"], 0, 1)
        grid.addWidget(self.choices["territory"], 1, 0)
        grid.addWidget(self.choices["compartment"], 1, 0)
        grid.addWidget(confirm, 1, 1)
        for place in (0, 1):
            grid.setColumnStretch(place, 1)

    def show_finding(self, listed: Listed | None) -> None:
        kind = listed.finding.type if listed else INFARCT
        offered = suggested(self._session.study, listed) if listed else {}
        self.type.setEnabled(listed is not None)
        self.type.setCurrentIndex(TYPES.index(kind))
        self.choices["territory"].setVisible(kind != BLOOD)
        self.choices["compartment"].setVisible(kind == BLOOD)
        for name, choice in self.choices.items():
            choice.setEnabled(listed is not None and kind == (BLOOD if name == "compartment" else INFARCT))
            choice.setItemText(0, f"{capitalised(offered[name])}?" if name in offered else name.capitalize())
            own = getattr(listed.finding, name) if listed and choice.isEnabled() else ""
            choice.setCurrentIndex(("", *_FIELDS[name][0]).index(own))

    def _diagnose(self, at: int) -> None:
        if (selected := self._viewing.selected) and selected.finding.type != TYPES[at]:
            self._session.decide("Change type", lambda study: decisions.diagnose(study, selected.finding, TYPES[at]))

    def _choose(self, name: str, at: int) -> None:
        """The structures that were confirmed with one territory may not suit another."""
        self._describe({name: ("", *_FIELDS[name][0])[at]} | ({} if name == "age" else {"place": ""}))

    def _describe(self, changes: dict[str, str]) -> None:
        if selected := self._viewing.selected:
            self._session.decide(
                "Describe finding", lambda study: decisions.describe(study, selected.finding, **changes)
            )


def _choice(name: str, options: tuple[str, ...], tip: str) -> QComboBox:
    combo = build(QComboBox, toolTip=plain_tip(tip), accessibleName=name, minimumContentsLength=8)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.addItems(list(map(capitalised, options)))
    ignore_wheel(combo)
    return combo
