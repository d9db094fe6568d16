"""Calibration, and the scores at a threshold that the user moves."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from medclust_gui.cohort.prediction.calibration import STEPS
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.figures.table.prediction.calibration import (
    CALIBRATION_NOTE,
    calibration_chart,
    threshold_chart,
    threshold_note,
    threshold_table,
)
from medclust_gui.ui.table.prediction.parts import chooser, instead, long_page, plotted, tabled
from medclust_gui.ui.widgets.controls import build, button, column, described, label, row
from medclust_gui.ui.widgets.focus import ignore_wheel

TIP = "The risk from which a patient is called positive. Lower it to miss fewer events, at the cost of false alarms."

Keep = Callable[[float | None], None]


def calibration_view(by_model: Mapping[str, Scores], threshold: float | None, keep: Keep) -> QWidget:
    first = next(iter(by_model.values()))
    if first.calibration:
        return CalibrationView(by_model, threshold, keep)
    if len(first.confusion) == 2:
        return instead("This analysis was stored without calibration. Run it again to see it.")
    return instead("Calibration and a threshold need a target of two classes. Choose the event under Classes.")


class CalibrationView(QWidget):
    def __init__(self, by_model: Mapping[str, Scores], threshold: float | None, keep: Keep) -> None:
        super().__init__()
        self._by_model, self._threshold, self._keep = by_model, threshold, keep
        self._calibrations = [scores.calibration for scores in by_model.values() if scores.calibration]
        self.slider = described(
            build(QSlider, Qt.Orientation.Horizontal, minimum=1, maximum=STEPS - 1), "Threshold", TIP
        )
        self.slider.setSingleStep(STEPS // 100)
        self.slider.setPageStep(STEPS // 10)
        self.percent = build(QDoubleSpinBox, decimals=1, minimum=0.1, maximum=99.9, suffix=" %", keyboardTracking=False)
        described(self.percent, "Threshold in percent", TIP)
        ignore_wheel(self.slider)
        ignore_wheel(self.percent)
        self.model = chooser("Model", "The model whose charts are shown.", list(by_model))
        self.table = tabled(threshold_table(by_model, threshold), "Scores at the threshold", whole=True)
        self.note = label(tone="muted")
        self.by_threshold = plotted(threshold_chart(self._calibrations[0], threshold), 250)
        self.calibration = plotted(calibration_chart(self._calibrations[0], "Calibration"), 250)
        automatic = button(
            "Event rate", "Set the threshold to the event's rate in this cohort.", lambda: self._move(None)
        )
        controls = row(label("Threshold", wrap=False), self.slider, self.percent, automatic, self.model)
        controls.setStretch(1, 1)
        charts = row(self.by_threshold, self.calibration)
        self.setLayout(column(controls, long_page(self.table, charts, self.note), margin=2))
        self.model.setVisible(len(by_model) > 1)
        self._show()
        self.slider.valueChanged.connect(lambda step: self._move(step / STEPS))
        self.slider.sliderReleased.connect(lambda: self._keep(self._threshold))
        self.percent.valueChanged.connect(lambda percent: self._move(round(percent / 100, 3)))
        self.model.currentIndexChanged.connect(self._show)

    def _move(self, threshold: float | None) -> None:
        self._threshold = threshold
        self._show()
        if not self.slider.isSliderDown():
            self._keep(threshold)

    def _show(self) -> None:
        calibration = self._calibrations[self.model.currentIndex()]
        threshold = calibration.at(self._threshold).threshold
        with QSignalBlocker(self.slider), QSignalBlocker(self.percent):
            self.slider.setValue(round(threshold * STEPS))
            self.percent.setValue(100 * threshold)
        self.table.show_table(threshold_table(self._by_model, threshold))
        self.by_threshold.show_chart(threshold_chart(calibration, threshold))
        self.calibration.show_chart(calibration_chart(calibration, "Calibration"))
        self.note.setText(f"{threshold_note(self._threshold)} {CALIBRATION_NOTE}")
