"""A generated head CT whose true labels are known: the demo case, and the yardstick of the tests."""

from dataclasses import dataclass

import cv2
import numpy as np

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.grids.planes import blur
from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom import shapes
from medclust_gui.ct.phantom.brain import BRAIN, Brain
from medclust_gui.ct.phantom.drawing import (
    CODE,
    FIELD_MM,
    MATERIALS,
    PIXEL_MM,
    SIDE,
    SULCI_PER_SIDE,
    X_MM,
    Y_MM,
    Person,
    draw_level,
    pixels_at,
    section,
)
from medclust_gui.ct.volume import Identity, Volume
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map

ROLL_DEGREES = 4.0  # no patient lies quite straight
CUPPING_HU = 12.0
_LABELS, _DENSITIES = (np.array(column) for column in zip(*MATERIALS.values(), strict=True))


@dataclass(frozen=True)
class Case:
    title: str
    atrophy: float
    grey_hu: float = 0.0  # of infarcted grey matter
    white_hu: float = 0.0
    swollen: bool = False


CASES = {
    "fresh": Case("Fresh infarct with swelling", 1.0, grey_hu=22, white_hu=19, swollen=True),
    "chronic": Case("Chronic infarct", 1.5, grey_hu=11, white_hu=9),
    "subtle": Case("Subtle infarct", 1.4, grey_hu=29, white_hu=24),
    "healthy": Case("No infarct", 1.0),
}


@dataclass(frozen=True, eq=False)
class Phantom:
    volume: Volume
    truth: np.ndarray  # uint8 `Label` of each voxel


def make_phantom(
    case: str = "fresh", slices: int = 28, size: int = 512, seed: int = 0, noise_hu: float = 3.0, brain: Brain = BRAIN
) -> Phantom:
    """A whole head, 140 mm high in a 230 mm field, cut into `slices` of `size` × `size` pixels.

    The fresh and subtle infarcts lie on the patient's left, the chronic one on the right.
    """
    if case not in CASES:
        raise UserError(f"The demo case must be one of {', '.join(CASES)}, not {case!r}.")
    chosen, infarct = CASES[case], brain.infarcts.get(case)
    random = np.random.default_rng(seed)
    person = Person(brain, random.random((2, SULCI_PER_SIDE, 5)), chosen.atrophy, infarct if chosen.swollen else None)
    step_mm, pixel_mm = (shapes.HIGHEST_MM - shapes.LOWEST_MM) / slices, FIELD_MM / size
    x, y = _pose(random)
    ragged = _ripples(random, 28) * 0.7
    # Every slice takes its noise from another place in one larger field.
    noise = blur(random.standard_normal((2 * size, 2 * size), np.float32), 0.45, (pixel_mm, pixel_mm))
    noise *= noise_hu / noise.std()
    corners = random.integers(size, size=(slices, 2))
    voxels, truth = np.empty((slices, size, size), np.int16), np.empty((slices, size, size), np.uint8)

    def scan(index: int) -> None:
        z = shapes.LOWEST_MM + (index + 0.5) * step_mm
        hu, labels = _densities(z, person, chosen, infarct, ragged)
        source = _displaced(x, y, z, brain.push_mm if chosen.swollen else 0)
        posed = cv2.remap(hu, *source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        top, left = corners[index]
        voxels[index] = np.rint(cv2.resize(posed, (size, size)) + noise[top : top + size, left : left + size])
        posed = cv2.remap(labels, *source, cv2.INTER_NEAREST)
        truth[index] = cv2.resize(posed, (size, size), interpolation=cv2.INTER_NEAREST_EXACT)

    thread_map(scan, range(slices))
    identity = Identity(name="Synthetic phantom", series=chosen.title)
    volume = Volume(voxels, regular_geometry(slices, step_mm, pixel_mm), synthetic=True, identity=identity)
    return Phantom(volume, truth)


def _densities(
    z: float, person: Person, case: Case, infarct: shapes.Shape | None, ragged: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One upright level as a scanner without noise would see it, and its true labels."""
    materials = draw_level(z, person)
    hu, labels = _DENSITIES.astype(np.float32).take(materials), _LABELS.astype(np.uint8).take(materials)
    if infarct:
        reach = _soften(section(z, infarct, both_sides=False), 4)
        dead = np.clip((reach + ragged * reach * (1 - reach) - 0.5) * 4 + 0.5, 0, 1)
        for name, dead_hu in (("grey", case.grey_hu), ("white", case.white_hu)):
            tissue = materials == CODE[name]
            hu += tissue * dead * np.float32(dead_hu - MATERIALS[name][1])
            labels[tissue & (dead > 0.5)] = Label.INFARCT
    hu += CUPPING_HU * _soften(labels == Label.SKULL, 5)
    # Soft tissue is blurred further than bone, as the thickness of a slice blurs folds that cross it obliquely.
    soft = hu.clip(0, 60)
    return hu - soft + _soften(soft, 0.8), labels


def _soften(image: np.ndarray, sigma_mm: float) -> np.ndarray:
    return blur(image.astype(np.float32), sigma_mm, (PIXEL_MM, PIXEL_MM))


def _ripples(random: np.random.Generator, knots: int) -> np.ndarray:
    """A smooth random field of about unit size."""
    return cv2.resize(random.standard_normal((knots, knots), np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def _pose(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Where each pixel lies in the upright drawing: the head is rolled, narrower in front and a little uneven."""
    cos, sin = float(np.cos(np.radians(ROLL_DEGREES))), float(np.sin(np.radians(ROLL_DEGREES)))
    x, y = cos * X_MM + sin * Y_MM, cos * Y_MM - sin * X_MM - 3
    x *= 1 - y / 1100
    return x + 0.5 * _ripples(random, 9) + 0.2 * _ripples(random, 30), y + 0.7 * _ripples(random, 9)


def _displaced(x: np.ndarray, y: np.ndarray, z: float, push_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Pixel coordinates in the drawing, with the middle of the brain pushed to the patient's right."""
    if push_mm:
        x = x + push_mm * np.exp(-(((x - 12) / 26) ** 2) - (y / 42) ** 2 - ((z - 16) / 28) ** 2)
    return pixels_at(x, y)
