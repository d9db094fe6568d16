"""The drawn anatomy on a grid of one hemisphere: its labels, and how it would look on a blurred CT."""

from functools import cache

import cv2
import numpy as np

from medclust_gui.ct.anatomy import regions, structures
from medclust_gui.ct.anatomy.names import RIGHT
from medclust_gui.ct.anatomy.regions import Drawing
from medclust_gui.ct.grids.planes import FRACTION_BITS, fixed_point

# Grids are indexed [z, y, x]. Labels have 1 mm cells within a level, and the looks have cubes of one level's height.
LEVEL_MM = 2.0
CORNER_MM = np.array([0.0, -120.0, -86.0], np.float32)  # x, y, z
SHAPE = (92, 208, 88)
HEIGHTS = CORNER_MM[2] + (np.arange(SHAPE[0]) + 0.5) * LEVEL_MM
_LAST_CUBES = np.array([[SHAPE[2] // 2], [SHAPE[1] // 2], [SHAPE[0]]], np.float32) - 1
_CUBE_STRIDES = np.array([1, SHAPE[2] // 2, SHAPE[1] * SHAPE[2] // 4], np.float32)
STEPS = 4  # to a unit of a look as it is painted, so that the mean of a cube's four cells is whole

BROAD_MM, FINE_MM = 6.0, 2.2  # blurs of the looks
SHADING_MM = 12.0  # broader changes of density are the scanner's, or disease
FLUID_HU = -18  # against the tissue level, as are the rest
DENSITIES = (
    (-4, (structures.WHITE_CORE, structures.CEREBELLAR_WHITE, structures.BRAINSTEM)),
    (3, (structures.CAUDATE, structures.LENTIFORM, regions.INSULA)),
    (1, (structures.THALAMUS,)),
    (-8, structures.SYLVIAN_FISSURE),
    (-12, structures.CISTERNS),
    (FLUID_HU, (*structures.LATERAL_VENTRICLE, structures.THIRD_VENTRICLE, structures.FOURTH_VENTRICLE)),
)
CORTEX_HU = 1


def painted(drawing: Drawing, background: int = 0) -> np.ndarray:
    canvas = np.full(SHAPE, background, np.uint8)
    for value, solid in drawing:
        levels = np.flatnonzero(solid.spans(HEIGHTS))
        sections = solid.at(HEIGHTS[levels])
        corners = fixed_point(np.stack([sections.real, sections.imag], axis=-1) - CORNER_MM[:2] - 0.5)
        for level, outline in zip(levels, corners, strict=True):
            cv2.fillPoly(canvas[level], [outline], int(value), shift=FRACTION_BITS)
    return canvas


@cache
def labels(drawing: Drawing) -> np.ndarray:
    return painted(drawing).ravel()


def label_rows(y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Where the row of the `labels` begins that holds each place of the frame."""
    levels, rows, columns = SHAPE
    level = ((z - CORNER_MM[2]) / LEVEL_MM).clip(0, levels - 1).astype(np.int32)
    return (level * rows + (y - CORNER_MM[1]).clip(0, rows - 1).astype(np.int32)) * columns


def label_cells(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where places of the frame lie in any of the `labels`, given their `label_rows`."""
    return np.minimum(np.abs(x), SHAPE[2] - 1).astype(np.intp) + rows


@cache
def sample_of(drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
    """Places (3, n) spread evenly over a drawing within the skull, and their values, with RIGHT added on the right."""
    values = (labels(drawing).reshape(SHAPE)[:, ::2, ::2] * (cavity() > 0.5))[::2, ::2, ::2]
    places = (2 * np.array(np.nonzero(values)[::-1]) + 0.5) * LEVEL_MM + CORNER_MM[:, None]
    return np.hstack([places, places * [[-1], [1], [1]]]), np.r_[values[values > 0], values[values > 0] + RIGHT]


@cache
def cavity() -> np.ndarray:
    """The share of each cube that lies within the skull."""
    return _cubes(painted(tuple((STEPS, solid) for solid in structures.CAVITY)))


@cache
def outline_look() -> np.ndarray:
    """The cavity, blurred enough to draw a skull towards it from a centimetre away."""
    return _blurred(cavity(), BROAD_MM).reshape(1, -1)


@cache
def detailed_look() -> np.ndarray:
    """The cavity, and the pattern of fluid, grey and white matter in HU."""
    drawing = tuple((STEPS * (hu - FLUID_HU), solid) for hu, solids in DENSITIES for solid in solids)
    hu = _cubes(painted(drawing, STEPS * (CORTEX_HU - FLUID_HU)))
    hu -= _blurred(hu * cavity(), SHADING_MM, across=False) / (_blurred(cavity(), SHADING_MM, across=False) + 1e-3)
    hu *= cavity()
    return np.stack([_blurred(cavity(), FINE_MM), _blurred(hu, FINE_MM)]).reshape(2, -1)


def seen_at(look: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values (layers, n) and slopes (layers, 3, n) of a look at places (3, n) in either hemisphere.

    The slopes run from the nearest cube to its neighbours on the place's side.
    """
    along = (places - CORNER_MM[:, None]) / np.float32(LEVEL_MM)
    np.abs(along[0], out=along[0])
    along = np.minimum(np.maximum(along - 0.5, 0), _LAST_CUBES - 0.01)
    cubes = np.rint(along)
    along -= cubes
    ways = np.copysign(np.float32(1), along)
    nearest = _CUBE_STRIDES @ cubes
    own = look.take(nearest.astype(np.intp), axis=1)
    slopes = look.take((nearest + ways * _CUBE_STRIDES[:, None]).astype(np.intp), axis=1)
    slopes -= own[:, None]
    values = own + (slopes * np.abs(along)).sum(axis=1)
    ways[0] *= np.sign(places[0])
    slopes *= ways / np.float32(LEVEL_MM)
    return values, slopes


def gaussian_weights(to_mm: np.ndarray, from_mm: np.ndarray, sigma_mm: float) -> np.ndarray:
    """(to, from): the matrix that takes a Gaussian mean of samples along one axis."""
    weights = np.exp(-0.5 * np.minimum((np.subtract.outer(to_mm, from_mm) / sigma_mm) ** 2, 40))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _cubes(canvas: np.ndarray) -> np.ndarray:
    levels, rows, columns = SHAPE
    flat = cv2.resize(canvas.reshape(-1, columns), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return flat.reshape(levels, rows // 2, columns // 2) / np.float32(STEPS)


def _blurred(cubes: np.ndarray, sigma_mm: float, across: bool = True) -> np.ndarray:
    z, y, x = ((np.arange(count) + 0.5) * LEVEL_MM for count in cubes.shape)
    own, mirrored = np.split(gaussian_weights(x, np.r_[x, -x], sigma_mm), 2, axis=1)
    cubes = gaussian_weights(y, y, sigma_mm) @ (cubes.reshape(-1, len(x)) @ (own + mirrored).T).reshape(cubes.shape)
    return np.tensordot(gaussian_weights(z, z, sigma_mm), cubes, 1) if across else cubes
