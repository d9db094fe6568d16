"""Connected regions of a small 3-D array whose slices have an empty border."""

import cv2
import numpy as np

from medclust_gui.ct.grids.planes import CROSS


def label_regions(mask: np.ndarray) -> np.ndarray:
    """A number for every face-connected region, and 0 outside. Not every number is used."""
    count, flat = cv2.connectedComponents(mask.reshape(-1, mask.shape[2]).view(np.uint8), connectivity=4)
    labels: np.ndarray = flat.reshape(mask.shape)
    touching = mask[:-1] & mask[1:]
    lower, upper = np.divmod(np.unique(labels[:-1][touching].astype(np.int64) * count + labels[1:][touching]), count)
    names = np.arange(count)
    while (names[lower] != names[upper]).any():
        least = np.minimum(names[lower], names[upper])
        np.minimum.at(names, lower, least)
        np.minimum.at(names, upper, least)
        names = names[names]
    return names[labels]


def flood(heights: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """Lower uint8 `heights` until whatever lies above any cut is connected to `seed` (greyscale reconstruction)."""
    reached: np.ndarray = np.where(seed, heights, 0).astype(np.uint8)
    while True:
        wider = cv2.dilate(reached.reshape(-1, reached.shape[2]), CROSS).reshape(reached.shape)
        np.maximum(wider[1:], reached[:-1], out=wider[1:])
        np.maximum(wider[:-1], reached[1:], out=wider[:-1])
        np.minimum(wider, heights, out=wider)
        if np.array_equal(wider, reached):
            return reached
        reached = wider
