"""Rigid registration to a head CT, by SimpleITK. A few coarse starts compete, and the best is refined."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import cv2
import numpy as np
import SimpleITK as sitk

from medclust_gui.ct.comparison.images import image_of, positions_in
from medclust_gui.ct.volume import AIR_HU, Volume
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import SILENT, Progress

CELL_MM = 2.0
SKULL_MM = 10  # the fit looks at the brain and this much around it, which leaves out the head rest, jaw and neck
VAULT_MM = 70.0  # the depth from the top of a head that places it, however much neck a scan holds
CT_RANGE_HU = (-100, 600)  # the skull leads, so a lesion that has grown cannot pull the fit
SOFT_RANGE_HU = (-20, 100)  # against MRI, which shows brain and fluid but no bone
START_TURNS = (0.0, -25.0, 25.0)  # degrees of nod, and of turn
FINALISTS = 2
RADIUS_MM = 70.0  # of a head: it weighs a turn against a shift
# Tuned on public heads: a head against a moved copy lies far above these, and two heads' correlation far below.
LEAST_CORRELATION = 0.8
LEAST_MR_OVERLAP = 0.8
LEAST_SHARED = 0.3  # of the brain
ACTIVITY = "Registering the other scan"
POOR_FIT = "The two heads do not fit well. Check the alignment, and that this is the same patient."


@dataclass(frozen=True)
class Level:
    blur_mm: float
    samples: int
    step_mm: float
    iterations: int


COARSE, MIDDLE, FINE = Level(6.0, 2000, 6.0, 30), Level(3.0, 6000, 2.0, 50), Level(1.0, 20_000, 0.5, 40)


@dataclass(frozen=True, eq=False)
class Fit:
    pose: np.ndarray  # (4, 4): from a position in the CT to one in the other scan
    agreement: float  # for CT the correlation of the two; for MRI the share of the brain that has signal
    doubt: str


def register(volume: Volume, brain: np.ndarray, other: Volume, is_ct: bool, progress: Progress = SILENT) -> Fit:
    progress(0, ACTIVITY)
    sitk.ProcessObject.SetGlobalWarningDisplay(False)  # ITK prints a complaint for each start without overlap
    fixed = _prepared(volume, CT_RANGE_HU if is_ct else SOFT_RANGE_HU, AIR_HU)
    moving = _prepared(other, CT_RANGE_HU if is_ct else _signal_range(other), AIR_HU if is_ct else 0)
    inside = image_of(brain.view(np.uint8), volume.geometry, 0, CELL_MM, CELL_MM)
    if min(*fixed.GetSize(), *moving.GetSize()) < 4 or not sitk.GetArrayViewFromImage(inside).any():
        raise UserError("Two scans can be registered only if each holds at least four slices through the brain.")
    region = _widened(inside)
    fits = _starts(inside, _soft_tissue(moving, is_ct))
    for done, (level, kept) in enumerate(((COARSE, FINALISTS), (MIDDLE, 1), (FINE, 1))):
        blurred = [sitk.SmoothingRecursiveGaussian(image, level.blur_mm) for image in (fixed, moving)]
        optimise = partial(_optimised, blurred[0], blurred[1], region, level, is_ct)
        tried = thread_map(optimise, fits, progress.part(done / 3, (done + 1) / 3), ACTIVITY)
        fits = [fit for _, fit in sorted(tried, key=lambda each: each[0])[:kept]]
    agreement, shared = _agreement(fixed, moving, region if is_ct else inside, fits[0], is_ct)
    poor = shared < LEAST_SHARED or agreement < (LEAST_CORRELATION if is_ct else LEAST_MR_OVERLAP)
    return Fit(_matrix(fits[0]), agreement, POOR_FIT if poor else "")


def _prepared(volume: Volume, shown: tuple[float, float], fill: int) -> sitk.Image:
    image = image_of(volume.voxels, volume.geometry, fill, CELL_MM, CELL_MM)
    return sitk.Clamp(image, sitk.sitkFloat32, *map(float, shown))


def _signal_range(volume: Volume) -> tuple[float, float]:
    """A bright infarct is cut off, so that it weighs no more than the brain around it."""
    sample = volume.voxels[:, ::4, ::4]
    return 0.0, max(float(np.percentile(sample[sample >= sample.mean()], 95)), 1.0)


def _widened(mask: sitk.Image) -> sitk.Image:
    reach = 2 * round(SKULL_MM / mask.GetSpacing()[0]) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))
    wide = sitk.GetImageFromArray(np.stack([cv2.dilate(plane, disc) for plane in sitk.GetArrayFromImage(mask)]))
    wide.CopyInformation(mask)
    return wide


def _soft_tissue(image: sitk.Image, is_ct: bool) -> np.ndarray:
    """Positions of what is roughly brain: thick soft tissue on CT, and signal on MRI."""
    values = sitk.GetArrayFromImage(image)
    soft = (values > 0) & (values < 80) if is_ct else values > 0.3 * values.max()
    solid = np.stack(
        [cv2.morphologyEx(plane, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)) for plane in soft.view(np.uint8)]
    )
    if not solid.any():
        raise UserError("The other scan shows no head.")
    return positions_in(image, solid)


def _starts(brain: sitk.Image, tissue: np.ndarray) -> list[sitk.Euler3DTransform]:
    """The vaults together at several angles; the centres together, for part of a head; and the scanners' own places."""
    own = positions_in(brain, sitk.GetArrayFromImage(brain))
    centre = own.mean(axis=0)
    vaults = [points[points[:, 2] > points[:, 2].max() - VAULT_MM].mean(axis=0) for points in (own, tissue)]
    moves = [(vaults[1] - vaults[0], nod, turn) for nod, turn in product(START_TURNS, repeat=2)]
    moves += [(tissue.mean(axis=0) - centre, 0.0, 0.0), (np.zeros(3), 0.0, 0.0)]
    return [
        sitk.Euler3DTransform(centre.tolist(), np.radians(nod), 0.0, np.radians(turn), shift.tolist())
        for shift, nod, turn in moves
    ]


def _optimised(
    fixed: sitk.Image, moving: sitk.Image, region: sitk.Image, level: Level, is_ct: bool, start: sitk.Euler3DTransform
) -> tuple[float, sitk.Euler3DTransform]:
    """The cost, and the fit. One thread each, so that the result is the same on every machine."""
    method, fit = sitk.ImageRegistrationMethod(), sitk.Euler3DTransform(start)
    method.SetNumberOfThreads(1)
    method.SetNumberOfWorkUnits(1)
    if is_ct:
        method.SetMetricAsCorrelation()
    else:
        method.SetMetricAsMattesMutualInformation(24)
    method.SetMetricFixedMask(region)
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentage(
        min(level.samples / np.count_nonzero(sitk.GetArrayViewFromImage(region)), 1), seed=1
    )
    method.SetMetricUseFixedImageGradientFilter(False)
    method.SetMetricUseMovingImageGradientFilter(False)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetOptimizerAsRegularStepGradientDescent(level.step_mm, level.step_mm / 30, level.iterations, 0.6, 1e-12)
    method.SetOptimizerScales([RADIUS_MM**2] * 3 + [1.0] * 3)
    method.SetInitialTransform(fit, inPlace=True)
    try:
        method.Execute(fixed, moving)
    except RuntimeError:  # from this start the two do not overlap
        return np.inf, start
    shared = method.GetMetricNumberOfValidPoints() / level.samples
    return (method.GetMetricValue() if shared > LEAST_SHARED / 2 else np.inf), fit


def _agreement(
    fixed: sitk.Image, moving: sitk.Image, region: sitk.Image, fit: sitk.Transform, is_ct: bool
) -> tuple[float, float]:
    """How well the two agree within the region, and the share of it that both show."""
    own, other = (sitk.SmoothingRecursiveGaussian(image, CELL_MM) for image in (fixed, moving))
    laid = sitk.GetArrayFromImage(sitk.Resample(other, own, fit, sitk.sitkLinear, np.nan))
    wanted = sitk.GetArrayFromImage(region) > 0
    both = wanted & np.isfinite(laid)
    if np.count_nonzero(both) < 2 or not np.ptp(laid[both]):
        return 0.0, 0.0
    if is_ct:
        agreement = np.corrcoef(sitk.GetArrayFromImage(own)[both], laid[both])[0, 1]
    else:
        agreement = np.mean(laid[both] > 0.15 * laid[both].max())
    return float(agreement), np.count_nonzero(both) / np.count_nonzero(wanted)


def _matrix(fit: sitk.Euler3DTransform) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(fit.GetMatrix(), (3, 3)), fit.TransformPoint((0.0, 0.0, 0.0))
    return pose
