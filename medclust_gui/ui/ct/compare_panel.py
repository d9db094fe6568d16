"""The Compare tab: choose another scan, read the changes, and nudge it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from medclust_gui.formats.ct.prior import list_priors
from medclust_gui.formats.ct.scan import Series
from medclust_gui.ui.ct.comparer import Comparer
from medclust_gui.ui.ct.series_list import SeriesList
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.ui.widgets import dialogs
from medclust_gui.ui.widgets.controls import action, action_button, build, button, column, fill, label, row, show_text
from medclust_gui.ui.widgets.focus import keep_keys_on_view
from medclust_gui.ui.workspace import MenuEntries
from medclust_gui.workflows.ct.changes import comparison_lines
from medclust_gui.workflows.ct.comparing import warm_up
from medclust_gui.workflows.kinds import is_project

STEP = 1.0  # millimetres, or degrees
INVITATION = "Put a prior or follow-up CT, its signed project, or a diffusion MRI beside this scan."
# For each of the six axes of `nudged`: the name, button and key of the way back, then of the way forward.
_NUDGES = (
    (("Move left", "←", "Alt+Left"), ("Move right", "→", "Alt+Right")),
    (("Move up", "↑", "Alt+Up"), ("Move down", "↓", "Alt+Down")),
    (("Move towards the feet", "Lower", "Alt+PgDown"), ("Move towards the vertex", "Higher", "Alt+PgUp")),
    (("Nod back", "Nod −", "Alt+Shift+Up"), ("Nod forward", "Nod +", "Alt+Shift+Down")),
    (("Roll one way", "Roll −", "Alt+Shift+PgDown"), ("Roll the other way", "Roll +", "Alt+Shift+PgUp")),
    (("Turn anticlockwise", "↺", "Alt+Shift+Left"), ("Turn clockwise", "↻", "Alt+Shift+Right")),
)


class ComparePanel(QWidget):
    def __init__(self, viewing: Viewing, comparer: Comparer) -> None:
        super().__init__()
        self._viewing, self._session, self._comparer = viewing, viewing.session, comparer
        self.from_folder = action(
            self,
            "Compare with a fol&der…",
            "A DICOM folder of the patient",
            partial(self._pick, dialogs.pick_folder),
            "Ctrl+Shift+P",
        )
        self.from_file = action(
            self,
            "Com&pare with a file…",
            "A NIfTI, a zip or a project",
            partial(self._pick, dialogs.pick_file),
            "Ctrl+P",
        )
        self.show_other = action(
            self,
            "&Other scan",
            "Show the other scan beside this one",
            self._toggle,
            "Z",
            icon_name="compare",
            checked=False,
        )
        self.subtract = action(
            self, "&Subtraction", "Show the change between two CTs", self._subtract, "Shift+Z", checked=False
        )
        self._subtract_button = action_button(self.subtract)
        self._subtract_button.setCheckable(True)
        self.remove = button("Remove", "Take the comparison out of the case and its report.", comparer.close)
        self.reset = button("Reset", "Go back to the registration's alignment.", comparer.reset)
        self.problem, self.words = label(tone="notice"), label()
        self.nudges, grid = QMenu("&Nudge the other scan", self), build(QGridLayout, spacing=3)
        for axis, ways in enumerate(_NUDGES):
            for way, (name, face, key) in enumerate(ways):
                step = np.eye(6)[axis] * STEP * (1 if way else -1)
                nudge = action(self, name, name, partial(comparer.nudge, step[:3], step[3:]), key)
                fill(self.nudges, [nudge])
                pushed = action_button(nudge, face)
                pushed.setAccessibleName(name)
                pushed.setAutoRepeat(True)
                pushed.setMinimumWidth(40)
                grid.addWidget(pushed, axis % 3, 2 * (axis // 3) + way)
        self._controls = QWidget()
        hint = label("Nudge by 1 mm or 1°. Shift+drag on the other scan moves it too.", "muted")
        self._controls.setLayout(column(row(self._subtract_button, self.reset, self.remove), hint, grid))
        opening = row(action_button(self.from_folder, "Folder…"), action_button(self.from_file, "File…"))
        self.setLayout(column(opening, self.problem, self.words, self._controls))
        keep_keys_on_view(*self.findChildren(QPushButton))
        for signal in (comparer.changed, self._session.changed):
            signal.connect(self._refresh)
        viewing.changed.connect(self._show_look)
        self._refresh()

    def menu_entries(self) -> MenuEntries:
        return [self.from_folder, self.from_file, self.show_other, self.subtract, self.nudges]

    def _pick(self, ask: Callable[[QWidget, str], Path | None]) -> None:
        self._session.submit("warm up", lambda _: warm_up(), quiet=True)
        path = ask(self, "The scan to compare with")
        if path is not None and is_project(path):
            self._comparer.open(path)
        elif path is not None:
            self._session.submit("other scan", partial(list_priors, path), partial(self._offer, path))

    def _offer(self, path: Path, listed: tuple[Series, ...]) -> None:
        own = self._session.study.source.scan
        usable = tuple(each for each in listed if not each.problem and not (own.frames and each.key == own.series))
        if len(usable) < 2:
            self._comparer.open(path)
            return
        series = SeriesList(usable, "")
        series.setMinimumHeight(320)
        series.load_thumbnails(self._session.workers, series)
        chosen = dialogs.confirmed(self, "Choose the series to compare with", "Compare", series)
        self._session.workers.drop_owned(series)
        if chosen:
            self._comparer.open(path, series.chosen.key)

    def _toggle(self) -> None:
        if self._comparer.prior is None:
            self._show_look()
            self.from_folder.trigger()
        else:
            self._viewing.set(layout=Layout.AXIAL if self._viewing.look.layout == Layout.COMPARE else Layout.COMPARE)

    def _subtract(self) -> None:
        self._viewing.set(subtraction=self.subtract.isChecked(), layout=Layout.COMPARE)

    def _refresh(self) -> None:
        prior, able = self._comparer.prior, self._session.has_run and self._viewing.volume.calibrated
        for opens in (self.from_folder, self.from_file, self.show_other):
            opens.setEnabled(able)
        self.subtract.setEnabled(prior is not None and prior.is_ct)
        self.nudges.setEnabled(prior is not None)
        self.reset.setEnabled(prior is not None and prior.nudged)
        self._controls.setVisible(prior is not None)
        show_text(self.problem, self._comparer.problem)
        self.words.setText("\n".join(comparison_lines(self._session.study, prior)) if prior else INVITATION)
        self._show_look()

    def _show_look(self) -> None:
        look = self._viewing.look
        self.show_other.setChecked(look.layout == Layout.COMPARE)
        for toggle in (self.subtract, self._subtract_button):
            toggle.setChecked(look.subtraction and look.layout == Layout.COMPARE)
