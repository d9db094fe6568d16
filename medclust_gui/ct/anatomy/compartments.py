"""Sorts blood into compartments, by where it lies and by its shape against the skull."""

from enum import IntEnum

import cv2
import numpy as np

from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.names import VENTRICLES, Space
from medclust_gui.ct.grids.planes import disc, filled, outlines, widened
from medclust_gui.jobs.boxes import box_around

CELL_MM = (1.0, 1.0)
# Tuned on real bleeds:
TABLE_GAP_MM = 5  # an outline may stop this far short of the inner table
SHORTEST_LAYER_MM = 14
LAYER_ASPECT = 1.4  # a layer is at least this much longer than deep; a clot that reaches the surface is not
LAYER_END = 0.3  # of its length: a layer ends at the depth where it has narrowed to this
JOINED_DEPTH = 1.5  # times a layer's thickness; what reaches deeper is a clot of its own
LENS_SHAPE = 0.1  # mean thickness over length; a crescent is thinner
ONE_BONE_MM = 125  # across the parietal bone; a wider layer crosses a suture, which an epidural seldom does
THIN_MM = 3.0  # half the thickness of blood that lines a sulcus or a dural fold
LEAST_ML = (1.5, 4.0)  # a lesser compartment is named from the first if it holds LEAST_SHARE, and else from the second
LEAST_SHARE = 0.2
LINE_ASPECT = 10  # the least area of a line, in squares of its half thickness
MOST, BESIDE = 0.55, 0.3  # the share of a piece that lies in a space, or against a ventricle
DURAL_FOLDS = (Space.FALX, Space.TENTORIUM, Space.VENOUS_SINUS)


class Compartment(IntEnum):
    PARENCHYMAL = 1
    VENTRICULAR = 2
    SUBARACHNOID = 3
    SUBDURAL = 4
    EPIDURAL = 5
    EXTRA_AXIAL = 6  # a layer too short and thin to show which side of the dura it lies on

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", "-")


def sort_blood(anatomy: Anatomy, blood: np.ndarray) -> np.ndarray:
    """The `Compartment` of each of one finding's bool cells."""
    sorted_cells = np.zeros(blood.shape, np.uint8)
    layers, lengths = np.zeros(blood.shape, bool), []
    for slab in np.flatnonzero(blood.any(axis=(1, 2))).tolist():
        spaces, depth = anatomy.spaces[slab], _depth_mm(anatomy, slab)
        ventricular = _with_rim(blood[slab] & np.isin(spaces, VENTRICLES), blood[slab])
        for piece in _pieces(blood[slab] & ~ventricular):
            layer, length = _layer_of(piece, depth)
            if length:
                layers[slab] |= layer
                lengths.append((np.count_nonzero(layer), length))
        sorted_cells[slab][ventricular] = Compartment.VENTRICULAR
        for piece in _pieces(blood[slab] & ~ventricular & ~layers[slab]):
            sorted_cells[slab][piece] = _within_brain(piece, spaces, depth, ventricular)
    if lengths:
        areas, arcs = np.array(lengths).T
        height = anatomy.grid.extents_mm @ layers.any(axis=(1, 2))
        lens = np.average(areas / arcs**2, weights=areas) > LENS_SHAPE and height >= SHORTEST_LAYER_MM
        crescent = Compartment.SUBDURAL if np.hypot(arcs.max(), height) > ONE_BONE_MM else Compartment.EXTRA_AXIAL
        layers |= sorted_cells == Compartment.EXTRA_AXIAL
        layers |= (sorted_cells == Compartment.SUBDURAL) & ~np.isin(anatomy.spaces, DURAL_FOLDS[:2])
        sorted_cells[layers] = Compartment.EPIDURAL if lens else crescent
    sizes = anatomy.millilitres(sorted_cells, blood)
    slight = sizes < np.where(sizes >= LEAST_SHARE * sizes.sum(), *LEAST_ML)
    sorted_cells[blood & slight[sorted_cells]] = np.argmax(sizes)
    return sorted_cells


def without_slivers(anatomy: Anatomy, sorted_cells: np.ndarray) -> np.ndarray:
    """Each small piece that lies apart from the bulk of its compartment joins the one that it touches most."""
    from scipy import ndimage  # slow to import

    whole, box = sorted_cells.copy(), box_around(sorted_cells > 0)
    tidied = whole[box]
    cell_ml = np.broadcast_to(anatomy.grid.extents_mm[box[0], None, None] / 1000, tidied.shape)
    for compartment in Compartment:
        own = tidied == compartment
        pieces, count = ndimage.label(own)
        sizes = np.bincount(pieces[own], cell_ml[own], count + 1)
        for number in np.flatnonzero((sizes > 0) & (sizes < min(LEAST_ML[1], LEAST_SHARE * sizes.max()))):
            piece = pieces == number
            touched = np.bincount(tidied[ndimage.binary_dilation(piece) & ~piece])[1:]
            if touched.any():
                tidied[piece] = np.argmax(touched) + 1
    return whole


def _depth_mm(anatomy: Anatomy, slab: int) -> np.ndarray:
    """How far each cell of a slab lies from the skull."""
    brain = (anatomy.lobes[slab] > 0).view(np.uint8)
    return cv2.distanceTransform(filled(outlines(brain), brain.shape), cv2.DIST_L2, 5)


def _with_rim(core: np.ndarray, blood: np.ndarray) -> np.ndarray:
    """A finding's outline lies a little wider than the ventricle that holds it."""
    element = disc(THIN_MM, CELL_MM)
    solid = cv2.morphologyEx((blood & ~core).view(np.uint8), cv2.MORPH_OPEN, element).view(bool)
    return blood & ~solid & widened(core, disc(2 * THIN_MM, CELL_MM))


def _pieces(mask: np.ndarray) -> list[np.ndarray]:
    count, numbers = cv2.connectedComponents(mask.view(np.uint8))
    return [numbers == number for number in range(1, count)]


def _layer_of(piece: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, float]:
    """The part that lines the skull, and its length along it, which is 0 if there is none."""
    lengths = np.bincount(depth[piece].round().astype(int), minlength=TABLE_GAP_MM + 1)  # at each depth
    length = float(np.convolve(lengths[: TABLE_GAP_MM + 2], [0.5, 0.5]).max())
    # A clot in the brain may join a layer, and shows as a narrow part that goes on inwards.
    thickness = int(np.flatnonzero(lengths >= LAYER_END * length)[-1])
    if length < SHORTEST_LAYER_MM or length < LAYER_ASPECT * thickness:
        return piece, 0.0
    joined = len(lengths) > JOINED_DEPTH * thickness + TABLE_GAP_MM
    return piece & (depth <= thickness + 1) if joined else piece, length


def _within_brain(piece: np.ndarray, spaces: np.ndarray, depth: np.ndarray, ventricular: np.ndarray) -> Compartment:
    shares = np.bincount(spaces[piece], minlength=max(Space) + 1) / np.count_nonzero(piece)
    half_thickness = cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 5).max()
    thin = half_thickness <= THIN_MM and np.count_nonzero(piece) > LINE_ASPECT * half_thickness**2
    if shares[list(DURAL_FOLDS)].sum() > MOST and half_thickness <= 2 * THIN_MM:
        return Compartment.SUBDURAL
    if (
        shares[Space.CISTERNS] + shares[Space.SYLVIAN_FISSURE] + shares[Space.DORSUM_SELLAE] > MOST
        and half_thickness <= 3 * THIN_MM
    ):
        return Compartment.SUBARACHNOID
    beside = widened(ventricular, disc(THIN_MM, CELL_MM))
    if beside[piece].mean() > BESIDE and shares[Space.BY_VENTRICLE] > MOST:
        return Compartment.VENTRICULAR
    if depth[piece].max() <= TABLE_GAP_MM:  # too short a stretch of a layer to show its shape
        return Compartment.EXTRA_AXIAL
    return Compartment.SUBARACHNOID if thin else Compartment.PARENCHYMAL
