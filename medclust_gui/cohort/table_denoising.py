"""Denoises a table as if it were an image (Karaca et al. 2018), without letting the file's order into the result.

The method blends each row with its neighbours. In a file sorted by class that would leak the classes, so rows and
columns are first put in an order that their values alone decide.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.pca import principal_components
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.denoise import denoise_image
from medclust_gui.wavelets.settings import DenoiseSettings

DECIMALS = 9  # scores that differ by rounding error alone are ties


@dataclass(frozen=True, eq=False)
class Arrangement:
    rows: np.ndarray  # by score on the first principal component
    columns: np.ndarray  # by loading on it
    twins: np.ndarray  # per row: a number that identical rows share

    def image(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[self.rows][:, self.columns]


def arrange(matrix: np.ndarray, names: Sequence[str]) -> Arrangement:
    by_name = np.argsort(names, kind="stable")
    named = np.ascontiguousarray(matrix[:, by_name], float)
    first = principal_components(named, 1)
    twins = distinct_items(named).inverse
    rows = np.lexsort([twins, first.project(named)[:, 0].round(DECIMALS)])
    return Arrangement(rows, by_name[np.argsort(first.axes[0].round(DECIMALS), kind="stable")], twins)


def denoise_table(
    matrix: np.ndarray, arrangement: Arrangement, settings: DenoiseSettings, progress: Progress = SILENT
) -> np.ndarray:
    """Rows × features, in the order given. Identical rows get the mean of their results."""
    image = denoise_image(arrangement.image(matrix), settings, progress=progress)
    twins = arrangement.twins[arrangement.rows]
    starts = np.flatnonzero(np.diff(twins, prepend=-1))
    sizes = np.diff(starts, append=len(twins))
    if len(starts) < len(twins):
        image = np.repeat(np.add.reduceat(image, starts) / sizes[:, None], sizes, axis=0)
    return image[np.argsort(arrangement.rows)][:, np.argsort(arrangement.columns)].astype(matrix.dtype)
