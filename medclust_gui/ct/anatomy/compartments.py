"""Sorts blood into compartments, by where it lies and by its shape against the skull."""

from enum import IntEnum

import cv2
import numpy as np

from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.names import VENTRICLES, Space
from medclust_gui.ct.grids.planes import disc, filled, outlines

CELL_MM = (1.0, 1.0)
# Tuned on real bleeds:
RIM_MM = 5  # an outline may stop this far short of the inner table
SHORTEST_LAYER_MM = 14
LAYER_ASPECT = 1.4  # a layer is at least this much longer than deep; a clot that reaches the surface is not
LENS_SHAPE = 0.125  # mean thickness over length; a crescent is thinner
THIN_MM = 3.0  # half the thickness of blood that lines a sulcus or a dural fold
LEAST_SHARE, LEAST_ML = 0.1, 3.0  # a compartment with less than both is counted with the largest


class Compartment(IntEnum):
    PARENCHYMAL = 1
    VENTRICULAR = 2
    SUBARACHNOID = 3
    SUBDURAL = 4
    EPIDURAL = 5


def sort_blood(anatomy: Anatomy, blood: np.ndarray) -> np.ndarray:
    """The `Compartment` of each of one finding's bool cells."""
    sorted_cells = np.zeros(blood.shape, np.uint8)
    layers, lengths = np.zeros(blood.shape, bool), []
    for slab in np.flatnonzero(blood.any(axis=(1, 2))).tolist():
        spaces, depth = anatomy.spaces[slab], depth_mm(anatomy, slab)
        ventricular = blood[slab] & np.isin(spaces, VENTRICLES)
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
        lens = np.average(areas / arcs**2, weights=areas) > LENS_SHAPE
        sorted_cells[layers] = Compartment.EPIDURAL if lens else Compartment.SUBDURAL
    sizes = anatomy.millilitres(sorted_cells, blood)
    slight = (sizes < LEAST_SHARE * sizes.sum()) & (sizes < LEAST_ML)
    sorted_cells[blood & slight[sorted_cells]] = np.argmax(sizes)
    return sorted_cells


def depth_mm(anatomy: Anatomy, slab: int) -> np.ndarray:
    """How far each cell of a slab lies from the skull."""
    brain = (anatomy.lobes[slab] > 0).view(np.uint8)
    return cv2.distanceTransform(filled(outlines(brain), brain.shape), cv2.DIST_L2, 5)


def _pieces(mask: np.ndarray) -> list[np.ndarray]:
    count, numbers = cv2.connectedComponents(mask.view(np.uint8))
    return [numbers == number for number in range(1, count)]


def _layer_of(piece: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, float]:
    """The part that lines the skull, and its length along it, which is 0 if there is none."""
    lengths = np.bincount(depth[piece].round().astype(int), minlength=RIM_MM + 1)  # at each depth
    length = float(np.convolve(lengths[: RIM_MM + 2], [0.5, 0.5]).max())
    # A clot in the brain may join a layer, and shows as a narrow part that goes on inwards.
    thickness = int(np.flatnonzero(lengths >= 0.3 * length)[-1])
    if length < SHORTEST_LAYER_MM or length < LAYER_ASPECT * thickness:
        return piece, 0.0
    joined = len(lengths) > 1.5 * thickness + RIM_MM
    return piece & (depth <= thickness + 1) if joined else piece, length


def _within_brain(piece: np.ndarray, spaces: np.ndarray, depth: np.ndarray, ventricular: np.ndarray) -> Compartment:
    shares = np.bincount(spaces[piece], minlength=max(Space) + 1) / np.count_nonzero(piece)
    half_thickness = cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 5).max()
    thin = half_thickness <= THIN_MM and np.count_nonzero(piece) > 10 * half_thickness**2
    if shares[Space.FALX] + shares[Space.TENTORIUM] > 0.6 and half_thickness <= 2 * THIN_MM:
        return Compartment.SUBDURAL
    if (
        shares[Space.CISTERNS] + shares[Space.SYLVIAN_FISSURE] + shares[Space.DORSUM_SELLAE] > 0.5
        and half_thickness <= 3 * THIN_MM
    ):
        return Compartment.SUBARACHNOID
    beside = cv2.dilate(ventricular.view(np.uint8), disc(2.0, CELL_MM)).view(bool)
    if beside[piece].mean() > 0.4:
        return Compartment.VENTRICULAR
    return Compartment.SUBARACHNOID if thin else Compartment.PARENCHYMAL
