"""Sorts the frames of one series into stacks, each of parallel slices at distinct positions."""

from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from medclust_gui.ct.geometry import Geometry, affine_geometry, stacked_geometry
from medclust_gui.formats.ct import FIRST_EDITION
from medclust_gui.formats.ct.dicom.header import Frame
from medclust_gui.formats.ct.dicom.meaning import map_named_by
from medclust_gui.formats.ct.dicom.protocol import is_scout
from medclust_gui.formats.ct.dicom.tags import hint
from medclust_gui.formats.ct.limits import size_problem, spacing_problem
from medclust_gui.formats.ct.voxel_order import VoxelOrder, upright_order
from medclust_gui.jobs.wording import counted

SAME_PLANE_MM = 0.02
SAME_DIRECTION = 1e-3  # in a direction cosine or a pixel size: a quarter of a millimetre across a head
NEAR_IN_ORDER = 16  # like grids sort close together, so no more are compared
MAX_OFF_LINE_MM = 30  # how far sideways a slice may lie from the line through its stack
MAX_LENGTH_MM = 2500
MAX_TILT_DEGREES = 60
OTHER_FIELD = 1.3  # times the stated field of view


@dataclass(frozen=True, eq=False)
class Stack:
    frames: tuple[Frame, ...]  # ascending along the normal of the source's own rows and columns
    repeats: int = 0  # frames left out because another lies at the same position
    images: int = 0  # how many different ones it was sorted from; a copy of a file does not count

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.frames), *self.frames[0].image.shape[1:])

    @cached_property
    def acquired(self) -> Geometry:
        """The geometry of the source's own array."""
        first = self.frames[0]
        across, down = (unit / np.linalg.norm(unit) for unit in np.reshape(first.orientation, (2, 3)))
        origins = np.array([frame.position for frame in self.frames])
        thickness = np.array([frame.thickness for frame in self.frames])
        return stacked_geometry(origins, down * first.spacing[0], across * first.spacing[1], thickness)

    @cached_property
    def order(self) -> VoxelOrder:
        return upright_order(np.column_stack([self.acquired.normal, self.acquired.row_step, self.acquired.column_step]))

    @property
    def axial(self) -> bool:
        return self.order.axes[0] == 0

    @cached_property
    def geometry(self) -> Geometry:
        affine = self.order.upright_affine(self.acquired.affine, self.shape)
        if not self.axial:
            return affine_geometry(affine, self.shape[self.order.axes[0]])
        upwards = slice(None, None, -1 if 0 in self.order.flipped else 1)
        origins = self.acquired.origins[upwards]
        origins = origins + (affine[:3, 3] - origins[0])
        return stacked_geometry(origins, affine[:3, 1], affine[:3, 2], self.acquired.thickness_mm[upwards])

    def problem(self) -> str:
        first = self.frames[0]
        if is_scout(first.image_type):
            return "it is a scout view, not a stack of slices."
        if missing := _missing_tags(first):
            return f"it has no {' and no '.join(missing)}, so its slices cannot be placed or measured."
        if not _is_orthonormal(first.orientation):
            return "its Image Orientation (Patient) is damaged."
        if len(self.frames) == 1 and self.images > 2 and first.image.edition > FIRST_EDITION:
            return f"its {self.images} images all have the same Image Position (Patient), so they form no stack."
        if len(self.frames) == 1 and not first.thickness:
            return "it is one slice with no Slice Thickness, so no volume can be measured."
        if len({bool(frame.rescale) for frame in self.frames}) > 1:
            return "some of its slices have lost their Rescale Intercept, so their values are not Hounsfield units."
        return size_problem(self.shape) or spacing_problem(np.array(first.spacing)) or self._placement_problem()

    def _placement_problem(self) -> str:
        acquired = self.acquired
        depths = acquired.depths_mm - acquired.depths_mm[0]
        line = np.outer(depths, acquired.slice_step / (acquired.slice_step @ acquired.normal))
        off_line = np.abs(acquired.origins - acquired.origins[0] - line).max()
        if depths[-1] > MAX_LENGTH_MM or off_line > MAX_OFF_LINE_MM or acquired.tilt_degrees > MAX_TILT_DEGREES:
            return "its slice positions do not form a stack: an Image Position (Patient) is damaged."
        if not self.axial and (len(self.frames) < 3 or not acquired.evenly_spaced):
            return "it is coronal or sagittal, with too few or unevenly spaced slices to turn into axial ones."
        return spacing_problem(np.array([*acquired.pixel_mm, acquired.extents_mm.max()]))

    def notes(self) -> list[str]:
        notes = [f"Left out {counted(self.repeats, 'image')} that repeat a slice position."] if self.repeats else []
        if not self.axial:
            return [*notes, "The series is coronal or sagittal. Its voxels are shown as axial slices, unchanged."]
        field = max(self.shape[1] * self.frames[0].spacing[0], self.shape[2] * self.frames[0].spacing[1])
        stated = hint(self.frames[0].image.header, "ReconstructionDiameter", 0)
        if stated > 0 and not 1 / OTHER_FIELD < field / stated < OTHER_FIELD:
            notes.append(
                f"Pixel Spacing makes the image {field:.0f} mm wide, but Reconstruction Diameter says {stated:.0f} mm. "
                "If it was resized, rather than cropped or padded, every volume is wrong."
            )
        for hole in self.geometry.holes:
            gap = self.geometry.slabs_mm[hole + 1, 0] - self.geometry.slabs_mm[hole, 1]
            notes.append(
                f"Slices are missing between slices {hole + 1} and {hole + 2}, counted from the feet. "
                f"These {gap:.1f} mm are not filled in and count in no volume."
            )
        return notes


def split_into_stacks(frames: list[Frame]) -> list[Stack]:
    """Largest first. Scouts, other orientations and later passes over the same anatomy each form their own."""
    stacks = [stack for group in same_grid_groups(frames) for stack in _passes(group)]
    return sorted(stacks, key=lambda stack: -len(stack.frames))


def single_pass(frames: list[Frame]) -> Stack:
    """One frame for each position."""
    return Stack(tuple(frames) if _missing_tags(frames[0]) else _without_repeats(frames, _depths(frames)).frames)


def same_grid_groups(frames: list[Frame]) -> list[list[Frame]]:
    exact: dict[tuple, list[Frame]] = defaultdict(list)
    for frame in frames:
        values = map_named_by(frame.terms) if frame.image.edition > FIRST_EDITION else ""
        kind = (frame.image.shape[1:], is_scout(frame.image_type), values, *_missing_tags(frame))
        exact[kind, frame.orientation + frame.spacing].append(frame)
    groups: dict[tuple, list[Frame]] = {}
    for (kind, grid), members in sorted(exact.items()):
        recent = islice(reversed(groups), NEAR_IN_ORDER)
        near = (key for key in recent if key[0] == kind and np.allclose(key[1], grid, 0, SAME_DIRECTION))
        groups.setdefault(next(near, (kind, grid)), []).extend(members)
    return list(groups.values())


def _depths(frames: list[Frame]) -> dict[Frame, float]:
    normal = np.cross(frames[0].orientation[:3], frames[0].orientation[3:])
    return dict(zip(frames, (np.array([frame.position for frame in frames]) @ normal).tolist(), strict=True))


def _passes(frames: list[Frame]) -> list[Stack]:
    """A step-and-shoot scan has many acquisitions side by side; only those that overlap are separate passes."""
    if _missing_tags(frames[0]):
        return [Stack(tuple(frames))]
    depths = _depths(frames)
    acquisitions: dict[tuple, list[Frame]] = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: (frame.acquisition, frame.instance, frame.image.uid, frame.index)):
        acquisitions[frame.acquisition].append(frame)
    passes: list[tuple[list[Frame], list[tuple[float, float]]]] = []
    for block in acquisitions.values():
        own = [depths[frame] for frame in block]
        home = next((entry for entry in passes if len(own) == 1 or _count_inside(own, entry[1]) <= len(own) / 2), None)
        if home is None:
            passes.append(home := ([], []))
        home[0].extend(block)
        insort(home[1], (min(own) - SAME_PLANE_MM, max(own) + SAME_PLANE_MM))
    return [_without_repeats(members, depths) for members, _ in passes]


def _count_inside(depths: list[float], spans: list[tuple[float, float]]) -> int:
    places = (bisect_left(spans, (depth,)) for depth in depths)
    return sum(place > 0 and depth <= spans[place - 1][1] for depth, place in zip(depths, places, strict=True))


def _without_repeats(frames: list[Frame], depths: dict[Frame, float]) -> Stack:
    """Of the frames at one position, the one that comes first in `frames` stays."""
    turn = {frame: index for index, frame in enumerate(frames)}
    kept: list[Frame] = []
    for frame in sorted(frames, key=depths.__getitem__):
        if not kept or depths[frame] - depths[kept[-1]] > SAME_PLANE_MM:
            kept.append(frame)
        elif turn[frame] < turn[kept[-1]]:
            kept[-1] = frame
    return Stack(tuple(kept), len(frames) - len(kept), len({(f.image.uid, f.instance, f.index) for f in frames}))


def _missing_tags(frame: Frame) -> list[str]:
    tags = {
        "Image Position (Patient)": frame.position,
        "Image Orientation (Patient)": frame.orientation,
        "Pixel Spacing": frame.spacing,
    }
    return [name for name, value in tags.items() if not value]


def _is_orthonormal(orientation: tuple[float, ...]) -> bool:
    units = np.reshape(orientation, (2, 3))
    return np.allclose(units @ units.T, np.eye(2), atol=0.02)
