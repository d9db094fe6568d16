"""What each pane of the viewer shows."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.ct.analysis import asymmetry_of, evidence_of
from medclust_gui.ct.finder.evidence import Evidence
from medclust_gui.ct.grids.resample import OrthogonalGrid, orthogonal_grid
from medclust_gui.ct.labels import FIRST_FREE_LABEL
from medclust_gui.ct.lesion import Voxel
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.ct.reading.sections import LevelSection
from medclust_gui.ct.symmetry.asymmetry import Asymmetry
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.figures.ct import slices
from medclust_gui.figures.ct.slices import Scene
from medclust_gui.figures.ct.traces import Trace, finding_traces
from medclust_gui.figures.strokes import colour_table
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.ct import overlays
from medclust_gui.ui.ct.viewing import Layout, Viewing
from medclust_gui.workflows.ct.results import label_map_of, label_title
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.ct.wording import cautions, marks_of
from medclust_gui.workflows.kinds import case_name

FULL_DIFFERENCE_HU = 10
CORONAL, SAGITTAL = 1, 2
Made = TypeVar("Made")
Cut = Callable[[np.ndarray, int], np.ndarray]  # an array, and what lies beyond it, to a section


class Wanted(Generic[Made]):
    """Something that a worker prepares only while it is on show."""

    def __init__(self, viewing: Viewing, ready: Callable[[], object]) -> None:
        self._session, self._ready = viewing.session, ready
        self._made_for: object = None
        self.value: Made | None = None

    def follow(self, source: object, make: Callable[[Progress], Made]) -> None:
        """A `source` of None lets go of it."""
        if source is not self._made_for:
            self._made_for, self.value = source, None
            self._session.drop(self)
            if source is not None:
                self._session.submit(self, make, self._take)

    def _take(self, value: Made) -> None:
        self.value = value
        self._ready()


class Scenes(QObject):
    ready = Signal()

    def __init__(self, viewing: Viewing) -> None:
        super().__init__(viewing)
        self._viewing, self._session, self._volume = viewing, viewing.session, viewing.volume
        self._frame = slices.head_frame(self._volume)
        self._cuts = StageCache()
        self._parts = Wanted[np.ndarray](viewing, self.ready.emit)
        self._asymmetry = Wanted[Asymmetry](viewing, self.ready.emit)
        self._evidence = Wanted[Evidence](viewing, self.ready.emit)

    @property
    def _study(self) -> CtStudy:
        return self._session.study

    @cached_property
    def grid(self) -> OrthogonalGrid:
        return orthogonal_grid(self._volume.geometry, self._volume.voxels.shape)

    @cached_property
    def _indices(self) -> list[np.ndarray]:
        """The slice, row and column of every voxel, as views that take no memory."""
        return list(np.broadcast_arrays(*np.indices(self._volume.voxels.shape, np.int16, sparse=True)))

    def prepare(self) -> None:
        if not self._session.has_run:
            return
        look, study = self._viewing.look, self._study
        analysis, label_map = study.run.prepared, label_map_of(study)
        stage = (self._volume, analysis, study.run.settings, study.cache)
        coloured = look.layout == Layout.PLANES and look.tissues
        self._parts.follow(label_map if coloured else None, lambda _: label_map.all_parts())
        mirrored = look.layout == Layout.MIRROR and analysis.midline is not None
        self._asymmetry.follow(analysis if mirrored else None, lambda progress: asymmetry_of(*stage, progress))
        evident = look.evidence and overlays.has_evidence(study)
        self._evidence.follow(analysis if evident else None, lambda progress: evidence_of(*stage, progress))

    def axial(self) -> Scene:
        viewing, volume = self._viewing, self._volume
        look = viewing.look
        shown = look.overlay and self._session.has_run
        grey = slices.windowed(viewing.section.image(volume.voxels.__getitem__), look.window)
        scene = self.slice_scene(grey, overlays.axial_tints(viewing, self._evidence.value) if shown else [])
        scene.traces = (overlays.axial_traces(viewing) if shown else []) + overlays.measurement_traces(viewing)
        identity = list(self._study.kind.identity(self._study.source).items()) if look.identity else []
        series = [value for name, value in identity if name in ("Study date", "Series")]
        patient = [value for name, value in identity if name in ("Patient", "ID", "Born", "Sex")]
        if look.identity and not patient and (path := self._study.origin.path):
            patient = [case_name(path)]
        scene.corners = (
            "\n".join(dict.fromkeys(patient)),
            "\n".join(series),
            self._slice_text(),
            "W {:.0f}  L {:.0f}".format(*look.window),
        )
        sides = [] if volume.sided else ["left and right unknown"]
        tags = [tag.upper() for tag in (*marks_of(self._study), *cautions(self._study), *sides)]
        scene.warning = "\n".join(filter(None, [*tags, overlays.legend(viewing)]))
        return scene

    def mirrored(self) -> Scene:
        look = self._viewing.look
        grey = slices.windowed(self._volume.voxels[look.index], look.window)
        midline = self._study.run.prepared.midline if self._session.has_run else None
        scene = self.slice_scene(np.zeros_like(grey) if midline is None else midline.mirror(grey, look.index), [])
        scene.edges = (scene.edges[1], scene.edges[0], "", "")
        doubt = "\nMidline in doubt: D draws it" if midline is not None and not midline.trusted else ""
        scene.warning = "No midline to reflect about" if midline is None else "REFLECTED\nSides swapped" + doubt
        return scene

    def difference(self) -> Scene:
        look, asymmetry, tints = self._viewing.look, self._asymmetry.value, []
        if asymmetry is not None:
            darker = np.nan_to_num(asymmetry.difference(look.index)) * (255 / FULL_DIFFERENCE_HU)
            heat = slices.tints(colour_table("sequential")[:, :3], np.linspace(0, 3, 256).clip(max=0.9))
            tints = [heat[darker.clip(0, 255).astype(np.uint8)]]
        scene = self.slice_scene(slices.windowed(self._volume.voxels[look.index], look.window), tints)
        scene.warning = f"Darker than mirror\nYellow: {FULL_DIFFERENCE_HU} HU" if tints else "No difference map yet"
        return scene

    def section(self, axis: int) -> Scene:
        """Coronal or sagittal, with the head up."""
        look, grid = self._viewing.look, self.grid
        place, listed = grid.place_of(look.voxel), self._viewing.listed if look.overlay else []
        cut = partial(self._cut, axis, place[axis])
        # A step through the slices moves only the cross, unless the scan is tilted.
        grey, outlines = self._cuts.get(
            str(axis), (place[axis], look.window, listed), lambda: (self._grey(cut), self._outlines(cut, listed))
        )
        parts = self._parts.value if look.overlay else None
        tints = (
            [] if parts is None else [overlays.tissue_tint(self._viewing, np.ascontiguousarray(cut(parts, 0)[::-1]))]
        )
        pixel_mm = (float(grid.geometry.extents_mm[0]), grid.geometry.pixel_mm[2 - axis])
        edges = (("R", "L") if axis == CORONAL else ("A", "P")) if self._volume.sided else ("", "")
        ends = ("S", "I") if self._volume.sided else ("", "")
        scene = Scene(slices.blended(grey, tints), pixel_mm, edges=(*edges, *ends), scaled=self._volume.calibrated)
        across, shifts = self._frame[2 - axis], grid.shifts[:, 2 - axis]
        middle = int(np.median(shifts))
        scene.frame = (slice(0, len(grey)), slice(across.start + middle, across.stop + middle))
        scene.corners = ("Coronal" if axis == CORONAL else "Sagittal", "", "", "")
        scene.traces = outlines + overlays.cross((len(grey) - 1 - place[0], place[3 - axis]), grey.shape)
        return scene

    def probe(self, row: int, column: int) -> str:
        """What the acquired voxel under the cursor holds."""
        voxel = self._viewing.section.voxel((row, column))
        if not all(0 <= at < size for at, size in zip(voxel, self._volume.voxels.shape, strict=True)):
            return ""
        value = self._volume.voxels[voxel]
        text = f"{value} HU" if self._volume.calibrated else f"Grey level {value}"
        return f"{text}  {self._name_at(voxel)}" if self._session.has_run else text

    def slice_scene(self, grey: np.ndarray, tints: list[np.ndarray]) -> Scene:
        volume, midline = self._volume, self._viewing.upright_by
        return Scene(
            slices.blended(grey, tints),
            volume.geometry.pixel_mm,
            edges=("R", "L", "A", "P") if volume.sided else ("", "", "", ""),
            scaled=volume.calibrated,
            frame=self._frame,
            turn=0.0 if midline is None else float(midline.turns[self._viewing.look.index]),
        )

    def _cut(self, axis: int, at: int, array: np.ndarray, fill: int) -> np.ndarray:
        return (self.grid.coronal if axis == CORONAL else self.grid.sagittal)(array, at, fill)

    def _grey(self, cut: Cut) -> np.ndarray:
        grey = slices.windowed(np.ascontiguousarray(cut(self._volume.voxels, AIR_HU)), self._viewing.look.window)
        return slices.between_slices(grey, self.grid.sources)[::-1]

    def _outlines(self, cut: Cut, listed: list[Listed]) -> list[Trace]:
        reported = [each for each in listed if each.finding.reported]
        voxels = [cut(each, -1) for each in self._indices] if reported else []
        return [
            trace
            for each in reported
            for trace in finding_traces(each, each.extent.levels_at(*voxels)[::-1], (0, 0), False)
        ]

    def _name_at(self, voxel: Voxel) -> str:
        for listed in self._viewing.listed:
            if listed.finding.reported and listed.extent.holds(voxel):
                return listed.finding.type.capitalize()
        label_map = label_map_of(self._study)
        part = label_map.parts(voxel[0])[voxel[1:]]
        name = label_map.part_names[part]
        sharing = [at for at, each in enumerate(label_map.part_names) if at >= FIRST_FREE_LABEL and each == name]
        title = label_title(self._study, name)
        return f"{title}, {sharing.index(part) + 1} of {len(sharing)}" if part in sharing and sharing[1:] else title

    def _slice_text(self) -> str:
        index, volume, section = self._viewing.look.index, self._volume, self._viewing.section
        depth = f"  {volume.geometry.extents_mm[index]:.2g} mm" if volume.calibrated else ""
        if isinstance(section, LevelSection):
            depth = f"  {section.depth_mm:.2g} mm slab"
        upright = ", upright" if self._viewing.upright_by is not None else ""
        return f"Slice {index + 1} / {len(volume.voxels)}{depth}{upright}"
