"""Finds thin layers of blood under the skull, which are too close to bone to be told by their density alone.

Bone brightens the whole rim of a slice about alike. A subdural is a long stretch that is brighter than the rest of it.
"""

import cv2
import numpy as np

from medclust_gui.ct.grids.head_grid import HeadGrid
from medclust_gui.ct.grids.planes import CROSS, filled, outlines
from medclust_gui.jobs.parallel import thread_map

BRIGHTER_HU = 12.0  # than the rim at the same depth
EDGE_MM, RIM_MM = 1.5, 8.0  # the depths between which a layer is sought
SHORTEST_MM = 25.0
LEAST_SLICE_MM2 = 3000.0  # a smaller slice is all rim


def layer_lengths(head: HeadGrid, excess: np.ndarray) -> np.ndarray:
    """On each bright layer, its length in mm along the skull; 0 elsewhere."""
    lengths = np.zeros(excess.shape, np.uint8)
    step_mm = float(np.mean(head.blocks.pixel_mm))

    def measure(index: int) -> None:
        brain, plane = head.brain[index], excess[index]
        if np.count_nonzero(brain) * head.blocks.block_mm2 < LEAST_SLICE_MM2:
            return
        steps = np.rint(cv2.distanceTransform(brain.view(np.uint8), cv2.DIST_L2, 5))
        rings = [steps == step for step in range(max(2, int(EDGE_MM / step_mm) + 1), round(RIM_MM / step_mm) + 1)]
        bright = np.zeros(brain.shape, bool)
        for ring in filter(np.any, rings):
            bright |= ring & (plane > max(0, np.median(plane[ring])) + BRIGHTER_HU)
        for border in outlines(bright.view(np.uint8)):
            length_mm = cv2.arcLength(border, closed=True) / 2 * step_mm
            if length_mm >= SHORTEST_MM:
                layer = filled([border], brain.shape) & bright
                to_bone = cv2.dilate(layer, CROSS, iterations=2).view(bool) & (steps == 1)
                lengths[index][layer.view(bool) | to_bone] = min(length_mm, 255)

    thread_map(measure, range(len(excess)))
    return lengths
