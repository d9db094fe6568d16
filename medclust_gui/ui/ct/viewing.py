"""How the scan is being looked at. None of this is saved or undone."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.figures.ct.slices import PICTURE_WINDOW, PRESETS, Window
from medclust_gui.ui.session import Session
from medclust_gui.workflows.ct.results import findings_of


class Layout(StrEnum):
    AXIAL = "axial"
    PLANES = "planes"
    MIRROR = "mirror"


@dataclass(frozen=True, eq=False)
class Difference:
    """One structure as a second reader marked it."""

    labels: np.ndarray
    theirs: tuple[int, ...]
    own: int
    name: str


@dataclass(frozen=True)
class Look:
    voxel: Voxel  # the slice shown, and where the other planes cross it
    window: Window
    layout: Layout = Layout.AXIAL
    overlay: bool = True
    tissues: bool = True
    outline: bool = False
    opacity: float = 0.25
    membership: bool = False
    boundary: bool = False
    brain_outline: bool = False
    midline: bool = False
    identity: bool = True
    finding: str = ""  # the key of the selected finding
    weak: bool = False  # whether candidates below the threshold are listed
    difference: Difference | None = None

    @property
    def index(self) -> int:
        return self.voxel[0]


class Viewing(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.volume = session, session.study.source.volume
        slices, rows, columns = self.volume.voxels.shape
        window = PRESETS["Brain"] if self.volume.calibrated else PICTURE_WINDOW
        self.look = Look((slices // 2, rows // 2, columns // 2), window)

    @property
    def listed(self) -> list[Listed]:
        """The findings on offer: weak ones only on request, or once the reader has taken them up."""
        return [
            each
            for each in findings_of(self.session.study)
            if self.look.weak or not each.finding.weak or each.finding.counts
        ]

    @property
    def selected(self) -> Listed | None:
        return next((each for each in self.listed if each.finding.key == self.look.finding), None)

    def set(self, **changes: Any) -> None:
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            self.changed.emit()

    def go_to(self, voxel: tuple[float, ...]) -> None:
        self.set(voxel=tuple(np.clip(np.rint(voxel), 0, np.subtract(self.volume.voxels.shape, 1)).astype(int).tolist()))

    def step(self, count: int, axis: int = 0) -> None:
        self.go_to(tuple(at + count * (each == axis) for each, at in enumerate(self.look.voxel)))

    def show_finding(self, listed: Listed) -> None:
        self.set(finding=listed.finding.key, voxel=listed.extent.centre, overlay=True)
