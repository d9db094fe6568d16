"""The lessons of the Examples menu: data with a known answer, a few settings to move, and what comes of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from medclust_gui.cluster.advice import advise
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.comparison import scores
from medclust_gui.cluster.example_sets import OUTLIER, ExampleSet, outlier_sets, simulated_sets
from medclust_gui.cluster.settings import ALGORITHMS, ClusterSettings
from medclust_gui.cluster.sweep import MOST_CLUSTERS, sweep
from medclust_gui.figures.charts.chart import Axis, Chart, Line, Scatter, scatters_by_group
from medclust_gui.figures.palette import ACCENT, INK, MUTED, WARNING
from medclust_gui.figures.pdf.document import Table
from medclust_gui.figures.validity import index_charts
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import Settings, setting
from medclust_gui.jobs.wording import capitalised, number_text
from medclust_gui.wavelets.denoise import denoise_signal
from medclust_gui.wavelets.fbm import noisy_fbm
from medclust_gui.wavelets.regularity import holder_exponents
from medclust_gui.wavelets.settings import NONE, WAVELET_DENOISERS, DenoiseSettings

SHOWN_SAMPLES = 512


@dataclass(frozen=True)
class Outcome:
    charts: Sequence[Chart]
    table: Table
    verdict: str


@dataclass(frozen=True)
class Lesson:
    topic: str
    name: str
    text: str
    settings: Settings  # to start from
    sliders: dict[str, float]  # setting -> its step
    work: Callable[[Any, Progress], Outcome]
    per_row: int
    clicked: str = ""  # the setting that takes the id of a point clicked in any chart but the first


@dataclass(frozen=True)
class CountSettings(Settings):
    clusters: int = setting(2, "Clusters", "How many groups to look for.", within=(2, MOST_CLUSTERS))


@dataclass(frozen=True)
class FbmSettings(DenoiseSettings):
    hurst: float = setting(0.6, "Smoothness", "The clean signal's Hölder exponent (H).", within=(0.1, 0.9))
    noise: float = setting(0.2, "Noise", "Its standard deviation, where the signal's is 1.", within=(0, 1))


_OUTLIERS = (
    "Each algorithm starts at the true centres. Bias is how far its centres end from them, on average. The rough "
    "methods set aside doubtful points (ringed), but still give them a fixed share of each centre, however few they "
    "are. Raise the weight of sure items to 0.99 and watch the bias."
)
_COUNT = (
    "Real data has no known number of clusters, so try the indices where it is known. A ring marks what each one "
    "favours. Click a point on a curve, or move the slider, to see that clustering by hard c-means."
)
_FBM = (
    "Fractional Brownian motion is rough at every scale, like EEG, and its clean form (orange) is known. Noise lowers "
    "the Hölder exponent, and a denoiser raises it again. It also removes the signal's own roughness: turn the noise "
    "down, and denoising does more harm than good. "
    f"The plots show the first {SHOWN_SAMPLES} samples; the figures are for all of them."
)


def all_lessons() -> list[Lesson]:
    lessons = []
    for name, example in outlier_sets().items():
        text, work = f"{example.description} {_OUTLIERS}", partial(_bias, example)
        lessons.append(
            Lesson("How far do outliers pull?", name, text, ClusterSettings(), {"w_low": 0.01, "delta": 0.01}, work, 4)
        )
    for name, example in simulated_sets().items():
        text, work = f"{example.description} {_COUNT}", partial(_count, example, StageCache())
        start = CountSettings(len(example.centres))
        lessons.append(Lesson("How many clusters?", name, text, start, {"clusters": 1}, work, 3, clicked="clusters"))
    sliders = {"strength": 0.05, "noise": 0.01, "hurst": 0.05}
    return [
        *lessons,
        Lesson("What does each denoiser keep?", "Noisy fBm", _FBM, FbmSettings(), sliders, _denoised_fbm, 3),
    ]


def _clusters_chart(example: ExampleSet, fitted: Clustering, title: str) -> Chart:
    layers = scatters_by_group(example.points, fitted.labels, [""] * fitted.n_clusters)
    layers.append(Scatter(example.centres[:, 0], example.centres[:, 1], "True", INK, symbol="plus", size=14))
    layers.append(Scatter(fitted.centres[:, 0], fitted.centres[:, 1], "Found", INK, symbol="cross", size=10))
    if len(doubtful := example.points[fitted.boundary]):
        layers.append(Scatter(doubtful[:, 0], doubtful[:, 1], "Doubtful", INK, symbol="ring", size=13))
    return Chart(layers, title, equal_aspect=True)


def _bias(example: ExampleSet, settings: ClusterSettings, progress: Progress) -> Outcome:
    fits = {name.upper(): example.fit_from_truth(replace(settings, algorithm=name)) for name in ALGORITHMS}
    biases = {name: example.prototype_bias(fitted) for name, fitted in fits.items()}
    outliers = example.classes == OUTLIER
    measured = scores(example.points, list(fits.values()), progress=progress)
    rows = [
        (
            name,
            f"{biases[key]:.3f}",
            f"{fits[key].boundary[outliers].sum()} of {outliers.sum()}",
            *(number_text(value, ".3f") for value in (found.davies_bouldin, found.xie_beni, found.silhouette.score)),
        )
        for name, key, found in zip(ALGORITHMS.values(), fits, measured, strict=True)
    ]
    return Outcome(
        [_clusters_chart(example, fits[name], f"{name}: bias {biases[name]:.2f}") for name in fits],
        Table(("Algorithm", "Bias", "Outliers ringed", "Davies-Bouldin", "Xie-Beni", "Silhouette"), rows),
        f"Least bias at these settings: {_least(biases)}. Try the other sets before you pick a winner.",
    )


def _count(example: ExampleSet, cache: StageCache, settings: CountSettings, progress: Progress) -> Outcome:
    swept = cache.get("sweep", None, lambda: sweep(example.points, ClusterSettings("hcm"), progress=progress))
    advice, true = advise(swept), len(example.centres)
    fitted = swept.points[settings.clusters - 2].clustering
    rows = [(capitalised(name), str(count), str(true)) for name, count in advice.choices.items()]
    return Outcome(
        [
            _clusters_chart(example, fitted, f"{settings.clusters} clusters"),
            *index_charts(swept, settings.clusters).values(),
        ],
        Table(("Index", "Favours", "True number"), rows),
        f"{advice.headline} The set was made with {true}.",
    )


def _denoised_fbm(settings: FbmSettings, progress: Progress) -> Outcome:
    clean, noisy = noisy_fbm(settings.hurst, settings.noise)
    signals = {
        name: denoise_signal(noisy, replace(settings, denoiser=denoiser), progress=progress)
        for denoiser, name in {NONE: "Untreated", **WAVELET_DENOISERS}.items()
    }
    errors = {name: float(np.sqrt(np.mean((signal - clean) ** 2))) for name, signal in signals.items()}
    shown = np.arange(SHOWN_SAMPLES)
    y = Axis(limits=(noisy[shown].min(), noisy[shown].max()))
    truth = Line(shown, clean[shown], colour=WARNING, width=1)
    charts = [
        Chart([truth, Line(shown, signal[shown], colour=ACCENT if place else MUTED, width=1.2)], name, y=y)
        for place, (name, signal) in enumerate(signals.items())
    ]
    medians = {name: np.nanmedian(holder_exponents(signal)) for name, signal in {**signals, "": clean}.items()}
    rows = [(name, f"{errors[name]:.3f}", f"{medians[name]:.2f}") for name in signals]
    return Outcome(
        charts,
        Table(("Denoiser", "Error (RMS)", "Median Hölder exponent"), rows),
        f"Least error at these settings: {_least(errors)}. The clean signal's median exponent is {medians['']:.2f}.",
    )


def _least(values: dict[str, float]) -> str:
    """Every name that ties for the least value, to the digits shown."""
    least = round(min(values.values()), 3)
    return ", ".join(name for name, value in values.items() if round(value, 3) == least)
