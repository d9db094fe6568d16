"""Draws one level of the generated head, upright and without noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.anatomy.solids import Solid
from medclust_gui.ct.grids.planes import FRACTION_BITS, blur, fixed_point
from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom import shapes
from medclust_gui.ct.phantom.brain import Brain, Part
from medclust_gui.ct.phantom.shapes import Shape
from medclust_gui.ct.volume import AIR_HU

FIELD_MM, SIDE = 230.0, 320
PIXEL_MM = FIELD_MM / SIDE
AXIS_MM = ((np.arange(SIDE) - (SIDE - 1) / 2) * PIXEL_MM).astype(np.float32)
X_MM, Y_MM = np.meshgrid(AXIS_MM, AXIS_MM)
CORTEX_MM = 3.8
SULCI_PER_SIDE = 26

# What a pixel is made of: its true label and its density.
MATERIALS = {
    "air": (Label.BACKGROUND, AIR_HU),
    "fat": (Label.OTHER, -50),
    "muscle": (Label.OTHER, 45),
    "vitreous": (Label.OTHER, 10),
    "bone": (Label.SKULL, 1250),
    "marrow": (Label.SKULL, 650),
    "csf": (Label.CSF, 6),
    "white": (Label.WHITE_MATTER, 27),
    "grey": (Label.GREY_MATTER, 36),
    "falx": (Label.GREY_MATTER, 50),
    "calcium": (Label.HYPERDENSE, 170),
}
CODE = {name: code for code, name in enumerate(MATERIALS)}


@dataclass(frozen=True, eq=False)
class Person:
    """What sets one generated head apart from another."""

    brain: Brain
    folds: np.ndarray  # (2 sides, sulci, 5): random numbers from 0 to 1 that shape each sulcus
    atrophy: float  # 1 is a healthy adult
    swollen: Shape | None  # where oedema closes the sulci


def draw_level(z: float, person: Person) -> np.ndarray:
    """The code of each pixel's material."""
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    fossae = shapes.FRONTAL_FOSSA, shapes.MIDDLE_FOSSA, shapes.POSTERIOR_FOSSA, shapes.CLIVAL_SPACE
    cavity = _rounded(section(z, shapes.VAULT, *fossae), 2.5)
    _draw_head(canvas, z, cavity)
    if cavity.any():
        np.copyto(canvas, _draw_brain(z, cavity, person), where=cavity)
    return canvas


def section(z: float, *parts: Part, both_sides: bool = True, widen: float = 1.0) -> np.ndarray:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for part in parts:
        outline = _solid_outline(z, part, widen) if isinstance(part, Solid) else _ellipse_outline(z, part, widen)
        if outline is not None:
            for points in (outline, -outline.conj())[: 2 if both_sides else 1]:
                cv2.fillConvexPoly(mask, _vertices(points), 1, shift=FRACTION_BITS)
    return mask.view(bool)


def _ellipse_outline(z: float, shape: Shape, widen: float) -> np.ndarray | None:
    heights, *columns = zip(*shape, strict=True)
    if not heights[0] <= z <= heights[-1]:
        return None
    x, y, half_width, half_length, degrees = (np.interp(z, heights, column) for column in columns)
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    outline = widen * half_width * np.cos(turn) + 1j * half_length * np.sin(turn)
    return x + 1j * y + outline * np.exp(1j * np.radians(degrees))


def _solid_outline(z: float, solid: Solid, widen: float) -> np.ndarray | None:
    if not solid.heights[0] <= z <= solid.heights[-1]:
        return None
    outline = solid.at(np.array([z]))[0]
    half_width = np.abs(outline - outline.mean()).min()
    return solid.grown((widen - 1) * half_width).at(np.array([z]))[0]


def pixels_at(x_mm: np.ndarray, y_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Column and row in the drawing."""
    return x_mm / PIXEL_MM + (SIDE - 1) / 2, y_mm / PIXEL_MM + (SIDE - 1) / 2


def _vertices(points: np.ndarray) -> np.ndarray:
    """Points given as x + iy in millimetres."""
    return fixed_point(np.stack(pixels_at(points.real, points.imag), axis=-1))


def _rounded(mask: np.ndarray, sigma_mm: float) -> np.ndarray:
    return blur(mask.view(np.uint8) * np.uint8(255), sigma_mm, (PIXEL_MM, PIXEL_MM)) > 127


def _crinkled(mask: np.ndarray, z: float) -> np.ndarray:
    x = X_MM + np.sin(Y_MM / 2.3 + z) * np.sign(X_MM)
    y = Y_MM + np.sin(X_MM / 2.9 + z)
    return cv2.remap(mask.view(np.uint8), *pixels_at(x, y), cv2.INTER_NEAREST).view(bool)


def _depth_mm(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5) * np.float32(PIXEL_MM)


def _draw_head(canvas: np.ndarray, z: float, cavity: np.ndarray) -> None:
    from_cavity = _depth_mm(~cavity)
    vault_mm = np.interp(z, [30, 75], [6, 10])  # the top of the skull is cut obliquely
    skull = _rounded((from_cavity < vault_mm) | section(z, shapes.SKULL_CAP, shapes.SKULL_BASE, shapes.FACIAL_BONE), 2)
    head = _rounded((_depth_mm(~skull) < 7) | section(z, shapes.FACE, shapes.NECK, shapes.NOSE), 2.5)
    under_skin = _depth_mm(head)
    canvas[head] = CODE["muscle"]
    canvas[(under_skin > 2.6) & (under_skin < 4.6)] = CODE["fat"]
    canvas[skull] = CODE["bone"]
    canvas[(_depth_mm(skull) > 2.2) & (from_cavity > 2.2)] = CODE["marrow"]
    outside_wall = from_cavity > 2
    canvas[section(z, shapes.ORBIT) & outside_wall & (under_skin > 2.6)] = CODE["fat"]
    eye = section(z, shapes.EYE)
    canvas[eye | section(z, shapes.OPTIC_NERVE)] = CODE["muscle"]
    canvas[_depth_mm(eye) > 1.5] = CODE["vitreous"]
    canvas[section(z, *shapes.AIR_CELLS) & outside_wall] = CODE["air"]


def _draw_brain(z: float, cavity: np.ndarray, person: Person) -> np.ndarray:
    brain, depth = person.brain, _depth_mm(cavity)
    cerebellum, brainstem = section(z, brain.cerebellum), section(z, brain.brainstem)
    # The hemispheres part along the midline, except where the corpus callosum and the deep brain join them.
    joined = np.interp(z, [-20, 0, 25, 38, 41], [25, 36, 42, 30, 0])
    fissure = (np.abs(X_MM) < 0.9 * person.atrophy) & (np.abs(Y_MM + 2) >= joined) & ~cerebellum
    sulci, open_sulci = _draw_sulci(z, cavity, joined, person)
    sylvian = _crinkled(section(z, *brain.sylvian_fissure, widen=person.atrophy), z)
    cisterns = section(z, *brain.cisterns) | _crinkled(_depth_mm(~brainstem) < 2.6, z) & (Y_MM < 33)
    surface = depth < 1.2 * person.atrophy + np.interp(z, [30, 75], [0, 1.5])
    from_surface = _depth_mm(~(surface | fissure | sulci | sylvian | cisterns | cerebellum))

    canvas = np.where(from_surface < CORTEX_MM, np.uint8(CODE["grey"]), np.uint8(CODE["white"]))
    canvas[section(z, *brain.deep_nuclei)] = CODE["grey"]
    folia = _crinkled(np.hypot(X_MM * 0.8, Y_MM - 22) % 6 < 0.5 * person.atrophy, z) & (Y_MM > 44)
    fluid = surface | sylvian | np.where(cerebellum, folia, open_sulci)
    if person.swollen:
        fluid &= ~section(z, person.swollen, both_sides=False, widen=1.3)
    canvas[fluid | fissure | cisterns] = CODE["csf"]
    canvas[brainstem | section(z, brain.cerebellar_white)] = CODE["white"]
    midline_ventricles = [brain.fourth_ventricle] if person.swollen else [brain.fourth_ventricle, brain.third_ventricle]
    ventricles = section(z, *brain.lateral_ventricle, *midline_ventricles, widen=person.atrophy)
    septum = (np.abs(X_MM) < 0.7) & (z > brain.septum_from_mm)
    canvas[_rounded(ventricles, 1) & ~septum] = CODE["csf"]
    canvas[fissure & (np.abs(X_MM) < 0.5) & (np.abs(Y_MM + 8) > joined * 1.4)] = CODE["falx"]
    canvas[section(z, *brain.calcium)] = CODE["calcium"]
    return canvas


def _draw_sulci(z: float, cavity: np.ndarray, joined: float, person: Person) -> tuple[np.ndarray, np.ndarray]:
    """Every fold of the cortex, and the part of them that is wide enough to hold CSF."""
    folds, wet = np.zeros((2, SIDE, SIDE), np.uint8)
    middle = 1j * float(AXIS_MM[cavity.any(axis=1)][[0, -1]].mean())
    half_width, half_length = (np.ptp(AXIS_MM[cavity.any(axis=axis)]) / 2 for axis in (0, 1))
    along = np.linspace(0, 1, 12)
    lateral = SULCI_PER_SIDE * 2 // 3
    for side, numbers in zip((1, -1), person.folds, strict=True):
        for number, (place, length, phase, bend, width) in enumerate(numbers):
            if number % 3 and z > 74 - 8 * (number % 3):  # fewer fit round the top of the brain
                continue
            drift = 0.5 + 0.3 * (place - 0.5) + 0.25 * np.sin(z / 13 + 7 * phase)
            if number < lateral:
                angle = np.pi * ((number + drift) / lateral - 0.5) * 0.94
                start = middle + half_width * np.cos(angle) + 1j * half_length * np.sin(angle)
                heading = -np.exp(0.8j * angle)
                reach = (11 + 11 * length) * (0.5 + 0.5 * np.cos(angle)) * np.interp(z, [15, 50], [1, 1.25]) + 2
            else:
                start = middle + 1j * half_length * 1.6 * (
                    (number - lateral + drift) / (SULCI_PER_SIDE - lateral) - 0.5
                )
                heading, reach = 1, 6 + 8 * length
                if abs(start.imag + 2) < joined + 4:
                    continue
            wiggle = 1.1j * (bend - 0.5) * along + 0.6j * np.sin(along * (4 + 3 * place) + 6 * phase + z / 11)
            path = start + np.cumsum(heading * np.exp(wiggle)) * reach / len(along)
            points = _vertices(side * path.real + 1j * path.imag)
            cv2.polylines(folds, [points], False, 1, 1, shift=FRACTION_BITS)
            gape = (0.7 * width + np.interp(z, [0, 60], [0.2, 0.7])) * person.atrophy
            # A wedge, widest at the surface.
            wall = 1j * heading * gape * (1 - along) ** 0.5
            wedge = np.concatenate([path + 0.55 * wall, (path - 0.55 * wall)[::-1]])
            cv2.fillPoly(wet, [_vertices(side * wedge.real + 1j * wedge.imag)], 1, shift=FRACTION_BITS)
    return folds.view(bool), wet.view(bool)
