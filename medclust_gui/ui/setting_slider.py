"""A slider for one numeric setting, and a way for a job to keep up with it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.settings import Setting, Settings, declared
from medclust_gui.ui.controls import label, plain_tip, row
from medclust_gui.ui.workers import Job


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


class FollowingJob:
    """Finishes the job in hand, then runs the newest. Cancelling at each move would show nothing during a drag."""

    def __init__(
        self, submit: Callable[..., None], done: Callable[[Any], object], failed: Callable[[UserError], object]
    ) -> None:
        self._submit, self._done, self._failed = submit, done, failed
        self._waiting: Job | None = None
        self._busy = False

    def run(self, job: Job) -> None:
        self._waiting = job
        if not self._busy:
            self._next()

    def _next(self) -> None:
        job, self._waiting = self._waiting, None
        self._busy = job is not None
        if job is not None:
            self._submit(self, job, self._finish, self._fail, quiet=True)

    def _finish(self, result: Any) -> None:
        self._next()
        self._done(result)

    def _fail(self, error: UserError) -> None:
        self._next()
        self._failed(error)
