"""Opens a file that holds a whole volume: NIfTI, Analyze, NRRD or MetaImage."""

from dataclasses import dataclass, replace

import numpy as np
from nibabel.nifti1 import Nifti1Header

from medclust_gui.ct.geometry import Geometry, affine_geometry
from medclust_gui.formats.ct import EDITION, FIRST_EDITION
from medclust_gui.formats.ct.files import CUT_SHORT, Format, ScanFile, blamed_on
from medclust_gui.formats.ct.limits import size_problem, spacing_problem
from medclust_gui.formats.ct.metaimage import describe_metaimage
from medclust_gui.formats.ct.nifti import describe_nifti
from medclust_gui.formats.ct.nifti_export import LABEL_INTENT, LPS_TO_RAS, header_for
from medclust_gui.formats.ct.voxel_data import MAX_DEFLATE_RATIO, PLACEHOLDER, Described
from medclust_gui.formats.ct.voxel_order import VoxelOrder, upright_order
from medclust_gui.jobs.errors import FileError

LEAST_SQUARENESS = 0.5  # the volume spanned by unit axes; a tilt of 60 degrees
FARTHEST_MM = 1e6
SHALLOWEST_HEAD_MM, WIDE_MATRIX = 64, 192


@dataclass(frozen=True, eq=False)
class VolumeFile:
    """A checked header, and the way to its voxels."""

    file: ScanFile
    described: Described
    header: Nifti1Header  # made up for the other formats, so that label maps can share their grid
    order: VoxelOrder
    geometry: Geometry

    @property
    def is_label_map(self) -> bool:
        return int(self.header["intent_code"]) == LABEL_INTENT or bool(self.described.segments)


def open_volume_file(file: ScanFile, edition: int = EDITION) -> VolumeFile:
    with blamed_on(file.path), np.errstate(all="ignore"):
        described = _describe(file, edition)
        described = described if edition == FIRST_EDITION else _doubting_defaults(described)
        data = described.data
        if data.dtype.kind not in "iuf":
            raise FileError(file.path, "its voxels are colours or complex numbers, not Hounsfield units.")
        affine = (LPS_TO_RAS @ described.ras)[:, [2, 1, 0, 3]]
        lengths = np.linalg.norm(affine[:3, :3], axis=0)
        sizes = (*data.shape[::-1], data.volumes) if data.volumes != 1 else data.shape[::-1]
        if problem := size_problem(sizes) or spacing_problem(lengths):
            raise FileError(file.path, problem)
        if data.packing != "bzip2" and data.size > data.file.size * MAX_DEFLATE_RATIO:
            raise FileError(data.file.path, CUT_SHORT)
        if not (abs(np.linalg.det(affine[:3, :3] / lengths)) > LEAST_SQUARENESS and np.abs(affine).max() < FARTHEST_MM):
            raise FileError(file.path, "its orientation matrix is damaged.")
        order = upright_order(affine[:3, :3])
        geometry = affine_geometry(order.upright_affine(affine, data.shape), data.shape[order.axes[0]])
        header = described.header or header_for(described.ras, data.shape, placed=not described.doubt)
        return VolumeFile(file, described, header, order, geometry)


def _doubting_defaults(described: Described) -> Described:
    """An array that was saved with no geometry gets 1 mm voxels at the origin. Thick slices then make a flat head."""
    depth, *in_plane = described.data.shape
    is_default = np.array_equal(np.abs(described.ras), np.eye(4))
    if not (is_default and min(in_plane) >= WIDE_MATRIX and 1 < depth < SHALLOWEST_HEAD_MM):
        return described
    note = (
        f"The header gives voxels of exactly 1 mm and no position, and the scan would be only {depth} mm deep. "
        "If the voxel size was lost in conversion, every volume is wrong: convert the scan again."
    )
    return replace(described, doubt=described.doubt or PLACEHOLDER, notes=(*described.notes, note))


def _describe(file: ScanFile, edition: int) -> Described:
    if file.format() is Format.NRRD:
        from medclust_gui.formats.ct.nrrd_header import describe_nrrd

        return describe_nrrd(file)
    return describe_metaimage(file) if file.format() is Format.METAIMAGE else describe_nifti(file, edition)
