"""Puts clusters, paint and findings together, one slice at a time."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.labels import FIRST_FREE_LABEL, LABEL_NAMES
from medclust_gui.ct.lesion import box_at
from medclust_gui.ct.reading.edits import Paint
from medclust_gui.ct.reading.findings import Listed
from medclust_gui.jobs.parallel import thread_map

_STANDARD = {name.casefold(): int(value) for value, name in LABEL_NAMES.items()}


class LabelMap:
    """A *part* is what the view colours: a fixed `Label`, FIRST_FREE_LABEL + a cluster, or a name that only paint has.

    A *label* is what is exported. Parts of the same name share one.
    """

    def __init__(
        self,
        analysis: HeadAnalysis,
        item_clusters: np.ndarray,
        cluster_names: Sequence[str],
        paints: Sequence[Paint],
        findings: Sequence[Listed],
    ) -> None:
        self.analysis = analysis
        self.findings = [each for each in findings if each.finding.counts]
        self.part_names = [*LABEL_NAMES.values(), *cluster_names]
        used = np.r_[np.arange(FIRST_FREE_LABEL), FIRST_FREE_LABEL + item_clusters]
        self._part_of_code = np.pad(used.astype(np.uint8), (0, 2**16 - len(used)))  # OpenCV wants every code listed
        self._paints: dict[int, list[tuple[Paint, int]]] = {}
        for paint in paints:
            self._paints.setdefault(paint.stroke.index, []).append((paint, self._part_named(paint.name)))
        values = dict(_STANDARD)
        self.label_names = {int(value): name for value, name in LABEL_NAMES.items()}
        self.label_of_part = np.zeros(256, np.uint8)
        for part, name in enumerate(self.part_names):
            self.label_of_part[part] = value = values.setdefault(name.casefold(), len(values))
            self.label_names.setdefault(value, name)

    def parts(self, index: int, painted: bool = True) -> np.ndarray:
        codes = self.analysis.codes[index]
        parts = cv2.LUT(codes, self._part_of_code)
        for paint, part in self._paints.get(index, ()) if painted else ():
            box, mask = box_at(paint.stroke.corner, paint.stroke.mask.shape), paint.stroke.mask
            parts[box][mask] = part if paint.stroke.inside else self._part_of_code[codes[box][mask]]
        for each in self.findings:
            if (outlined := each.extent.on_slice(index)) is not None:
                np.copyto(parts[each.extent.box[1:]], np.uint8(each.finding.label), where=outlined)
        return parts

    def all_parts(self) -> np.ndarray:
        return self._painted(np.arange(256, dtype=np.uint8))

    def labels(self) -> np.ndarray:
        return self._painted(self.label_of_part)

    @cached_property
    def cluster_sizes(self) -> np.ndarray:
        """Of each part from FIRST_FREE_LABEL on, in the analysis's unit, without a pass over the whole scan."""
        items = self.analysis.sizes - sum(each.extent.item_millilitres for each in self.findings)
        sizes = np.bincount(self._part_of_code[FIRST_FREE_LABEL:][: len(items)], items, 256)
        for index in self._paints:
            change = histogram(self.parts(index)) - histogram(self.parts(index, painted=False))
            sizes += change * voxel_size(self.analysis, index)
        return sizes[FIRST_FREE_LABEL : len(self.part_names)].clip(0)

    def _painted(self, table: np.ndarray) -> np.ndarray:
        painted = np.empty(self.analysis.codes.shape, np.uint8)
        thread_map(lambda index: cv2.LUT(self.parts(index), table, painted[index]) is None, range(len(painted)))
        return painted

    def _part_named(self, name: str) -> int:
        """A cluster of that name if there is one, so that the paint shows and counts with it."""
        folded = [each.casefold() for each in self.part_names]
        if name.casefold() in folded[FIRST_FREE_LABEL:]:
            return folded.index(name.casefold(), FIRST_FREE_LABEL)
        if name.casefold() not in folded:
            self.part_names.append(name)
        return _STANDARD.get(name.casefold(), len(self.part_names) - 1)


def histogram(plane: np.ndarray) -> np.ndarray:
    return cv2.calcHist([plane], [0], None, [256], [0, 256]).ravel().astype(float)


def voxel_size(analysis: HeadAnalysis, index: int) -> float:
    """In millilitres, or 1 for the pixel of a picture."""
    return float(analysis.geometry.voxel_ml[index]) if analysis.calibrated else 1.0


def label_sizes(labels: np.ndarray, analysis: HeadAnalysis) -> np.ndarray:
    return np.sum([histogram(plane) * voxel_size(analysis, index) for index, plane in enumerate(labels)], axis=0)
