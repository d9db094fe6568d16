"""What every CT reader offers and returns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from medclust_gui.ct.grids.resample import OrthogonalGrid
from medclust_gui.ct.volume import BONE_KERNEL, BRAIN_WINDOW_HU, CONTRAST, Volume
from medclust_gui.formats.ct.files import TOO_LARGE
from medclust_gui.formats.ct.voxel_order import VoxelOrder
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.wording import counted

if TYPE_CHECKING:
    from nibabel.nifti1 import Nifti1Header

    from medclust_gui.formats.ct.dicom.header import Frame

THUMBNAIL_SIDE = 128
_NOBODY = re.compile(r"(?:anon\w*|unknown|removed|none|patient|de-?identified|[\W0_x])*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Scan:
    """A volume, with what its exports need to line up with the source. `Scan(volume)` suits a generated one."""

    volume: Volume
    series: str = ""  # the key that reads the same series again
    order: VoxelOrder = field(default_factory=VoxelOrder)  # from the source's array to the volume's
    frames: "tuple[Frame, ...]" = field(default=(), repr=False)  # a DICOM source, in the order of its array
    nifti_header: "Nifti1Header | None" = field(default=None, repr=False)  # a NIfTI, NRRD or MetaImage source
    file_grid: OrthogonalGrid | None = None  # its grid, if that holds the slices moved or repeated
    mri: str = ""  # what kind, if it is an MRI, which is only ever shown
    files: tuple[Path, ...] = field(default=(), repr=False)  # what it was read from, on disk


@dataclass(frozen=True, eq=False)
class Series:
    """One stack found under a path, known by its headers alone."""

    path: Path | str  # what an error names
    key: str  # the same wherever the data is moved, and free of identity
    number: int | None
    description: str = field(repr=False)  # free text, so it may hold a name
    patient: str = field(repr=False)
    patient_key: str  # equal for the series of one patient
    slices: int
    load: Callable[[Progress], Scan] = field(repr=False)
    middle_slice: Callable[[], np.ndarray] = field(repr=False)  # upright, as the volume would hold it
    study_key: str = ""  # equal for the series of one DICOM study
    parts: tuple[str, ...] = ()  # the keys of the adjoining series that this one joins
    part_names: str = ""
    thickness: float | None = None  # mm
    date: str = field(default="", repr=False)
    problem: str = ""  # why it cannot be used; empty if it can
    contrast: bool = False
    bone_kernel: bool = False
    processing: tuple[str, ...] = ()  # as in `Volume`
    mri: str = ""
    notes: tuple[str, ...] = ()
    by_key_only: bool = False  # never chosen unasked

    @property
    def name(self) -> str:
        return self.part_names or (self.key if self.number is None else str(self.number))

    @property
    def marks(self) -> tuple[str, ...]:
        flags = {CONTRAST: self.contrast, BONE_KERNEL: self.bone_kernel}
        return (*(mark for mark, holds in flags.items() if holds), *self.processing)

    @property
    def summary(self) -> str:
        """The series in a few words, free of identity."""
        size = counted(self.slices, "slice") + (f" of {self.thickness:.3g} mm" if self.thickness else "")
        return f"series {self.name} ({', '.join(filter(None, [self.mri, size, *self.marks]))})"

    def read(self, progress: Progress = SILENT) -> Scan:
        if self.problem:
            raise FileError(self.path, self.problem)
        try:
            scan = self.load(progress)
        except MemoryError:
            raise FileError(self.path, TOO_LARGE) from None
        return replace(scan, series=self.key, volume=replace(scan.volume, notes=self.notes + scan.volume.notes))

    def thumbnail(self) -> np.ndarray:
        """The middle slice as uint8, in the brain window if it is usable CT. Blank if it cannot be decoded."""
        import cv2

        try:
            plane = self.middle_slice().astype(np.float32)
        except FileError:
            return np.zeros((THUMBNAIL_SIDE, THUMBNAIL_SIDE), np.uint8)
        low, high = BRAIN_WINDOW_HU if plane.min() < 0 and not self.problem else np.percentile(plane, [1, 99])
        grey = np.interp(plane, [low, max(high, low + 1)], [0, 255]).astype(np.uint8)
        height, width = (max(1, round(side * THUMBNAIL_SIDE / max(grey.shape))) for side in grey.shape)
        return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def make_key(*parts: object) -> str:
    """A short name for these parts that reveals none of them and cannot be taken for a series number."""
    return "s" + sha256(ascii(parts).encode()).hexdigest()[:9]


def is_placeholder(name_or_id: str) -> bool:
    """Whether this is empty, or what an anonymiser gives everyone."""
    return len(name_or_id) < 40 and bool(_NOBODY.fullmatch(name_or_id))
