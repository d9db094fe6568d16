"""The other scan on the slices of the one being read."""

from collections.abc import Sequence

import cv2
import numpy as np

from medclust_gui.ct.comparison.images import image_of, slice_from
from medclust_gui.ct.comparison.prior import PriorFinding
from medclust_gui.ct.lesion import box_at
from medclust_gui.ct.volume import AIR_HU, BONE_FROM_HU, FAT_BELOW_HU, Volume
from medclust_gui.jobs.parallel import thread_map

BLUR_MM = 1.5  # of a subtraction, whose noise is that of both scans
BEYOND = -(2**15)  # where the other scan shows nothing; `whole` gives air there


class OtherImages:
    """Ready to be cut at any pose, in slabs as thick as the slices being read."""

    def __init__(self, volume: Volume, other: Volume, is_ct: bool, findings: Sequence[PriorFinding]) -> None:
        self.volume, self.empty = volume, AIR_HU if is_ct else 0
        depth_mm = float(np.median(volume.geometry.extents_mm))
        self.image = image_of(other.voxels, other.geometry, self.empty, depth_mm)
        self.outlined = None
        if findings:
            outlined = np.zeros(other.voxels.shape, np.uint8)
            for each in findings:
                outlined[box_at(each.corner, each.mask.shape)][each.mask] = 255
            self.outlined = image_of(outlined, other.geometry, 0, depth_mm)


class Overlay:
    """At one pose. Each slice is cut when it is first wanted, and kept."""

    def __init__(self, images: OtherImages, pose: np.ndarray) -> None:
        self.images, self.pose = images, pose
        self._planes: dict[int, np.ndarray] = {}
        self._outlined: dict[int, np.ndarray] = {}

    def plane(self, index: int) -> np.ndarray:
        if index not in self._planes:
            volume = self.images.volume
            self._planes[index] = slice_from(self.images.image, self.pose, volume, index, BEYOND)
        return self._planes[index]

    def outlined(self, index: int) -> np.ndarray:
        """Where the other scan's own findings lie."""
        volume, image = self.images.volume, self.images.outlined
        if image is None:
            return np.zeros(volume.voxels.shape[1:], bool)
        if index not in self._outlined:
            self._outlined[index] = np.packbits(slice_from(image, self.pose, volume, index, 0) > 127, axis=1)
        return np.unpackbits(self._outlined[index], axis=1, count=volume.voxels.shape[2]).view(bool)

    def cut(self, index: int) -> None:
        self.plane(index)
        self.outlined(index)

    def whole(self) -> np.ndarray:
        planes = np.stack(thread_map(self.plane, range(len(self.images.volume.voxels))))
        planes[planes == BEYOND] = self.images.empty
        return planes


def subtraction(own: np.ndarray, other: np.ndarray, shown: np.ndarray, pixel_mm: float) -> np.ndarray:
    """`own` less `other` in HU where `shown`, and else 0. Bone and air are kept out of the blur."""
    valid = (shown & (other > FAT_BELOW_HU) & (other < BONE_FROM_HU)).view(np.uint8)
    size = (2 * round(BLUR_MM / pixel_mm) + 1,) * 2
    sums = cv2.boxFilter(cv2.subtract(own, other, mask=valid, dst=np.zeros_like(own)), cv2.CV_32F, size)
    counts = cv2.boxFilter(valid, cv2.CV_32F, size)
    return np.divide(sums, counts, out=np.zeros_like(sums), where=valid.view(bool))
