"""How the scan is being looked at. None of this is saved or undone."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.reading.sections import LevelSection, Section, level_section
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.figures.ct.slices import PICTURE_WINDOW, PRESETS, Window
from medclust_gui.jobs.cache import StageCache
from medclust_gui.ui.session import Session
from medclust_gui.workflows.ct.anatomy import true_midline
from medclust_gui.workflows.ct.results import findings_of

# What a reader expects to find unchanged in the next case.
CARRIED = ("window", "layout", "overlay", "tissues", "outline", "opacity", "identity", "upright")


class Layout(StrEnum):
    AXIAL = "axial"
    PLANES = "planes"
    MIRROR = "mirror"
    COMPARE = "compare"


@dataclass(frozen=True, eq=False)
class Difference:
    """One structure as a second reader marked it."""

    labels: np.ndarray
    theirs: tuple[int, ...]
    own: int
    name: str
    whose: tuple[str, str]  # the open review, and the other


@dataclass(frozen=True)
class Look:
    voxel: Voxel  # the slice shown, and where the other planes cross it
    window: Window
    layout: Layout = Layout.AXIAL
    overlay: bool = True
    tissues: bool = False
    outline: bool = False
    opacity: float = 0.25
    evidence: bool = False
    regions: bool = False  # those of ASPECTS
    membership: bool = False
    boundary: bool = False
    brain_outline: bool = False
    midline: bool = False
    upright: bool = False
    subtraction: bool = False  # in place of the other scan
    other_window: Window | None = None  # of an MRI beside the CT; None is its own
    identity: bool = True
    finding: str = ""  # the key of the selected finding
    weak: bool = False  # whether candidates below the threshold are listed
    difference: Difference | None = None

    @property
    def index(self) -> int:
        return self.voxel[0]


class Habits(QObject):
    """Belongs to the window's workers, which outlast its cases."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.carried: dict[str, Any] = {}


class Viewing(QObject):
    changed = Signal()
    anatomy_fitted = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.volume = session, session.study.source.volume
        self._habits = session.workers.findChild(Habits) or Habits(session.workers)
        self.cache = StageCache()
        slices, rows, columns = self.volume.voxels.shape
        self.look = Look((slices // 2, rows // 2, columns // 2), PICTURE_WINDOW, tissues=True)
        if self.volume.calibrated:
            self.look = replace(Look(self.look.voxel, PRESETS["Brain"]), **self._habits.carried)
        if self.look.layout == Layout.COMPARE or (self.look.layout == Layout.PLANES and slices == 1):
            self.look = replace(self.look, layout=Layout.AXIAL)

    @property
    def listed(self) -> list[Listed]:
        """The findings on offer: weak ones only on request, or once the reader has taken them up."""
        return [
            each
            for each in findings_of(self.session.study)
            if self.look.weak or not each.finding.weak or each.finding.reported
        ]

    @property
    def selected(self) -> Listed | None:
        return next((each for each in self.listed if each.finding.key == self.look.finding), None)

    @property
    def upright_by(self) -> Midline | None:
        """The midline that the view sets upright, if it does."""
        study = self.session.study
        if not (self.look.upright and self.session.has_run):
            return None
        symmetry, true = study.run.prepared.midline, true_midline(study)
        if symmetry is None or true is None:
            return symmetry if symmetry and symmetry.trusted else None
        # The falx can lean in a level head, and a skull can be lopsided, each by some degrees.
        return self.cache.get("upright", (symmetry, true), lambda: replace(true, roll=(symmetry.roll + true.roll) / 2))

    @property
    def section(self) -> Section:
        """What the axial view shows. The mirror view lies on acquired slices."""
        index, midline = self.look.index, self.upright_by
        level = self.look.upright and self.look.layout != Layout.MIRROR
        return self.cache.get(
            "section",
            (index, midline, level),
            lambda: level_section(self.volume, index, midline) if level else Section(self.volume, index),
        )

    def set(self, **changes: Any) -> None:
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            if self.volume.calibrated:
                self._habits.carried = {name: getattr(look, name) for name in CARRIED}
            self.changed.emit()

    def go_to(self, voxel: tuple[float, ...]) -> None:
        self.set(voxel=tuple(np.clip(np.rint(voxel), 0, np.subtract(self.volume.voxels.shape, 1)).astype(int).tolist()))

    def step(self, count: int, axis: int = 0) -> None:
        """By slabs, where thin slices are shown as such."""
        if axis == 0 and isinstance(section := self.section, LevelSection):
            count *= max(round(section.depth_mm / self.volume.geometry.extents_mm[self.look.index]), 1)
        self.go_to(tuple(at + count * (each == axis) for each, at in enumerate(self.look.voxel)))

    def show_finding(self, listed: Listed) -> None:
        self.set(finding=listed.finding.key, voxel=listed.extent.centre, overlay=True)
