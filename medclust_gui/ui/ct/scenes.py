"""What each pane of the viewer shows."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.ct.analysis import asymmetry_of
from medclust_gui.ct.grids.resample import OrthogonalGrid, orthogonal_grid
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.reading.label_map import LabelMap
from medclust_gui.ct.symmetry.asymmetry import Asymmetry
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.slices import DASHED, DOTTED, Scene, Trace
from medclust_gui.figures.palette import SCREEN
from medclust_gui.figures.strokes import colour_table
from medclust_gui.ui.ct.viewing import Difference, Layout, Viewing
from medclust_gui.workflows.ct.results import label_colour, label_map_of, part_colours
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.wording import marks_of

FULL_DIFFERENCE_HU = 10
FINDING_FILL = 0.6  # of the tissues' opacity, since the reader must judge the density beneath
CROSS_GAP = 0.05  # of the image
CORONAL, SAGITTAL = 1, 2
_MARKED = [Label.INFARCT, Label.HYPERDENSE]
_AGREEMENT_COLOURS = ("#000000", "#ff6a13", "#1f8fff", "#ffffff")


class Scenes(QObject):
    """The panes beyond the axial one need whole volumes, which a worker prepares only while they are on show."""

    ready = Signal()

    def __init__(self, viewing: Viewing) -> None:
        super().__init__(viewing)
        self._viewing, self._session, self._volume = viewing, viewing.session, viewing.volume
        self._frame = slices.head_frame(self._volume)
        self._parts: np.ndarray | None = None
        self._asymmetry: Asymmetry | None = None
        self._prepared_for: object = None

    @property
    def _study(self) -> CtStudy:
        return self._session.study

    @cached_property
    def grid(self) -> OrthogonalGrid:
        return orthogonal_grid(self._volume.geometry, self._volume.voxels.shape)

    def prepare(self) -> None:
        layout, study = self._viewing.look.layout, self._study
        if not self._session.has_run:
            return
        run = study.run
        wanted = label_map_of(study) if layout == Layout.PLANES else run.prepared if layout == Layout.MIRROR else None
        if wanted is self._prepared_for:
            return
        self._prepared_for, self._asymmetry = wanted, None
        self._session.drop("pane")
        if isinstance(wanted, LabelMap):
            self._session.submit("pane", lambda _: wanted.all_parts(), self._take_parts, quiet=True)
            return
        self._parts = None
        if wanted is not None and run.prepared.midline is not None:
            self._session.submit(
                "pane",
                lambda progress: asymmetry_of(self._volume, run.prepared, run.settings, study.cache, progress),
                self._take_asymmetry,
            )

    def axial(self) -> Scene:
        look, volume = self._viewing.look, self._volume
        shown = look.overlay and self._session.has_run
        overlays = self._axial_overlays() if shown else []
        scene = self._slice_scene(slices.windowed(volume.voxels[look.index], look.window), overlays)
        scene.traces = self._axial_traces() if shown else []
        measured = [each for each in self._study.state.edits.measurements if look.overlay and each.index == look.index]
        scene.traces += [slices.measurement_trace(each, volume) for each in measured]
        identity = list(self._study.kind.identity(self._study.source).items()) if look.identity else []
        series = [value for name, value in identity if name in ("Study date", "Series")]
        patient = [value for name, value in identity if name in ("Patient", "ID", "Born", "Sex")]
        scene.corners = (
            "\n".join(dict.fromkeys(patient)),
            "\n".join(series),
            self._slice_text(),
            "W {:.0f}  L {:.0f}".format(*look.window),
        )
        sides = [] if volume.sided else ["left and right unknown"]
        scene.warning = "\n".join(
            filter(None, [*(mark.upper() for mark in (*marks_of(self._study), *sides)), self._legend()])
        )
        return scene

    def mirrored(self) -> Scene:
        look = self._viewing.look
        grey = slices.windowed(self._volume.voxels[look.index], look.window)
        midline = self._study.run.prepared.midline if self._session.has_run else None
        scene = self._slice_scene(np.zeros_like(grey) if midline is None else midline.mirror(grey, look.index), [])
        scene.edges = (scene.edges[1], scene.edges[0], "", "")
        doubt = "\nMidline in doubt: D draws it" * (midline is not None and not midline.trusted)
        scene.warning = "No midline to reflect about" if midline is None else "REFLECTED\nSides swapped" + doubt
        return scene

    def difference(self) -> Scene:
        look, overlays = self._viewing.look, []
        if self._asymmetry is not None:
            darker = np.nan_to_num(self._asymmetry.difference(look.index)) * (255 / FULL_DIFFERENCE_HU)
            heat = slices.tints(colour_table("sequential")[:, :3], np.linspace(0, 3, 256).clip(max=0.9))
            overlays = [heat[darker.clip(0, 255).astype(np.uint8)]]
        scene = self._slice_scene(slices.windowed(self._volume.voxels[look.index], look.window), overlays)
        scene.warning = f"Darker than mirror\nYellow: {FULL_DIFFERENCE_HU} HU" if overlays else "No difference map yet"
        return scene

    def section(self, axis: int) -> Scene:
        """Coronal or sagittal, with the head up."""
        look, grid = self._viewing.look, self.grid
        place, cut = grid.place_of(look.voxel), grid.coronal if axis == CORONAL else grid.sagittal
        grey = slices.windowed(np.ascontiguousarray(cut(self._volume.voxels, place[axis], AIR_HU)), look.window)
        grey = slices.between_slices(grey, grid.sources)[::-1]
        overlays, outlines = [], []
        if look.overlay and self._parts is not None:
            parts = np.ascontiguousarray(cut(self._parts, place[axis], 0)[::-1])
            overlays = [self._tissue_overlay(parts)]
            outlines = [Trace(slices.contours(parts == label), label_colour(label)) for label in _MARKED]
        pixel_mm = (float(grid.geometry.extents_mm[0]), grid.geometry.pixel_mm[2 - axis])
        edges = (("R", "L") if axis == CORONAL else ("A", "P")) if self._volume.sided else ("", "")
        ends = ("S", "I") if self._volume.sided else ("", "")
        scene = Scene(slices.blended(grey, overlays), pixel_mm, edges=(*edges, *ends), scaled=self._volume.calibrated)
        across, shifts = self._frame[2 - axis], grid.shifts[:, 2 - axis]
        middle = int(np.median(shifts))
        scene.frame = (slice(0, len(grey)), slice(across.start + middle, across.stop + middle))
        scene.corners = ("Coronal" if axis == CORONAL else "Sagittal", "", "", "")
        scene.traces = outlines + _cross((len(grey) - 1 - place[0], place[3 - axis]), grey.shape)
        return scene

    def probe(self, row: int, column: int) -> str:
        """What lies under the cursor on the axial slice."""
        index, (_, rows, columns) = self._viewing.look.index, self._volume.voxels.shape
        if not (0 <= row < rows and 0 <= column < columns):
            return ""
        value = self._volume.voxels[index, row, column]
        text = f"{value} HU" if self._volume.calibrated else f"Grey level {value}"
        if not self._session.has_run:
            return text
        label_map = label_map_of(self._study)
        return f"{text}  {label_map.part_names[label_map.parts(index)[row, column]]}"

    def _take_parts(self, parts: np.ndarray) -> None:
        self._parts = parts
        self.ready.emit()

    def _take_asymmetry(self, asymmetry: Asymmetry) -> None:
        self._asymmetry = asymmetry
        self.ready.emit()

    def _slice_scene(self, grey: np.ndarray, overlays: list[np.ndarray]) -> Scene:
        volume = self._volume
        edges = ("R", "L", "A", "P") if volume.sided else ("", "", "", "")
        return Scene(
            slices.blended(grey, overlays),
            volume.geometry.pixel_mm,
            edges=edges,
            scaled=volume.calibrated,
            frame=self._frame,
        )

    def _slice_text(self) -> str:
        index, volume = self._viewing.look.index, self._volume
        depth = f"  {volume.geometry.extents_mm[index]:.2g} mm" if volume.calibrated else ""
        return f"Slice {index + 1} / {len(volume.voxels)}{depth}"

    def _legend(self) -> str:
        look = self._viewing.look
        if not (look.overlay and self._session.has_run):
            return ""
        if look.difference is not None:
            return f"{look.difference.name}\nOrange: only yours\nBlue: only theirs\nWhite: both"
        names = {self._study.partition.clusters[at].name for at in self._session.selected}
        whose = ", ".join(sorted(names)) or "own cluster"
        return f"Membership of {whose}\nPurple: 0\nYellow: 1" if look.membership else ""

    def _axial_overlays(self) -> list[np.ndarray]:
        look, study = self._viewing.look, self._study
        label_map, run = label_map_of(study), study.run
        parts, codes = label_map.parts(look.index), run.prepared.codes[look.index]
        if look.difference is not None:
            return [_agreement(label_map.label_of_part[parts], look.difference, look.index)]
        unmarked = np.zeros(FIRST_FREE_LABEL, np.uint32)
        if look.membership:
            shades = slices.tints(colour_table("sequential")[np.rint(self._memberships() * 255).astype(int), :3], 0.75)
            overlays = [np.r_[unmarked, shades][codes]]
        else:
            overlays = [self._tissue_overlay(parts)]
        if look.boundary:
            overlays.append(np.r_[unmarked, slices.tints_of(["#ff2fd0"], 0.7) * run.clustering.boundary][codes])
        return overlays

    def _memberships(self) -> np.ndarray:
        """Of each item in the run's clusters behind the selected ones, or else in its own."""
        study = self._study
        memberships = study.run.clustering.memberships(study.run.prepared.space)
        if not self._session.selected:
            return memberships.max(axis=1)
        behind = np.unique(study.run.clustering.labels[study.partition.members(self._session.selected)])
        return memberships[:, behind].sum(axis=1).clip(0, 1)

    def _tissue_overlay(self, parts: np.ndarray) -> np.ndarray:
        look, colours = self._viewing.look, part_colours(label_map_of(self._study))
        coloured = look.tissues and look.layout != Layout.MIRROR  # a slice must look like its reflection
        strengths = np.r_[np.zeros(FIRST_FREE_LABEL), np.ones(len(colours) - FIRST_FREE_LABEL)]
        strengths[_MARKED] = FINDING_FILL, 2 * FINDING_FILL
        strengths *= coloured
        strengths[[FIRST_FREE_LABEL + at for at in self._session.hidden]] = 0
        if look.outline:
            parts, strengths = slices.borders(parts * (strengths > 0).take(parts, mode="clip")), strengths * 4
        return slices.tints_of(colours, (strengths * look.opacity).clip(max=1)).take(parts, mode="clip")

    def _axial_traces(self) -> list[Trace]:
        look, study = self._viewing.look, self._study
        analysis, traces = study.run.prepared, []
        if look.brain_outline:
            traces.append(Trace(slices.contours(analysis.brain_mask(look.index)), SCREEN.accent))
        if analysis.midline is not None and (look.midline or look.layout == Layout.MIRROR):
            colour = SCREEN.accent if analysis.midline.trusted else SCREEN.warning
            traces.append(slices.line_trace(*analysis.midline.ends(look.index), colour, DASHED))
        if look.layout == Layout.PLANES:
            traces += _cross(look.voxel[1:], analysis.codes.shape[1:])
        for listed in self._viewing.listed if look.difference is None else ():
            selected = listed.finding.key == look.finding
            if listed.finding.counts or selected or listed.finding.weak:
                traces += slices.finding_traces(listed, look.index, selected)
        return traces


def _cross(at: tuple[int, ...], shape: tuple[int, ...]) -> list[Trace]:
    """Four arms that stop short of the point, which is what the reader wants to see."""
    arms = []
    for axis, size in enumerate(shape):
        for way, end in ((-1, 0), (1, size - 1)):
            start = float(np.clip(at[axis] + way * CROSS_GAP * size, 0, size - 1))
            arms.append([(each, at[1]) if axis == 0 else (at[0], each) for each in (start, end)])
    return [slices.line_trace(start, end, SCREEN.accent, DOTTED) for start, end in arms]


def _agreement(own_labels: np.ndarray, difference: Difference, index: int) -> np.ndarray:
    who = (own_labels == difference.own) + 2 * np.isin(difference.labels[index], difference.theirs)
    return slices.tints_of(_AGREEMENT_COLOURS, np.array([0, 0.7, 0.7, 0.25]))[who]
