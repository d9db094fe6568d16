"""Shows what a denoiser would do to the data in view. The case changes only when the settings are adopted."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog

from medclust_gui.figures.denoising import Effect, effect_on
from medclust_gui.jobs.errors import UserError
from medclust_gui.ui.charts.grid import ChartGrid
from medclust_gui.ui.following_job import FollowingJob
from medclust_gui.ui.session import Session
from medclust_gui.ui.widgets.controls import button, column, label, plain_tip, row
from medclust_gui.ui.widgets.focus import show_in_front
from medclust_gui.ui.widgets.setting_slider import SettingSlider, setting_named
from medclust_gui.ui.workspace import Workspace
from medclust_gui.wavelets.settings import NONE

FIRST_TO_TRY = "nonlinear-pumping"  # when the case has no denoiser: it keeps edges and spikes
HINT = "The residual is what is removed. If it shows anatomy or waves and not only noise, lower the strength."


def show_preview(session: Session, workspace: Workspace) -> None:
    preview = workspace.findChild(DenoisePreview) or DenoisePreview(session, workspace)
    show_in_front(preview)


class DenoisePreview(QDialog):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setWindowTitle("Denoising preview")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.resize(1000, 660)
        self._session, self._workspace = session, workspace
        self._job = FollowingJob(session.submit, self._draw, self._explain)
        self._in_use = session.study.state.settings.denoising_key
        self._wanted: dict[str, Any] = {}
        self.effect: Effect | None = None

        settings = session.study.state.settings
        spec = setting_named(type(settings), "denoiser").spec
        self.denoiser = QComboBox()
        self.denoiser.setToolTip(plain_tip(spec.help))
        self.denoiser.setAccessibleName(spec.label)
        for value, text in (spec.choices or {}).items():
            self.denoiser.addItem(text, value)
        self.strength = SettingSlider(settings, "strength", 0.05)
        self.adopt = button("&Use these settings", "Cluster the case again with this denoiser.", self._adopt)
        self.caption, self.figures = label(), label()
        self.charts = ChartGrid("Denoising a sample…")
        layout = column(
            row(label(spec.label, wrap=False), self.denoiser, self.strength, self.adopt),
            self.caption,
            self.charts,
            self.figures,
            label(HINT, "muted"),
            margin=10,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)

        self.denoiser.activated.connect(lambda: self._try("denoiser", self.denoiser.currentData()))
        self.strength.edited.connect(self._try)
        workspace.position_changed.connect(self._refresh)
        session.changed.connect(self._follow_case)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._wanted = {"denoiser": FIRST_TO_TRY} if self._session.study.state.settings.denoiser == NONE else {}
            self.strength.slider.setFocus()
            self._refresh()

    def _try(self, name: str, value: Any) -> None:
        self._wanted[name] = value
        self._refresh()

    def _follow_case(self) -> None:
        if (in_use := self._session.study.state.settings.denoising_key) != self._in_use:
            self._in_use, self._wanted = in_use, {}
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        study, position = self._session.study, self._workspace.position
        settings = replace(study.state.settings, **self._wanted)
        self.denoiser.setCurrentIndex(self.denoiser.findData(settings.denoiser))
        self.strength.show_settings(settings)
        self.adopt.setEnabled(settings != study.state.settings)
        self._job.run(lambda _progress: effect_on(study, position, settings))

    def _adopt(self) -> None:
        self._session.change_settings(**self._wanted)

    def _draw(self, effect: Effect) -> None:
        self.effect = effect
        self.caption.setText(effect.sample.caption)
        self.figures.setText(effect.text)
        rows = effect.charts()
        charts = [chart for charts in rows for chart in charts]
        self.charts.show_charts(charts, len(rows[0]), linked=len(charts) - 1)

    def _explain(self, error: UserError) -> None:
        self.effect = None
        self.caption.clear()
        self.figures.clear()
        self.charts.show_message(str(error))
