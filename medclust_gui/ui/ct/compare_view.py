"""The second viewport: the other scan, or the subtraction, and what a drag on it does."""

import numpy as np
from PySide6.QtCore import QPointF

from medclust_gui.ct.comparison.prior import Patient, Prior
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.slices import Scene, Window
from medclust_gui.figures.ct.traces import DASHED, OTHER_SCAN_COLOUR, SOLID, Trace, contours
from medclust_gui.jobs.boxes import box_around
from medclust_gui.jobs.wording import capitalised
from medclust_gui.ui.ct import overlays
from medclust_gui.ui.ct.comparer import Comparer
from medclust_gui.ui.ct.scenes import Scenes
from medclust_gui.ui.ct.tools import DragTool, dragged
from medclust_gui.ui.ct.viewing import Viewing
from medclust_gui.workflows.ct.changes import interval_text, prior_name

FULL_CHANGE_HU = 20
_DARKER, _DENSER = (31, 143, 255), (255, 90, 60)
_STRENGTHS = np.abs(np.linspace(-1, 1, 255))
_CHANGE_TINTS = slices.tints(np.repeat([_DARKER, _DENSER], (127, 128), axis=0), _STRENGTHS**1.5)


class CompareView:
    def __init__(self, viewing: Viewing, scenes: Scenes, comparer: Comparer) -> None:
        self._viewing, self._scenes, self._comparer = viewing, scenes, comparer

    @property
    def window(self) -> Window:
        """Two CTs share one window, or they could not be compared."""
        scan, look = self._comparer.scan, self._viewing.look
        if scan is None or scan.is_ct:
            return look.window
        low, high = scan.window
        return look.other_window or (high - low, (high + low) / 2)

    def scene(self) -> Scene:
        viewing, prior, overlay, scan = self._viewing, self._comparer.prior, self._comparer.overlay, self._comparer.scan
        look, section = viewing.look, viewing.section
        if prior is None or overlay is None or scan is None:
            scene = self._scenes.slice_scene(np.zeros(viewing.volume.voxels.shape[1:], np.uint8), [])
            scene.warning = "The other scan cannot be shown" if self._comparer.problem else "Reading the other scan…"
            return scene
        other, tags = section.image(overlay.plane), _tags(prior)
        if look.subtraction and prior.is_ct:
            scene = self._subtraction(other, prior)
            tags += ["Later less earlier" if prior.days_earlier else "This scan less the other"]
            tags += [f"Red: +{FULL_CHANGE_HU} HU", f"Blue: −{FULL_CHANGE_HU} HU"]
        else:
            scene = self._scenes.slice_scene(slices.windowed(other, self.window), [])
        if look.overlay and viewing.session.has_run:
            scene.traces = overlays.outlines(viewing)
            if prior.findings and (own := contours(section.marks(overlay.outlined))):
                scene.traces.append(Trace(own, OTHER_SCAN_COLOUR, 1.4, SOLID if prior.reviewed else DASHED))
                tags.append("Green: its own findings")
        who = scan.scan.volume.identity
        patient, series = ([who.name, who.patient_id], [who.study_date, who.series]) if look.identity else ([], [])
        texts = ["\n".join(dict.fromkeys(filter(None, each))) for each in (patient, series)]
        scene.corners = (
            texts[0],
            texts[1],
            capitalised(interval_text(prior)),
            "W {:.0f}  L {:.0f}".format(*self.window),
        )
        scene.warning = "\n".join(tags)
        return scene

    def probe(self, row: int, column: int) -> str:
        overlay, prior = self._comparer.overlay, self._comparer.prior
        voxel, voxels = self._viewing.section.voxel((row, column)), self._viewing.volume.voxels
        if (
            overlay is None
            or prior is None
            or not all(0 <= at < size for at, size in zip(voxel, voxels.shape, strict=True))
        ):
            return ""
        value = int(overlay.plane(voxel[0])[voxel[1:]])
        if value < 2 * AIR_HU:
            return "Beyond that scan"
        return f"{value} HU" if prior.is_ct else f"Signal {value}"

    def _subtraction(self, other: np.ndarray, prior: Prior) -> Scene:
        from medclust_gui.ct.comparison.overlay import subtraction

        viewing = self._viewing
        volume, section = viewing.volume, viewing.section
        own, brain = (
            section.image(volume.voxels.__getitem__),
            section.marks(viewing.session.study.run.prepared.brain_mask),
        )
        tints, box = np.zeros(own.shape, np.uint32), box_around(brain)
        if brain.any():
            change = subtraction(own[box], other[box], brain[box], volume.geometry.pixel_mm[1])
            change *= (-127 if prior.later else 127) / FULL_CHANGE_HU
            tints[box] = _CHANGE_TINTS.take((change.clip(-127, 127) + 127.5).astype(np.uint8))
        return self._scenes.slice_scene(slices.windowed(own, viewing.look.window) // 2, [tints])


def _tags(prior: Prior) -> list[str]:
    tags = [prior_name(prior).upper()]
    if prior.patient != Patient.SAME:
        tags.append("ANOTHER PATIENT" if prior.patient == Patient.OTHER else "Patient not checked")
    if prior.doubt and not prior.nudged:
        tags.append("ALIGNMENT IN DOUBT")
    return tags


class OtherScanTool(DragTool):
    """A drag sets the window. With Shift it moves the other scan."""

    def __init__(self, viewing: Viewing, view: CompareView, comparer: Comparer) -> None:
        super().__init__(viewing)
        self._view, self._comparer = view, comparer

    def drag(self, point: Point, moved: QPointF) -> None:
        prior = self._comparer.prior
        if not self.path or prior is None:
            return
        if self.shifted:
            down, across = np.subtract(point, self.path[-1]) * self.volume.geometry.pixel_mm
            self._comparer.nudge(np.array([across, down, 0.0]), np.zeros(3))
        else:
            self.viewing.set(**{"window" if prior.is_ct else "other_window": dragged(self._view.window, moved)})
        super().drag(point, moved)

    def finish(self, path: list[Point]) -> None:
        """Each move has been carried out already."""
