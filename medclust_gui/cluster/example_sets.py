"""Small 2-D sets with known clusters, made after the plots in the source papers. None is the papers' own data."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.agreement import best_match
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings

OUTLIER = -1
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class ExampleSet:
    name: str
    description: str
    points: np.ndarray
    classes: np.ndarray  # each point's true cluster, or OUTLIER
    centres: np.ndarray  # the true ones

    def fit_from_truth(self, settings: ClusterSettings) -> Clustering:
        """Starts at the true centres, so that whatever bias remains is the algorithm's and not the start's."""
        return fit_cmeans(self.points, settings, start=self.centres, tol=1e-9)

    def prototype_bias(self, fitted: Clustering) -> float:
        """The mean distance from each true centre to the found one that is paired with it."""
        distances = np.linalg.norm(self.centres[:, None] - fitted.centres, axis=2)
        match = best_match(-distances)
        return float(distances[match >= 0, match[match >= 0]].mean())


def outlier_sets() -> dict[str, ExampleSet]:
    """After Mitra and Barman (2008): even discs of points, and a few outliers."""
    between = [(2.5, 8), (3.2, 9), (2.8, 10)]
    behind = [(-7, 1), (-8, 0), (-9, -1)]
    below = [(2.5, -7), (3.2, -8), (2.8, -9)]
    both = [(2.5, 9), (3.2, 10), (2.8, 11), (-8, 1), (-9, -1)]
    sets = [
        _discs("X-32", "Two clusters, with three outliers between and above them.", (15, 14), 2, between),
        _discs("X-32b", "Two clusters, with three outliers behind one of them.", (15, 14), 2, behind),
        _discs("X-45", "Three clusters, with three outliers between and below two of them.", (14, 14, 14), 2, below),
        _discs("X-70", "Two overlapping clusters, with five outliers.", (33, 32), 3.2, both),
    ]
    return {example.name: example for example in sets}


def simulated_sets() -> dict[str, ExampleSet]:
    """After Štrobl, Piorecký and Krajča (2017): round Gaussian clusters whose number is to be found."""
    rng = np.random.default_rng(0)
    corners = [(0, 0), (12, 0), (0, 12), (12, 12), (6, 6)]
    sets = [
        _gaussians("Set 1", "Two equal clusters.", [(0, 0), (8, 0)], [250] * 2, [1] * 2, rng),
        _gaussians("Set 2", "Three equal clusters.", [(0, 0), (8, 0), (4, 7)], [300] * 3, [1] * 3, rng),
        _gaussians("Set 3", "Three unequal clusters.", [(0, 0), (10, 0), (5, 9)], [800, 400, 300], [1.5, 1, 0.7], rng),
        _gaussians("Set 4", "Five equal clusters.", corners, [500] * 5, [1] * 5, rng),
    ]
    return {example.name: example for example in sets}


def _discs(name: str, description: str, sizes: tuple[int, ...], radius: float, outliers: list) -> ExampleSet:
    centres = np.array([(0, 0), (6, 0), (3, 5)][: len(sizes)], np.float64)
    discs = []
    for size, centre in zip(sizes, centres, strict=True):
        place = np.arange(size)
        spiral = radius * np.sqrt((place + 0.5) / size) * np.exp(1j * place * _GOLDEN_ANGLE)
        spiral -= spiral.mean()
        discs.append(np.column_stack([spiral.real, spiral.imag]) + centre)
    classes = np.repeat([*range(len(sizes)), OUTLIER], [*sizes, len(outliers)])
    return ExampleSet(name, description, np.vstack([*discs, outliers]), classes, centres)


def _gaussians(
    name: str, description: str, centres: list, sizes: list[int], deviations: list[float], rng: np.random.Generator
) -> ExampleSet:
    classes = np.repeat(np.arange(len(sizes)), sizes)
    means = np.array(centres, np.float64)
    points = rng.normal(means[classes], np.array(deviations)[classes, None])
    return ExampleSet(name, description, points, classes, means)
