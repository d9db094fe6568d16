"""A form made from a settings class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QToolButton, QWidget

from medclust_gui.jobs.settings import Setting, Settings, declared
from medclust_gui.ui.widgets.controls import build, column, label, plain_tip
from medclust_gui.ui.widgets.focus import ignore_wheel

AUTOMATIC = "Automatic"
LONG_CHOICE = 14  # characters; a longer choice would be cut off beside its label in a dock


@dataclass(frozen=True)
class Field:
    widget: QWidget
    edited: Any  # its signal
    read: Callable[[], Any]
    write: Callable[[Any], object]


class SettingsForm(QWidget):
    edited = Signal(str, object)  # a setting's name and its new value

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        usual, advanced = QWidget(), QWidget(visible=False)
        forms = {False: _form_on(usual), True: _form_on(advanced)}
        for entry in declared(type(settings)):
            if entry.spec.in_form:
                self._add(forms[entry.spec.advanced], entry)
        more = build(QToolButton, text="Advanced", checkable=True, autoRaise=True, arrowType=Qt.ArrowType.RightArrow)
        more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        more.setToolTip("Show the settings that seldom need changing.")
        more.toggled.connect(advanced.setVisible)
        more.toggled.connect(lambda on: more.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow))
        self.setLayout(column(usual, more, advanced))
        more.setVisible(forms[True].rowCount() > 0)
        self.show_settings(settings)

    def show_settings(self, settings: Settings) -> None:
        for name, field in self.fields.items():
            if field.read() != getattr(settings, name):
                with QSignalBlocker(field.widget):
                    field.write(getattr(settings, name))

    def values(self) -> dict[str, Any]:
        return {name: field.read() for name, field in self.fields.items()}

    def _add(self, form: QFormLayout, entry: Setting) -> None:
        field = self.fields[entry.name] = _field_for(entry)
        field.widget.setToolTip(plain_tip(entry.spec.help))
        field.widget.setAccessibleName(entry.spec.label)
        field.edited.connect(lambda *_: self.edited.emit(entry.name, field.read()))
        ignore_wheel(field.widget)
        if entry.value_type is bool:
            form.addRow(field.widget)
        elif any(len(text) > LONG_CHOICE for text in (entry.spec.choices or {}).values()):
            form.addRow(label(entry.spec.label))
            form.addRow(field.widget)
        else:
            form.addRow(label(entry.spec.label), field.widget)


def _form_on(widget: QWidget) -> QFormLayout:
    form = QFormLayout(widget, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(4)
    return form


def _field_for(entry: Setting) -> Field:
    if entry.value_type is bool:
        box = QCheckBox(entry.spec.label)
        return Field(box, box.toggled, box.isChecked, box.setChecked)
    if entry.spec.choices is not None:
        return _choice_field(entry)
    if entry.value_type in (int, float):
        return _number_field(entry)
    line = QLineEdit(placeholderText=AUTOMATIC if entry.optional else "")
    if entry.value_type is tuple:
        return Field(
            line,
            line.editingFinished,
            lambda: tuple(part.strip() for part in line.text().split(",") if part.strip()),
            lambda value: line.setText(", ".join(value)),
        )
    return Field(line, line.editingFinished, lambda: line.text() or (None if entry.optional else ""), line.setText)


def _choice_field(entry: Setting) -> Field:
    choices: dict[str | None, str] = {None: AUTOMATIC} if entry.optional else {}
    choices.update((entry.spec.choices or {}).items())
    values = list(choices)
    combo = QComboBox(minimumContentsLength=8)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.addItems(list(choices.values()))
    combo.view().setMinimumWidth(combo.view().sizeHintForColumn(0) + 24)
    return Field(
        combo,
        combo.currentIndexChanged,
        lambda: values[combo.currentIndex()],
        lambda value: combo.setCurrentIndex(values.index(value)),
    )


def _number_field(entry: Setting) -> Field:
    whole = entry.value_type is int
    low, high = entry.spec.within or (0, 1e6)
    spin = build(QDoubleSpinBox, decimals=0 if whole else 2, keyboardTracking=False, minimumWidth=70)
    spin.setSingleStep(1 if whole or high - low > 20 else 0.1 if high - low > 1 else 0.05)
    # Qt shows the special text at the minimum, so "automatic" sits just below the real range.
    spin.setRange(low - (10.0 ** -spin.decimals() if entry.optional else 0), high)
    spin.setSpecialValueText(AUTOMATIC if entry.optional else "")
    return Field(
        spin,
        spin.valueChanged,
        lambda: None if entry.optional and spin.value() == spin.minimum() else entry.value_type(spin.value()),
        lambda value: spin.setValue(spin.minimum() if value is None else value),
    )
