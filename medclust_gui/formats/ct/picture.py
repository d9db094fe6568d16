"""Reads PNG, JPEG and TIFF slices as grey levels from 0 to 255, with no HU, side or size."""

from collections import defaultdict
from functools import partial

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.volume import Volume
from medclust_gui.formats.ct.files import ScanFile, on_disk
from medclust_gui.formats.ct.limits import MAX_SIDE, size_problem
from medclust_gui.formats.ct.scan import Scan, Series, make_key
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress

NOMINAL_FIELD_MM = 230  # filters need some scale: a usual field of view and step, never reported
NOMINAL_STEP_MM = 5
_FORMATS = ("PNG", "JPEG", "TIFF")


def picture_series(files: list[ScanFile]) -> list[Series]:
    """Pictures of one size in one folder form a stack, in the order of their names. Largest first."""
    stacks: dict[tuple, list[tuple[ScanFile, int]]] = defaultdict(list)
    for file in files:
        with file.open() as stream:
            try:
                picture = Image.open(stream, formats=_FORMATS)
            except Image.DecompressionBombError:
                raise FileError(file.path, f"it is past the limit of {MAX_SIDE:,} pixels along one side.") from None
            pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
            stacks[file.path.parent, *sorted(picture.size)].append((file, pages))
    listed = []
    for number, ((folder, *size), members) in enumerate(sorted(stacks.items(), key=lambda e: -len(e[1])), 1):
        slices = sum(pages for _, pages in members)
        path = folder if len(members) > 1 else members[0][0].path
        listed.append(
            Series(
                path=path,
                key=make_key("pictures", number),
                number=number,
                description=path.name,
                patient="",
                patient_key=make_key(str(folder)),
                slices=slices,
                problem=size_problem((slices, *size)),
                load=partial(_load, members),
                middle_slice=partial(_middle_slice, members[len(members) // 2][0], tuple(size)),
            )
        )
    return listed


def _load(members: list[tuple[ScanFile, int]], progress: Progress) -> Scan:
    planes: list[np.ndarray] = []
    for done, (file, pages) in enumerate(members):
        progress(done / len(members), "Reading pictures")
        planes += _grey_pages(file, pages)
        if any(plane.shape != planes[0].shape for plane in planes[-pages:]):
            raise FileError(file.path, "its slices differ in size from the first, so they form no stack.")
    notes = ["A picture holds grey levels only, so no HU, side or volume is given."]
    if len(members) > 1:
        notes.append(f"{len(members)} pictures were stacked in the order of their names.")
    voxels = np.empty((len(planes), *planes[0].shape), np.int16)
    low, high = 0.0, 255.0
    if any(plane.dtype != np.uint8 for plane in planes):
        low, high = min(float(plane.min()) for plane in planes), max(float(plane.max()) for plane in planes)
        notes.append(f"Grey levels from {low:g} to {high:g} were scaled to run from 0 to 255.")
    for out, plane in zip(voxels, planes, strict=True):
        out[:] = np.rint((plane - low) * (255 / (high - low or 1)))
    geometry = regular_geometry(len(voxels), NOMINAL_STEP_MM, NOMINAL_FIELD_MM / min(voxels.shape[1:]))
    volume = Volume(voxels, geometry, calibrated=False, sided=False, notes=tuple(notes))
    return Scan(volume, files=on_disk(file for file, _ in members))


def _grey_pages(file: ScanFile, pages: int) -> list[np.ndarray]:
    with file.open() as stream:
        Image.open(stream, formats=_FORMATS).verify()  # decoding alone skips a PNG's checksums
        picture = Image.open(stream, formats=_FORMATS)
        size, planes = picture.size, []
        for _, page in zip(range(pages), ImageSequence.Iterator(picture), strict=False):
            if page.size != size:
                raise FileError(file.path, "its pages differ in size, so they form no stack.")
            planes.append(_grey(ImageOps.exif_transpose(page)))
        return planes


def _grey(page: Image.Image) -> np.ndarray:
    if page.mode.startswith(("I", "F")):
        return np.nan_to_num(np.asarray(page), posinf=0, neginf=0)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "black"), page.convert("RGBA"))
    return np.asarray(page.convert("L"))


def _middle_slice(file: ScanFile, size: tuple[int, ...]) -> np.ndarray:
    if problem := size_problem(size):
        raise FileError(file.path, problem)
    return _load([(file, 1)], SILENT).volume.voxels[0]
