"""The reader's decisions on a scan. All are in acquired voxels, so no later run can move them."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from medclust_gui.ct.anatomy.proposal import Proposal
from medclust_gui.ct.comparison.prior import Prior
from medclust_gui.ct.corrections import Corrections, Stroke
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.labels import Label
from medclust_gui.ct.lesion import OLD, OUTLINE, RECENT, UNDETERMINED, Lesion
from medclust_gui.ct.symmetry.midline import Point
from medclust_gui.ct.volume import Volume

TERRITORIES = ("ACA", "MCA", "PCA", "Watershed", "Deep perforators", "Cerebellum", "Brainstem")
COMPARTMENTS = ("parenchymal", "ventricular", "subarachnoid", "subdural", "epidural", "extra-axial")
AGES = (RECENT, OLD, UNDETERMINED)
INFARCT, BLOOD = "infarct", "blood"
OTHER_DIAGNOSES = ("oedema", "calcification", "artefact")
# Barber et al. 2000: ten regions of the MCA territory. The score is ten, less one for each that is affected.
ASPECTS_REGIONS = {
    "C": "Caudate",
    "L": "Lentiform nucleus",
    "IC": "Internal capsule",
    "I": "Insular ribbon",
    "M1": "Anterior MCA cortex, at the level of the basal ganglia",
    "M2": "MCA cortex lateral to the insula",
    "M3": "Posterior MCA cortex, at the level of the basal ganglia",
    "M4": "Anterior MCA territory, above the basal ganglia",
    "M5": "Lateral MCA territory, above the basal ganglia",
    "M6": "Posterior MCA territory, above the basal ganglia",
}


class Verdict(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    REPLACED = "replaced"  # split, joined or changed into another; kept, unlisted, so that no new run proposes it again


@dataclass(frozen=True, eq=False)
class Finding:
    """It carries its own lesion, so once the reader has touched it, it outlives the run that proposed it."""

    key: str
    lesion: Lesion
    blood: bool = False
    by_reader: bool = False
    verdict: Verdict = Verdict.OPEN
    cut: int = OUTLINE  # through the lesion's grades; lower is larger
    strokes: tuple[Stroke, ...] = ()
    # The reader's own word on each of these. Empty leaves it a suggestion.
    territory: str = ""
    age: str = ""
    compartment: str = ""
    place: str = ""  # the structures that it involves
    diagnosis: str = ""  # one of OTHER_DIAGNOSES, if it is neither infarct nor blood

    @property
    def type(self) -> str:
        return self.diagnosis or (BLOOD if self.blood else INFARCT)

    @property
    def label(self) -> Label:
        return Label.HYPERDENSE if self.blood else Label.INFARCT

    @property
    def weak(self) -> bool:
        """Below the threshold: it needs no decision, and counts only if accepted."""
        return self.lesion.strength < 1 and not self.by_reader

    @property
    def counts(self) -> bool:
        """Whether it is in the label map, as infarct or as blood."""
        return self.reported and not self.diagnosis

    @property
    def reported(self) -> bool:
        return self.verdict == Verdict.ACCEPTED or self.undecided

    @property
    def undecided(self) -> bool:
        return self.verdict == Verdict.OPEN and not self.weak


@dataclass(frozen=True, eq=False)
class Paint:
    """A stroke that gives voxels a tissue's name or, if not `inside`, hands them back to the algorithm."""

    stroke: Stroke
    name: str


class Gauge(StrEnum):
    RULER = "ruler"
    SHIFT = "shift"  # a ruler that the report gives as the midline shift
    ROI = "roi"  # a circle about `start`, through `end`


@dataclass(frozen=True)
class Measurement:
    gauge: Gauge
    index: int
    start: Point
    end: Point

    def length_mm(self, geometry: Geometry) -> float:
        return float(
            np.linalg.norm(geometry.position(self.index, *self.end) - geometry.position(self.index, *self.start))
        )

    def in_words(self, volume: Volume) -> str:
        geometry = volume.geometry
        length = self.length_mm(geometry)
        if self.gauge != Gauge.ROI:
            pixels = float(np.hypot(*np.subtract(self.end, self.start)))
            size = f"{length:.1f} mm" if volume.calibrated else f"{pixels:.0f} pixels"
            return f"Midline shift {size}" if self.gauge == Gauge.SHIFT else size
        plane = volume.voxels[self.index]
        down, across = (
            (np.arange(n) - at) * mm for n, at, mm in zip(plane.shape, self.start, geometry.pixel_mm, strict=True)
        )
        values = plane[np.add.outer(down**2, across**2) <= max(length, *geometry.pixel_mm) ** 2]
        if not values.size:
            return "Outside the image"
        spread = f"{values.mean():.1f} ± {values.std():.1f}"
        if not volume.calibrated:
            return f"Grey level {spread}"
        return f"{spread} HU, {values.size * np.prod(geometry.pixel_mm):.0f} mm²"


@dataclass(frozen=True)
class Aspects:
    side: str
    affected: tuple[str, ...] = ()

    @property
    def score(self) -> int:
        return len(ASPECTS_REGIONS) - len(self.affected)


@dataclass(frozen=True, eq=False)
class CtEdits:
    findings: tuple[Finding, ...] = ()  # only those that the reader touched or added
    paints: tuple[Paint, ...] = ()  # applied in order
    corrections: Corrections = field(default_factory=Corrections)
    measurements: tuple[Measurement, ...] = ()
    aspects: tuple[Aspects, ...] = ()  # one for each side that was scored
    anatomy: Proposal | None = None  # as it stood at the last signing; a draft works out its own
    impression: str = ""
    onset: str = ""  # when the patient was last known well, in the reader's words
    key_slices: tuple[int, ...] = ()  # picked for the report
    prior: Prior | None = None
