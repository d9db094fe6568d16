"""Divides a scan's items by place, so that a class can hold some voxels of a density and leave the others."""

from dataclasses import replace

import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.labels import FIRST_FREE_LABEL


def divide_items(analysis: HeadAnalysis, inside: np.ndarray) -> tuple[HeadAnalysis, np.ndarray, np.ndarray]:
    """Each item that lies partly in these voxels gets a twin, at the end, for that part.

    Returns the analysis, the earlier item that each one came from, and whether each lies inside.
    """
    count, slices = len(analysis.sizes), np.flatnonzero(inside.any(axis=(1, 2)))
    sizes = np.zeros(count)
    for index in slices:
        voxels = np.bincount(analysis.codes[index][inside[index]], minlength=FIRST_FREE_LABEL + count)
        sizes += voxels[FIRST_FREE_LABEL:] * analysis.geometry.voxel_ml[index]
    whole = analysis.sizes - sizes < analysis.geometry.voxel_ml.min() / 2
    cut = np.flatnonzero((sizes > 0) & ~whole)
    parents, members = np.r_[np.arange(count), cut], np.r_[whole, np.ones(len(cut), bool)]
    if not len(cut):
        return analysis, parents, members
    twins = np.arange(FIRST_FREE_LABEL + count, dtype=np.uint16)
    twins[FIRST_FREE_LABEL + cut] = FIRST_FREE_LABEL + count + np.arange(len(cut))
    codes = analysis.codes.copy()
    for index in slices:
        codes[index][inside[index]] = twins[codes[index][inside[index]]]
    shares = np.r_[np.ones(count), sizes[cut] / analysis.sizes[cut]]
    shares[cut] -= shares[count:]
    weights, sizes = (each[parents] * shares for each in (analysis.weights, analysis.sizes))
    return replace(analysis, codes=codes, space=analysis.space[parents], weights=weights, sizes=sizes), parents, members


def goes_by_place(analysis: HeadAnalysis, members: np.ndarray) -> bool:
    """Whether these items leave out others of the same density."""
    return bool(np.isin(analysis.space[members, 0], analysis.space[~members, 0]).any())


def voxels_of(analysis: HeadAnalysis, members: np.ndarray) -> np.ndarray:
    table = np.r_[np.zeros(FIRST_FREE_LABEL, bool), members]
    return np.array([table.take(plane) for plane in analysis.codes])
