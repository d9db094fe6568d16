"""What a denoiser does to a sample of any kind of data: before, after, residual and regularity."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.figures.charts.chart import Axis, Chart, HeatMap, Line
from medclust_gui.figures.palette import ACCENT, MUTED
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.wavelets.regularity import SHORTEST, Regularity, measure_regularity
from medclust_gui.workflows.kind import DenoisingSample
from medclust_gui.workflows.study import Study

EXPONENT = "Hölder exponent"
EXPONENT_LIMITS = (-1.5, 2.0)  # from an image's white noise to smooth, the same at every strength
RESIDUAL_SHARE = 0.25  # of the data's range, to either side of zero
STRIP = 2.0  # an image this many times as wide as high is laid out like a signal


@dataclass(frozen=True, eq=False)
class Effect:
    """A sample with what was measured on it. NaN in the sample marks what is not denoised, such as bone."""

    sample: DenoisingSample
    before: Regularity
    after: Regularity

    @classmethod
    def of(cls, sample: DenoisingSample) -> "Effect":
        inside = np.isfinite(sample.before) & np.isfinite(sample.after)
        shape = sample.before.shape
        axis = int(np.argmax(shape)) if min(shape) < SHORTEST else None
        return cls(sample, *(measure_regularity(values, inside, axis) for values in (sample.before, sample.after)))

    @property
    def residual(self) -> np.ndarray:
        return np.subtract(self.sample.before, self.sample.after, dtype=float)

    @property
    def removed(self) -> float:
        """The residual's root mean square."""
        known = self.residual[np.isfinite(self.residual)]
        return float(np.sqrt(np.mean(known**2))) if known.size else 0.0

    @property
    def text(self) -> str:
        if not self.removed:
            return "Nothing is removed at these settings."
        text = f"Removed {self.removed:.3g} {self.sample.unit}".rstrip() + " (root mean square)."
        if np.isnan(self.before.median + self.after.median):
            return f"{text} Hölder exponents are n/a: they need {SHORTEST} samples in a row that are not flat."
        return f"{text} The median Hölder exponent goes from {self.before.median:.2f} to {self.after.median:.2f}."

    @property
    def wide(self) -> bool:
        shape = self.sample.before.shape
        return len(shape) == 1 or shape[1] > STRIP * shape[0]

    def charts(self) -> list[list[Chart]]:
        """In rows: before, after and residual, above or beside the two maps of exponents and, last, the spectrum."""
        charts = [*(self._traces() if self.sample.before.ndim == 1 else self._images()), self._spectrum()]
        return [charts[row::3] for row in range(3)] if self.wide else [charts[:3], charts[3:]]

    def _traces(self) -> list[Chart]:
        sample = self.sample
        time = np.arange(len(sample.before)) * sample.step
        x = Axis("Seconds", limits=(0, len(time) * sample.step))
        low, high = _range(sample.before)
        middle, half, reach = (low + high) / 2, 0.55 * (high - low), RESIDUAL_SHARE * (high - low)
        y, exponent = Axis(sample.unit, limits=(middle - half, middle + half)), Axis(limits=EXPONENT_LIMITS)
        return [
            Chart([Line(time, sample.before, colour=MUTED, width=1)], "Before", x, y),
            Chart([Line(time, sample.after, colour=ACCENT, width=1)], "After", x, y),
            Chart(
                [Line(time, self.residual, colour=MUTED, width=1)], "Residual", x, replace(y, limits=(-reach, reach))
            ),
            Chart([Line(time, self.before.exponents, colour=MUTED)], f"{EXPONENT} before", x, exponent),
            Chart([Line(time, self.after.exponents, colour=ACCENT)], f"{EXPONENT} after", x, exponent),
        ]

    def _images(self) -> list[Chart]:
        sample = self.sample
        low, high = sample.shown_range or _range(sample.before)
        reach = RESIDUAL_SHARE * (high - low)
        maps = {
            "Before": HeatMap(sample.before, sample.unit, colours="grey", limits=(low, high)),
            "After": HeatMap(sample.after, sample.unit, colours="grey", limits=(low, high)),
            "Residual": HeatMap(self.residual, sample.unit, colours="grey", limits=(-reach, reach)),
            f"{EXPONENT} before": HeatMap(self.before.exponents, "rough to smooth", limits=EXPONENT_LIMITS),
            f"{EXPONENT} after": HeatMap(self.after.exponents, "rough to smooth", limits=EXPONENT_LIMITS),
        }
        rows, columns = sample.before.shape
        bare, square = Axis(ticks=False), any(sample.sides) or 1 / STRIP <= columns / rows <= STRIP
        return [
            Chart([image], title, bare, bare, equal_aspect=square, sides=sample.sides) for title, image in maps.items()
        ]

    def _spectrum(self) -> Chart:
        curves = [
            Line(found.spectrum_exponents, found.dimensions, label, colour)
            for found, label, colour in ((self.before, "Before", MUTED), (self.after, "After", ACCENT))
        ]
        most = np.concatenate([[1], self.before.dimensions, self.after.dimensions]).max()
        return Chart(curves, "Multifractal spectrum", Axis(EXPONENT), Axis("Dimension", limits=(0, 1.08 * most)))


def _range(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if known.size else (0, 1)


def effect_on(study: Study, position: Any, settings: Any) -> Effect:
    sample = study.kind.denoising_sample(study, position, settings)
    if sample is None:
        raise UserError("This case has nothing to denoise.")
    return Effect.of(sample)


def write_files(study: Study, folder: Path, progress: Progress) -> dict[str, Any]:
    """Write denoising.png and denoising.svg, and return what the summary says of them."""
    from medclust_gui.figures.charts.chart_file import FORMATS, save_grid

    progress(0, "Drawing the denoising")
    settings = study.state.settings
    effect = effect_on(study, None, settings)
    for file_format in FORMATS:
        save_grid(effect.charts(), folder / f"denoising.{file_format}", (500, 200) if effect.wide else (340, 320))
    return {
        "denoiser": settings.denoiser,
        "sample": effect.sample.caption,
        "removed_rms": effect.removed,
        "unit": effect.sample.unit,
        "median_holder_before": effect.before.median,
        "median_holder_after": effect.after.median,
    }
