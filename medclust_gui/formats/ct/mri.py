"""An MRI is only ever shown. This picks what to show of one, and fits it into a volume."""

from collections.abc import Sequence

import numpy as np

MRI, ADC = "MRI", "ADC map"
SAME_WEIGHTING = 1.25  # in brightness; halving b from 1000 makes the brain about 1.5 times brighter
LEVELS = (255, np.iinfo(np.int16).max)  # values that peak outside this range are scaled
SCALED_PEAK = 4095


def diffusion_title(b_value: float) -> str:
    return f"Diffusion MRI, b = {b_value:.0f}" if b_value else "Diffusion MRI"


def most_weighted(images: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of the darkest images of one place. Many files do not state b, but the highest always darkens most."""
    brightness = np.array([image.mean() for image in images])
    darkest = brightness <= brightness.min() + abs(brightness.min()) * (SAME_WEIGHTING - 1)
    chosen = [image for image, dark in zip(images, darkest, strict=True) if dark]
    return np.asarray(np.mean(chosen, axis=0, dtype=np.float32))


def as_shown(values: np.ndarray) -> np.ndarray:
    """int16 from 0 up. An MRI's values have no unit, so they may be scaled."""
    values = np.nan_to_num(values, posinf=0, neginf=0).clip(min=0)
    peak = float(values.max())
    scale = 1 if LEVELS[0] <= peak <= LEVELS[1] or not peak else SCALED_PEAK / peak
    return np.ascontiguousarray(np.rint(values * scale), np.int16)
