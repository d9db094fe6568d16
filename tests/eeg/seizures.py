"""Seizures of many kinds, made to be added to a resting recording of the 19 usual channels."""

from dataclasses import dataclass

import numpy as np

from tests.eeg.builders import TEN_TWENTY

FIELDS = {
    "generalised": dict(zip(TEN_TWENTY, (0.8, 0.8, 1, 1, *[0.7] * 4, 0.9, 0.9, *[0.6] * 6, 1, 0.9, 0.7), strict=True)),
    "left temporal": {"T3": 1, "F7": 0.8, "T5": 0.7, "C3": 0.3},
    "right central": {"C4": 1, "P4": 0.6, "Cz": 0.5, "F4": 0.4, "T4": 0.3},
    "frontal": {"Fp1": 1, "Fp2": 0.9, "F3": 0.6, "F4": 0.6, "Fz": 0.6, "F7": 0.4, "F8": 0.4},
    "occipital": {"O1": 1, "O2": 0.9, "P3": 0.4, "P4": 0.4, "T5": 0.4, "T6": 0.4, "Pz": 0.3},
    "right occipital": {"O2": 1, "T6": 0.7, "P4": 0.5, "O1": 0.3},
}
# The range of the first frequency, that of the last over the first, and that of the size over the background's SD.
PATTERNS = {
    "steady slow": ((2, 7.5), (1, 1), (2.5, 6)),
    "steady alpha": ((8, 14), (1, 1), (2.5, 6)),
    "steady fast": ((14, 20), (1, 1), (1.5, 4)),
    "slowing": ((5, 14), (0.35, 0.7), (2.5, 6)),
    "quickening": ((3, 7), (1.4, 2), (2.5, 6)),
    "low-voltage fast": ((16, 24), (0.5, 0.9), (0.8, 1.5)),
    "spike-wave": ((2.5, 4), (0.8, 1), (3, 8)),
    "under muscle": ((4, 8), (0.5, 0.9), (2.5, 6)),
}


@dataclass(frozen=True)
class Seizure:
    pattern: str
    place: str
    onset: float
    seconds: float
    hertz: float
    last_hertz: float
    size: float

    @classmethod
    def drawn(cls, pattern, place, recorded_s, rng):
        hertz, change, size = (rng.uniform(*limits) for limits in PATTERNS[pattern])
        seconds = 12 * 5 ** rng.uniform()
        return cls(pattern, place, rng.uniform(5, recorded_s - seconds - 5), seconds, hertz, hertz * change, size)

    @property
    def end(self):
        return self.onset + self.seconds

    @property
    def field(self):
        return np.array([FIELDS[self.place].get(label, 0) for label in TEN_TWENTY])

    def added_to(self, samples, rate, rng):
        """It wavers by 2% in pace and 15% in size from second to second, and reaches each channel a little later."""
        time = np.arange(round(self.seconds * rate)) / rate

        def wavering(spread):
            knots = np.arange(self.seconds + 1)
            return np.exp(np.interp(time, knots, rng.normal(0, spread, len(knots))))

        hertz = np.geomspace(self.hertz, self.last_hertz, len(time)) * wavering(0.02)
        cycles = np.cumsum(hertz) / rate + rng.uniform(0, 0.1, (len(TEN_TWENTY), 1))
        wave = np.sin(2 * np.pi * cycles)
        if self.pattern == "spike-wave":
            wave = 0.6 * wave - 1.2 * np.exp(-0.5 * ((cycles % 1 - 0.5) / hertz / 0.015) ** 2)
        usual = np.median(samples.std(axis=1))
        wave *= self.size * usual * self.field[:, None] * wavering(0.15) * np.minimum(1, 0.4 + time / 5)
        samples = samples.copy()
        part = samples[:, round(self.onset * rate) :][:, : len(time)]
        if self.pattern == "low-voltage fast":
            part *= 1 - 0.5 * self.field[:, None]
        if self.pattern == "under muscle":
            wave += 2 * usual * np.diff(rng.standard_normal((len(samples), len(time) + 1))) * self.field[:, None]
        part += wave
        return samples
