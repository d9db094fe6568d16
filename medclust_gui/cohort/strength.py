"""Whether subgroups stand apart, or only slice one cloud of patients. Any table can be cut into clusters."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cluster.silhouette import silhouette_scores

NO_STRUCTURE, WEAK_STRUCTURE = 0.25, 0.5  # Kaufman and Rousseeuw's bounds on the mean silhouette
MIN_GAIN = 0.05  # over one cloud, whose own silhouette varies by about 0.02
CLEAR_GAIN = 0.1  # many columns press every silhouette below the first bound, however real the groups
SAMPLE = 1_000  # patients


@dataclass(frozen=True)
class Strength:
    silhouette: float  # NaN for a single cluster
    by_chance: float  # that of as many clusters in one normal cloud of the same shape

    @property
    def weak(self) -> bool:
        return self.silhouette < self.by_chance + (CLEAR_GAIN if self.silhouette <= NO_STRUCTURE else MIN_GAIN)

    @property
    def sentence(self) -> str:
        if np.isnan(self.silhouette):
            return ""
        figures = f"silhouette {self.silhouette:.2f}; one cloud without groups gives {self.by_chance:.2f}"
        if self.silhouette < self.by_chance + MIN_GAIN:
            return f"The subgroups are weak ({figures}): they slice the cohort, and are no evidence of subtypes."
        if self.weak:
            return f"The subgroups are weak ({figures}): there is some structure, but they overlap widely."
        if self.silhouette <= WEAK_STRUCTURE:
            return f"The subgroups stand out from chance ({figures}), though they overlap."
        return f"The subgroups are well apart ({figures})."


def strength_of(space: np.ndarray, labels: np.ndarray, seed: int = 0) -> Strength:
    """`space` is patients × features. A large cohort is judged on a sample."""
    rng = np.random.default_rng(seed)
    drawn = np.sort(rng.permutation(len(space))[:SAMPLE])
    space, labels = space[drawn], labels[drawn]
    n_clusters = len(np.unique(labels))
    if not 1 < n_clusters < len(space):
        return Strength(np.nan, np.nan)
    if space.shape[1] > len(space):  # the same distances in fewer columns
        centred = (space - space.mean(axis=0)).astype(float)
        products = centred @ centred.T
        space = np.linalg.cholesky(products + 1e-10 * products.trace() * np.eye(len(space))).astype(np.float32)
    # Random mixtures of the patients are normal, and have their covariance.
    mixing = rng.standard_normal((len(space), len(space)), np.float32) / np.sqrt(len(space), dtype=np.float32)
    cloud = mixing @ (space - space.mean(axis=0)).astype(np.float32)
    sliced = fit_cmeans(cloud, ClusterSettings(algorithm="hcm", clusters=n_clusters, restarts=2)).labels
    return Strength(float(silhouette_scores(space, [labels])[0]), float(silhouette_scores(cloud, [sliced])[0]))
