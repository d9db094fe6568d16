"""A head CT from voxels to what is clustered and what was found. The steps are described in docs/ct-method.md."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medclust_gui.ct.anatomy.normally_dense import discount_normal
from medclust_gui.ct.brain.content import NO_BRAIN, check_units, holds_brain, marks_of, may_miss_brain
from medclust_gui.ct.brain.coverage import ASSESSABLE_FROM, Coverage, coverage_of
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.brain.picture import WHITE, find_pictured_head
from medclust_gui.ct.brain.preprocessing import with_skull_restored
from medclust_gui.ct.corrections import Corrections, Stroke, apply_strokes
from medclust_gui.ct.finder.blood import hyperdense_blocks
from medclust_gui.ct.finder.evidence import Evidence, gather_evidence
from medclust_gui.ct.finder.lesions import find_blood, find_infarcts
from medclust_gui.ct.finder.network import Network, load_network
from medclust_gui.ct.geometry import Geometry
from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.lesion import Lesion
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.symmetry.asymmetry import Asymmetry, measure_asymmetry
from medclust_gui.ct.symmetry.midline import DrawnMidline, Midline, find_midline
from medclust_gui.ct.tissue.codes import Items, balanced_weights, code_tissue, code_whole_image, code_without_brain
from medclust_gui.ct.tissue.denoise import denoise
from medclust_gui.ct.tissue.shading import estimate_shading
from medclust_gui.ct.volume import BONE_KERNEL, BRAIN_WINDOW_HU, CONTRAST, STRONGLY_LOSSY, Volume
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress

UNKNOWN_SIDE = "unknown"
A_PICTURE = "A picture holds no HU, so infarcts and blood were not looked for."
TOO_LITTLE_BRAIN = "These slices show no brain, or too little of it. Open the whole series."


@dataclass(frozen=True, eq=False)
class HeadAnalysis:
    codes: np.ndarray  # uint16, of the scan's shape: a fixed `Label`, or FIRST_FREE_LABEL + item
    space: np.ndarray  # (items, 1): HU, or grey levels for a picture
    weights: np.ndarray  # voxels of each item, balanced for clustering: see `balanced_weights`
    sizes: np.ndarray  # mL of each item, or pixels for a picture
    geometry: Geometry
    brain_bits: np.ndarray  # the brain mask, packed along its rows
    tissue_level: float | None  # between white and grey matter; None where no brain is shown
    whole_image: bool
    calibrated: bool
    midline: Midline | None = None
    infarcts: tuple[Lesion, ...] = ()  # strongest first, weaker candidates included
    blood: tuple[Lesion, ...] = ()  # likewise
    not_assessable_because: str = ""
    marks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    finder: str = ""  # which finder and weights looked for lesions; empty if none did

    @property
    def assessable(self) -> bool:
        """Whether infarcts could be looked for."""
        return not self.not_assessable_because

    @cached_property
    def coverage(self) -> Coverage | None:
        """None where no size is known."""
        return coverage_of(self.geometry, self.brain_bits, self.codes.shape[-1]) if self.calibrated else None

    def brain_mask(self, slices: int | slice = slice(None)) -> np.ndarray:
        """The bool mask of one slice, of several or of all."""
        return np.unpackbits(self.brain_bits[slices], axis=-1, count=self.codes.shape[-1]).view(bool)


@dataclass(frozen=True, eq=False)
class _Brain:
    """A mask, with the scan in HU that it belongs to."""

    volume: Volume
    mask: np.ndarray
    grey_per_unit: float = 1.0

    @cached_property
    def bits(self) -> np.ndarray:
        return np.packbits(self.mask, axis=-1)

    @cached_property
    def key(self) -> tuple[Volume, bytes]:
        """Equal for equal masks, so that a reopened project shares cached stages with a new analysis."""
        return self.volume, self.bits.tobytes()


def analyse_head(
    volume: Volume,
    settings: CtSettings,
    corrections: Corrections,
    cache: StageCache,
    progress: Progress = SILENT,
) -> HeadAnalysis:
    """Everything that comes before clustering. A change of clustering settings returns the very same object."""
    network = load_network(settings.weights) if volume.calibrated and not settings.whole_image else None
    finding = settings.whole_image, settings.force_findings, network
    inputs = (volume, settings.denoising_key, finding, corrections)
    return cache.get("head analysis", inputs, lambda: _analyse(volume, settings, corrections, cache, progress))


def evidence_of(
    volume: Volume, analysis: HeadAnalysis, settings: CtSettings, cache: StageCache, progress: Progress = SILENT
) -> Evidence:
    """What the finder sees, from the stored mask and midline, so also for a reopened project."""
    if analysis.midline is None:
        raise UserError(f"The two sides cannot be compared. {analysis.not_assessable_because}")
    brain = cache.get(
        "stored brain", (volume, analysis), lambda: _Brain(_restored(volume, cache), analysis.brain_mask())
    )
    return _evidence(brain, analysis.midline, load_network(settings.weights), cache, progress)


def asymmetry_of(
    volume: Volume, analysis: HeadAnalysis, settings: CtSettings, cache: StageCache, progress: Progress = SILENT
) -> Asymmetry:
    """Each side against its mirror."""
    seen = evidence_of(volume, analysis, settings, cache, progress)
    return cache.get("asymmetry", seen, lambda: measure_asymmetry(seen.grid, seen.brain, seen.inside, seen.excess))


def _analyse(
    volume: Volume, settings: CtSettings, corrections: Corrections, cache: StageCache, progress: Progress
) -> HeadAnalysis:
    brain = _corrected_brain(volume, corrections.strokes, cache, progress.part(0, 0.2))
    if brain is None or (settings.whole_image and not volume.calibrated):
        return _analyse_bare_picture(volume, progress.part(0.2, 1))
    if not brain.mask.any():
        return _analyse_without_brain(brain, progress.part(0.2, 1))
    denoised = _denoised(brain, settings, cache, progress.part(0.2, 0.3))
    head = HeadGrid.of(brain.volume, brain.mask, denoised)
    if not head.brain.any():  # a dab of the brush
        return _analyse_without_brain(brain, progress.part(0.3, 1))
    marks, notes = marks_of(brain.volume, brain.mask, head)
    obstacle = _obstacle(volume, settings, marks)

    midline = None
    if volume.calibrated and not settings.whole_image:
        midline = _midline(brain, corrections.midlines, cache, progress.part(0.3, 0.45))
    evidence, finder = None, ""
    if midline is not None and not obstacle:
        network = load_network(settings.weights)
        evidence = _evidence(brain, midline, network, cache, progress.part(0.45, 0.8))
        finder, obstacle = network.name, midline.doubt

    with ThreadPoolExecutor(2) as beside:  # each of these keeps only one core busy
        outlining = cache.get(
            "infarcts", evidence, lambda: beside.submit(find_infarcts, evidence) if evidence else None
        )
        blood = cache.get("blood", evidence, lambda: find_blood(evidence) if evidence else ())
        discounting = beside.submit(discount_normal, brain.volume, brain.mask, midline, blood)
        if settings.whole_image:
            items = code_whole_image(denoised, BRAIN_WINDOW_HU, progress.part(0.8, 1))
        else:
            excess = head.hu - estimate_shading(head) - np.float32(head.tissue_hu)
            dense = hyperdense_blocks(head, excess, blood)
            items = code_tissue(brain.volume, brain.mask, denoised, head, excess, dense, progress.part(0.8, 1), midline)
    infarcts = outlining.result() if outlining else ()
    unnamed = _unnamed(brain, items)
    analysis = replace(
        unnamed,
        weights=unnamed.weights if settings.whole_image else balanced_weights(items, infarcts, head.tissue_hu),
        tissue_level=head.tissue_hu * brain.grey_per_unit,
        whole_image=settings.whole_image,
        midline=midline,
        infarcts=_as_sided(infarcts, volume),
        blood=_as_sided(discounting.result(), volume),
        not_assessable_because=obstacle,
        marks=marks,
        notes=notes,
        finder=finder,
    )
    # A lone slice was opened knowingly, and only gets the caution.
    if not obstacle and len(volume.voxels) > 1 and analysis.coverage and analysis.coverage.share < ASSESSABLE_FROM:
        return replace(analysis, not_assessable_because=analysis.coverage.text)
    return analysis


def _corrected_brain(
    volume: Volume, strokes: tuple[Stroke, ...], cache: StageCache, progress: Progress
) -> _Brain | None:
    brain = cache.get("brain", volume, lambda: _checked_brain(_restored(volume, cache), progress))
    if brain is None or not strokes:
        return brain
    mask = apply_strokes(brain.mask, strokes)
    if not mask.any():
        raise UserError("The whole brain mask has been erased. Undo the last stroke, or paint the brain back in.")
    return replace(brain, mask=mask)


def _restored(volume: Volume, cache: StageCache) -> Volume:
    return cache.get("restored", volume, lambda: with_skull_restored(volume) if volume.calibrated else volume)


def _checked_brain(volume: Volume, progress: Progress) -> _Brain | None:
    """None for a picture that shows no head."""
    if not volume.calibrated:
        pictured = find_pictured_head(volume, progress)
        return _Brain(pictured.stand_in, pictured.brain, pictured.grey_per_unit) if pictured else None
    check_units(volume)
    mask = find_brain(volume, progress)
    if holds_brain(volume, mask):
        return _Brain(volume, mask)
    if may_miss_brain(volume):
        return _Brain(volume, np.zeros_like(mask))
    raise UserError(NO_BRAIN)


def _denoised(brain: _Brain, settings: CtSettings, cache: StageCache, progress: Progress) -> np.ndarray:
    inputs = (brain.key, settings.denoising_key)
    return cache.get("denoised", inputs, lambda: denoise(brain.volume, brain.mask, settings, progress))


def _midline(brain: _Brain, drawn: tuple[DrawnMidline, ...], cache: StageCache, progress: Progress) -> Midline:
    return cache.get("midline", (brain.key, drawn), lambda: find_midline(brain.volume, brain.mask, drawn, progress))


def _evidence(brain: _Brain, midline: Midline, network: Network, cache: StageCache, progress: Progress) -> Evidence:
    inputs = (brain.key, midline, network)
    return cache.get("evidence", inputs, lambda: gather_evidence(brain.volume, brain.mask, midline, network, progress))


def _unnamed(brain: _Brain, items: Items) -> HeadAnalysis:
    """The items alone, with no tissue level to name them by and nothing looked for."""
    volume, counts = brain.volume, items.counts.sum(axis=0).astype(float)
    return HeadAnalysis(
        codes=items.codes,
        space=np.round(items.values * brain.grey_per_unit, 2)[:, None],
        weights=counts,
        sizes=volume.geometry.voxel_ml @ items.counts if volume.calibrated else counts,
        geometry=volume.geometry,
        brain_bits=brain.bits,
        tissue_level=None,
        whole_image=False,
        calibrated=volume.calibrated,
        marks=volume.marks,
    )


def _analyse_without_brain(brain: _Brain, progress: Progress) -> HeadAnalysis:
    return replace(_unnamed(brain, code_without_brain(brain.volume, progress)), not_assessable_because=TOO_LITTLE_BRAIN)


def _analyse_bare_picture(volume: Volume, progress: Progress) -> HeadAnalysis:
    everything = _Brain(volume, np.ones(volume.voxels.shape, bool))
    return replace(
        _unnamed(everything, code_whole_image(volume.voxels, (0, WHITE), progress)),
        whole_image=True,
        not_assessable_because=A_PICTURE,
        notes=("The whole picture was clustered as it is, and no tissue is named.",),
    )


def _as_sided(lesions: tuple[Lesion, ...], volume: Volume) -> tuple[Lesion, ...]:
    return lesions if volume.sided else tuple(replace(lesion, side=UNKNOWN_SIDE) for lesion in lesions)


def _obstacle(volume: Volume, settings: CtSettings, marks: tuple[str, ...]) -> str:
    """Why neither infarcts nor blood can be looked for, if so."""
    if not volume.calibrated:
        return A_PICTURE
    if settings.whole_image:
        return "Whole-image mode clusters densities only, so infarcts and blood were not looked for."
    if CONTRAST in marks and not settings.force_findings:
        return "Contrast can hide an infarct and mimic blood, so neither was looked for."
    if BONE_KERNEL in marks and not settings.force_findings:
        return "A bone kernel is too noisy for soft tissue, so infarcts and blood were not looked for."
    if STRONGLY_LOSSY in marks and not settings.force_findings:
        return "Strong compression makes false lesions, so infarcts and blood were not looked for."
    return ""
