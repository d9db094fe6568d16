"""Connected regions of a stack of masks, without the cost of importing SciPy."""

import cv2
import numpy as np


def label_regions(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the regions from 1, and count them. Voxels join by side or corner in a slice, and by face across."""
    labels = np.zeros(mask.shape, np.int32)
    parents = [0]

    def root(label: int) -> int:
        while parents[label] != label:
            parents[label] = parents[parents[label]]
            label = parents[label]
        return label

    for index, plane in enumerate(mask):
        count, pieces = cv2.connectedComponents(plane.view(np.uint8))
        np.add(pieces, len(parents) - 1, out=labels[index], where=plane)
        parents.extend(range(len(parents), len(parents) + count - 1))
        if index:
            both = plane & mask[index - 1]
            pairs = np.unique(labels[index][both].astype(np.int64) << 32 | labels[index - 1][both])
            for pair in pairs.tolist():
                parents[root(pair >> 32)] = root(pair & 0xFFFFFFFF)
    roots, numbers = np.unique([root(label) for label in range(len(parents))], return_inverse=True)
    return numbers.astype(np.int32)[labels], len(roots) - 1
