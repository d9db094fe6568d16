"""Keeps the other scan of the second viewport in step with the case."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from medclust_gui.ct.comparison.prior import Patient, Prior
from medclust_gui.formats.ct.prior import Prior as PriorScan
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.ui.widgets import dialogs
from medclust_gui.workflows.ct import comparing
from medclust_gui.workflows.ct.comparing import OtherScan

if TYPE_CHECKING:
    from medclust_gui.ct.comparison.overlay import OtherImages, Overlay

CONSENT = "Compare all the same"


class Comparer(QObject):
    """A comparison is a decision, and enters the report. Beside a signed case it is only looked at."""

    changed = Signal()
    opened = Signal()

    def __init__(self, viewing: Viewing, parent: QWidget) -> None:
        super().__init__(parent)
        self._viewing, self._session, self._dialog_parent = viewing, viewing.session, parent
        self.prior: Prior | None = None
        self.scan: PriorScan | None = None
        self.overlay: Overlay | None = None
        self.problem = ""
        self._stored: Prior | None = None
        self._loaded_for: object = None
        self._session.changed.connect(self._follow_study)
        viewing.changed.connect(self._load)
        self._follow_study()

    def open(self, path: Path, series: str | None = None) -> None:
        self._session.submit(
            "other scan", partial(comparing.read_other, self._session.study, path, series), self._consent
        )

    def close(self) -> None:
        self._take(None, "Remove the comparison")

    def nudge(self, shift_mm: np.ndarray, turn: np.ndarray) -> None:
        if self.prior is not None:
            self._take(
                comparing.moved(self._session.study, self.prior, shift_mm, turn), "Nudge the other scan", "nudge"
            )

    def reset(self) -> None:
        if self.prior is not None and self.prior.nudged:
            self._take(replace(self.prior, pose=self.prior.fitted), "Reset the alignment")

    def _consent(self, other: OtherScan) -> None:
        study = self._session.study
        if comparing.patient_of(study, other) == Patient.OTHER:
            whose = [each.identity for each in (study.source.volume, other.read.scan.volume)]
            this, that = (" · ".join(filter(None, (each.name, each.patient_id, each.birth_date))) for each in whose)
            question = f"That scan is filed under another patient.\n\nThis case: {this}\nThat scan: {that}"
            # Refusal comes first and last, so that neither Enter nor Escape consents.
            if dialogs.ask(self._dialog_parent, question, ["Do not compare", CONSENT, dialogs.CANCEL]) != CONSENT:
                return

        def job(progress: Progress) -> Iterator[Prior]:
            yield (prior := comparing.registered(study, other, progress.part(0, 0.6)))
            if prior.is_ct:
                yield comparing.with_findings(study, other, prior, progress.part(0.6, 1))

        self._session.submit("other scan", job, each=self._arrive)

    def _arrive(self, prior: Prior) -> None:
        """Its findings come after its images, and by then the reader may have nudged it."""
        if self.prior is not None and self.prior.fitted is prior.fitted:
            self._take(replace(prior, pose=self.prior.pose), "Compare", "compare")
        else:
            self._take(prior, "Compare", "compare")
            self._viewing.set(layout=Layout.COMPARE, subtraction=False, other_window=None)
            self.opened.emit()

    def _take(self, prior: Prior | None, label: str, gesture: object = None) -> None:
        study = self._session.study
        if study.state.signature is None and prior is not study.state.edits.prior:
            self._session.decide(label, lambda study: study.edited(prior=prior), gesture)
            return
        if study.state.signature is not None:
            self._session.said.emit("The case is signed, so this is only shown, and does not enter its report.")
        self._show(prior)

    def _follow_study(self) -> None:
        if (stored := self._session.study.state.edits.prior) is not self._stored:
            self._stored = stored
            self._show(stored)

    def _show(self, prior: Prior | None) -> None:
        if prior is None or self.prior is None or prior.sha256 != self.prior.sha256:
            self.scan = self.overlay = self._loaded_for = None
            self._session.drop("other images")
            self._session.drop("other slices")
        self.prior, self.problem = prior, ""
        if prior is None:
            self._session.drop("other scan")  # or its findings would bring it back
            if self._viewing.look.layout == Layout.COMPARE:
                self._viewing.set(layout=Layout.AXIAL)
        if self.overlay is not None:
            self._lay(self.overlay.images)
        self._load()
        self.changed.emit()

    def _load(self) -> None:
        """Not before it is on show, since a reopened case must read it from disk."""
        prior, study = self.prior, self._session.study
        if (
            prior is None
            or self._viewing.look.layout != Layout.COMPARE
            or self._loaded_for == (prior.sha256, prior.findings)
        ):
            return
        self._loaded_for = prior.sha256, prior.findings

        def job(progress: Progress) -> tuple[PriorScan, "OtherImages"]:
            return comparing.scan_of(study, prior, progress), comparing.images_of(study, prior, progress)

        self._session.submit("other images", job, self._loaded, self._failed)

    def _loaded(self, made: tuple[PriorScan, "OtherImages"]) -> None:
        self.scan = made[0]
        self._lay(made[1])
        self.changed.emit()

    def _failed(self, error: UserError) -> None:
        self.problem = str(error)
        self.changed.emit()

    def _lay(self, images: "OtherImages") -> None:
        """A worker cuts the slices ahead, the nearest first, so that scrolling only has to draw them."""
        from medclust_gui.ct.comparison.overlay import Overlay

        if self.prior is None:
            return
        overlay, shown = Overlay(images, self.prior.pose), self._viewing.look.index
        self.overlay = overlay

        def job(progress: Progress) -> None:
            for index in sorted(range(len(images.volume.voxels)), key=lambda each: abs(each - shown))[1:]:
                progress(0)
                overlay.cut(index)

        self._session.submit("other slices", job, quiet=True)
