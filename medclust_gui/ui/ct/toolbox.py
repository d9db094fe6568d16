"""The choice of mouse tool, and the options of the drawing tools."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from medclust_gui.ct.reading.edits import Gauge
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ui.ct import painting, tools
from medclust_gui.ui.ct.handles import measurements_shown
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.ui.widgets.controls import action, build, row
from medclust_gui.ui.widgets.focus import ignore_wheel, keep_keys_on_view
from medclust_gui.ui.workspace import MenuEntries
from medclust_gui.workflows.ct import decisions

_TOOLS = {
    "window": ("Window and select", "V", "Drag for window and level; click a finding to select it"),
    "grow": ("Grow a finding", "G", "Click missed blood or infarct to grow a finding from that spot"),
    "brush": ("Brush", "B", "Paint a finding, a tissue or the brain mask"),
    "eraser": ("Eraser", "E", "Take away from a finding or the brain mask, or remove paint"),
    "lasso": ("Lasso", "L", "Draw round an area to add it; with Shift, to take it away"),
    "split": ("Split a finding", "Shift+J", "Drag a line across it, or click a piece that lies apart"),
    "midline": ("Draw the midline", "D", "Drag along the true midline to correct it"),
    "ruler": ("Ruler", "K", "Drag to measure a distance"),
    "shift": ("Midline shift", "S", "Drag from the midline to the displaced septum; it goes into the report"),
    "roi": ("Region of interest", "I", "Drag out a circle for its mean HU"),
}
BLOOD_HU = (50, 100)  # where the limits start
_NEED_HU = ("grow", "split", "midline", "shift")


class Toolbox(QObject):
    chosen = Signal()

    def __init__(self, parent: QWidget, viewing: Viewing, clicked: Callable[[Point], object]) -> None:
        super().__init__(parent)
        self._viewing, self._session = viewing, viewing.session
        brush = self.brush = painting.Brush()
        self.tool: tools.DragTool = tools.WindowTool(viewing, clicked)
        made = {
            "window": self.tool,
            "grow": tools.GrowTool(viewing),
            "brush": painting.PaintTool(viewing, brush, adds=True),
            "eraser": painting.PaintTool(viewing, brush, adds=False),
            "lasso": painting.LassoTool(viewing, brush, adds=True),
            "split": tools.SplitTool(viewing),
            "midline": tools.MidlineTool(viewing),
            **{gauge.value: tools.GaugeTool(viewing, gauge) for gauge in Gauge},
        }
        group = QActionGroup(self)
        for name, (text, key, tip) in _TOOLS.items():
            choose = partial(self._choose, made[name])
            group.addAction(action(self, text, f"{text}. {tip}", choose, key, icon_name=name, checked=name == "window"))
        self.choices = group.actions()
        for name, choice in zip(_TOOLS, self.choices, strict=True):
            choice.setEnabled(viewing.volume.calibrated or name not in _NEED_HU)

        self.target = build(QComboBox, accessibleName="Paint into", toolTip="What the brush, eraser and lasso change.")
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.setMinimumContentsLength(12)
        self.size = build(
            QSpinBox, minimum=1, maximum=60, value=round(2 * brush.radius_mm), suffix=" mm", accessibleName="Brush size"
        )
        self.size.setToolTip("Width of the brush. [ and ] change it too.")
        self.within = build(QCheckBox, "Brain only", checked=True, toolTip="Keep strokes inside the brain mask.")
        self.limited = build(
            QCheckBox,
            "HU",
            enabled=viewing.volume.calibrated,
            toolTip="Take only the densities between the two limits.",
        )
        self.limits = [
            build(
                QSpinBox,
                minimum=-1000,
                maximum=3000,
                value=value,
                accessibleName=name,
                toolTip=f"{name} that a stroke takes.",
                enabled=False,
            )
            for name, value in zip(("Lowest HU", "Highest HU"), BLOOD_HU, strict=True)
        ]
        for control in (self.target, self.size, *self.limits):
            ignore_wheel(control)
        keep_keys_on_view(self.target, self.within, self.limited)
        self.options = QWidget()
        self.options.setLayout(row(self.target, self.size, self.within, self.limited, *self.limits, None))
        self._names: list[str] = []
        changes = [self.target.currentIndexChanged, self.size.valueChanged, self.within.toggled, self.limited.toggled]
        for signal in (*changes, *(limit.valueChanged for limit in self.limits)):
            signal.connect(self._read_options)
        self._session.changed.connect(self._list_targets)
        self._list_targets()

    def menu_entries(self) -> MenuEntries:
        return [
            *self.choices,
            None,
            action(self, "Smaller brush", "Make the brush narrower", partial(self.size.stepBy, -2), "["),
            action(self, "Larger brush", "Make the brush wider", partial(self.size.stepBy, 2), "]"),
            action(self, "Clear measurements", "Remove the rulers and regions of this slice", self._clear, "Del"),
            action(self, "Reset midline", "Forget the midlines you drew", partial(self._forget, midlines=())),
            action(self, "Reset brain mask", "Forget your strokes on the mask", partial(self._forget, strokes=())),
        ]

    def aim_at_finding(self) -> None:
        """Further strokes add to the finding that was just made."""
        if self.brush.special in (painting.NEW_INFARCT, painting.NEW_BLOOD):
            self.target.setCurrentIndex(painting.SPECIAL_TARGETS.index(painting.FINDING))

    def _choose(self, tool: tools.DragTool) -> None:
        self.tool = tool
        self._read_options()

    def _read_options(self) -> None:
        brush, special = self.brush, self.target.currentIndex() < len(painting.SPECIAL_TARGETS)
        brush.special, brush.tissue = (self.target.currentText(), "") if special else ("", self.target.currentText())
        brush.radius_mm, brush.within_brain = self.size.value() / 2, self.within.isChecked()
        low, high = sorted(limit.value() for limit in self.limits)
        brush.hu = (low, high) if self.limited.isChecked() else None
        for limit in self.limits:
            limit.setEnabled(self.limited.isChecked())
        self.chosen.emit()

    def _list_targets(self) -> None:
        study = self._session.study
        own = [cluster.name for cluster in study.partition.clusters] if self._session.has_run else []
        names = [*painting.SPECIAL_TARGETS, *dict.fromkeys([*study.kind.standard_names, *own])]
        if names != self._names:
            # The last of that name, as a cluster may be called what one of the special targets is.
            places = {name: at for at, name in enumerate(names)}
            current = places.get(self.brush.tissue, 0) if self.brush.tissue else max(self.target.currentIndex(), 0)
            self._names = names
            with QSignalBlocker(self.target):
                self.target.clear()
                self.target.addItems(names)
                self.target.setCurrentIndex(current)
            self._read_options()

    def _forget(self, **emptied: tuple[()]) -> None:
        self._session.decide("Reset correction", lambda study: decisions.forget_corrections(study, **emptied))

    def _clear(self) -> None:
        indices = {self._viewing.look.index, *(each.index for each in measurements_shown(self._viewing))}
        self._session.decide("Clear measurements", lambda study: decisions.clear_measurements(study, *indices))
