"""A slider for one numeric setting."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from medclust_gui.jobs.settings import Setting, Settings, declared
from medclust_gui.ui.widgets.controls import label, plain_tip, row


def setting_named(settings_type: type, name: str) -> Setting:
    return next(entry for entry in declared(settings_type) if entry.name == name)


class SettingSlider(QWidget):
    edited = Signal(str, object)  # the setting's name and its new value

    def __init__(self, settings: Settings, name: str, step: float) -> None:
        super().__init__()
        self._entry = setting_named(type(settings), name)
        spec, self._step = self._entry.spec, step
        assert spec.within is not None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(90)
        self.slider.setAccessibleName(spec.label)
        self.slider.setRange(round(spec.within[0] / step), round(spec.within[1] / step))
        self.slider.setPageStep(max(1, self.slider.maximum() // 10))
        self.slider.setToolTip(plain_tip(spec.help))
        self._shown = label(wrap=False)
        self._shown.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.000"))
        self.setLayout(row(label(spec.label, wrap=False), self.slider, self._shown))
        self.show_settings(settings)
        self.slider.valueChanged.connect(self._move)

    def show_settings(self, settings: Settings) -> None:
        value = getattr(settings, self._entry.name)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(value / self._step))
        self._shown.setText(f"{value:g}")

    def _move(self, steps: int) -> None:
        value = self._entry.value_type(round(steps * self._step, 9))
        self._shown.setText(f"{value:g}")
        self.edited.emit(self._entry.name, value)
