"""The keys, menu entries and toolbar controls that change how the scan is shown."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QSlider, QWidget

from medclust_gui.figures.ct.slices import PRESETS
from medclust_gui.ui.ct.pane import Camera
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.ui.widgets.controls import action, build, fill
from medclust_gui.ui.widgets.focus import ignore_wheel, keep_keys_on_view
from medclust_gui.ui.workspace import MenuEntries

ZOOM_STEP = 1.25
_TOGGLES = (
    ("overlay", "&Overlay", "O", "overlay", "Show or hide everything drawn on the image"),
    ("tissues", "T&issue colours", "T", "tissues", "Colour the tissue clusters"),
    ("outline", "Outline &tissues", "F", "outline", "Draw tissues as outlines or as fill"),
    ("evidence", "&Evidence map", "Q", "evidence", "Show how much each place looks like an infarct, or like blood"),
    (
        "upright",
        "&Upright head",
        "Shift+U",
        "upright",
        "Show a turned or rolled head upright, and thin slices as 5 mm slabs",
    ),
    ("membership", "Membership map", "Y", "", "How strongly each voxel belongs to the selected cluster, or to its own"),
    ("boundary", "Rough boundary", "U", "", "Mark in magenta the voxels in doubt between two clusters (RCM and RFCM)"),
    ("brain_outline", "Brain mask", "Shift+B", "", "Outline what was taken as brain"),
    ("midline", "Midline", "Shift+D", "", "Show the line about which the two sides are compared"),
    ("identity", "Patient text", "H", "", "Show the name, ID and dates on the image, and in pictures of it"),
)
_LAYOUTS = (
    (Layout.PLANES, "Three &planes", "X", "planes", "Add linked coronal and sagittal views"),
    (Layout.MIRROR, "&Mirror view", "M", "mirror", "Show the slice beside its reflection and their difference"),
)


class ViewActions(QObject):
    def __init__(self, parent: QWidget, viewing: Viewing, cameras: Sequence[Camera]) -> None:
        super().__init__(parent)
        self._viewing, self._cameras = viewing, cameras
        self.toggles = {
            name: action(self, text, tip, partial(self._toggle, name), key, icon_name=icon, checked=False)
            for name, text, key, icon, tip in _TOGGLES
        }
        self.layouts = {
            layout: action(self, text, tip, partial(self._switch, layout), key, icon_name=icon, checked=False)
            for layout, text, key, icon, tip in _LAYOUTS
        }
        self.layouts[Layout.PLANES].setEnabled(len(viewing.volume.voxels) > 1 and viewing.volume.calibrated)
        for needs_hu in (self.layouts[Layout.MIRROR], self.toggles["evidence"], self.toggles["upright"]):
            needs_hu.setEnabled(viewing.volume.calibrated)
        self.presets = build(QMenu, "&Window presets", parent, enabled=viewing.volume.calibrated)
        self.preset_box = build(
            QComboBox, placeholderText="Window", enabled=viewing.volume.calibrated, accessibleName="Window"
        )
        self.preset_box.setToolTip("Width and level presets, also on the keys 1 to 5.")
        for digit, (name, window) in enumerate(PRESETS.items(), 1):
            text = "{} {}/{}".format(name, *window)
            self.presets.addAction(
                action(self, text, "Width and level", partial(viewing.set, window=window), str(digit))
            )
            self.preset_box.addItem(text)
        self.preset_box.activated.connect(lambda at: self.presets.actions()[at].trigger())
        self.opacity = build(
            QSlider, Qt.Orientation.Horizontal, maximum=100, maximumWidth=110, accessibleName="Opacity"
        )
        self.opacity.setToolTip("Opacity of the tissue colours.")
        self.opacity.setValue(round(100 * viewing.look.opacity))
        self.opacity.valueChanged.connect(lambda value: viewing.set(opacity=value / 100))
        ignore_wheel(self.preset_box)
        keep_keys_on_view(self.preset_box, self.opacity)
        self._moving = QMenu("Slice and &zoom", parent)
        fill(self._moving, self._moves())
        viewing.changed.connect(self._refresh)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [*self.layouts.values(), None, *self.toggles.values(), None, self.presets, self._moving]

    def toolbar_entries(self) -> list[QAction | None]:
        toggles = [self.toggles[name] for name in ("overlay", "tissues", "evidence", "upright")]
        return [*toggles, None, *self.layouts.values()]

    def _moves(self) -> MenuEntries:
        return [
            action(self, "Slice above", "Towards the vertex", partial(self._viewing.step, 1), "PgUp"),
            action(self, "Slice below", "Towards the skull base", partial(self._viewing.step, -1), "PgDown"),
            action(self, "Zoom in", "Enlarge", partial(self._zoom, ZOOM_STEP), ["+", "="]),
            action(self, "Zoom out", "Reduce", partial(self._zoom, 1 / ZOOM_STEP), "-"),
            action(self, "Fit", "Show the whole image", self._fit, "0"),
        ]

    def _toggle(self, name: str) -> None:
        needed = (
            {}
            if name in ("identity", "upright")
            else {"overlay": True} | ({"tissues": True} if name == "outline" else {})
        )
        self._viewing.set(**needed | {name: self.toggles[name].isChecked()})

    def _switch(self, layout: Layout) -> None:
        self._viewing.set(layout=Layout.AXIAL if self._viewing.look.layout == layout else layout)

    def _zoom(self, factor: float) -> None:
        for camera in self._cameras:
            camera.zoom_by(factor)

    def _fit(self) -> None:
        for camera in self._cameras:
            camera.fit()

    def _refresh(self) -> None:
        look, windows = self._viewing.look, list(PRESETS.values())
        for name, toggle in self.toggles.items():
            toggle.setChecked(getattr(look, name))
        for layout, toggle in self.layouts.items():
            toggle.setChecked(look.layout == layout)
        self.preset_box.setCurrentIndex(windows.index(look.window) if look.window in windows else -1)
