"""A class that is only part of a tissue, as leukoaraiosis is: learnt by place and density, and found again."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from medclust_gui.ct.tissue.fluid_spaces import FLUID_HU
from medclust_gui.ct.tissue.patches import BrainCells
from medclust_gui.review.teaching.scheme import Region

LEAST_ML = 0.5
# The SD by which a class may differ between heads: in density, and in the four terms of its place.
SLACK_HU, SLACK_MM = 0.5, np.array([3.0, 4.0, 8.0, 8.0])
ANY_HEIGHT_MM = 100.0  # the same, where part of the brain is missing
REACH = 3.1  # SDs: it holds 95% of a normal distribution in four dimensions
STEP_HU, NEXT_TO_NONE = 0.2, 0.01
BETA = 0.5  # precision counts double, since sound tissue is far commoner than what is taught


def learn_region(name: str, cells: BrainCells, marked: np.ndarray, read: np.ndarray) -> Region | None:
    """`read` says on which slices the reader marked all of it. None if it is no more than rims and specks."""
    fluid, tissue = cells.densities < FLUID_HU, cells.densities >= FLUID_HU
    is_fluid = bool((marked & fluid).sum() > (marked & tissue).sum())
    alike = (fluid if is_fluid else tissue) & read[:, None, None]
    own = cells.patches(marked & alike, is_fluid)
    if own.sum(axis=(1, 2)) @ cells.ml < LEAST_ML:
        return None
    places = cells.places(own)
    mean, covariance = places.mean(axis=0), np.cov(places.T, bias=True) + np.diag(SLACK_MM**2)
    covariance[-1, -1] += 0 if cells.knows_height else ANY_HEIGHT_MM**2
    there = _in_place(cells, alike, mean, covariance)
    low, high = _telling_range(cells.densities[there], marked[there])
    if not is_fluid and (cells.densities[there] < low).mean() < NEXT_TO_NONE:
        low = FLUID_HU  # the example had nothing darker, and a worse case must not arrive with holes
    found = _found(cells, mean, covariance, (low, high)) & alike
    if not found.any():
        return None
    dice = round(float(2 * (found & own).sum() / (found.sum() + own.sum())), 3)
    typical = _spread(cells.densities[found])
    covariance = np.pad(covariance, (1, 0))
    covariance[0, 0] = typical.variance
    return Region(name, np.r_[typical.mean, mean], covariance, (low, high), dice)


def pooled_region(regions: Sequence[Region]) -> Region:
    """Those of one name in several examples, as one."""
    means = np.array([each.mean for each in regions])
    covariance = np.mean([each.covariance for each in regions], axis=0) + np.cov(means.T, bias=True)
    low, high = np.mean([each.densities for each in regions], axis=0).tolist()
    dice = float(np.mean([each.dice for each in regions]))
    return Region(regions[0].name, means.mean(axis=0), covariance, (low, high), dice)


def find_region(cells: BrainCells, region: Region) -> tuple[np.ndarray, float] | None:
    """Its voxels and its fit: how well the rule gave the example's own marks, times the overlap of their densities."""
    found = _found(cells, region.mean[1:], region.covariance[1:, 1:], region.densities)
    if found.sum(axis=(1, 2)) @ cells.ml < LEAST_ML:
        return None
    overlap = _spread(cells.densities[found]).overlap(NormalDist(region.mean[0], np.sqrt(region.covariance[0, 0])))
    return cells.voxels(found, region.densities), round(region.dice * overlap, 3)


def _spread(densities: np.ndarray) -> NormalDist:
    return NormalDist(float(densities.mean()), float(np.hypot(densities.std(), SLACK_HU)))


def _found(cells: BrainCells, mean: np.ndarray, covariance: np.ndarray, densities: tuple[float, float]) -> np.ndarray:
    low, high = densities
    alike = _in_place(cells, (cells.densities >= low) & (cells.densities <= high), mean, covariance)
    return cells.patches(alike, is_fluid=low < FLUID_HU)


def _in_place(cells: BrainCells, among: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    known = 4 if cells.knows_height else 3
    offsets = cells.places(among)[:, :known] - mean[:known]
    squares = ((offsets @ np.linalg.inv(covariance[:known, :known])) * offsets).sum(axis=1)
    there = np.zeros_like(among)
    there[among] = squares <= REACH**2
    return there


def _telling_range(densities: np.ndarray, marked: np.ndarray) -> tuple[float, float]:
    """The range of densities with the highest F-score for the marked ones."""
    edges = np.arange(densities.min(), densities.max() + 2 * STEP_HU, STEP_HU) - STEP_HU / 4
    every, own = (np.r_[0, np.histogram(each, edges)[0].cumsum()] for each in (densities, densities[marked]))
    scores = (own - own[:, None]) / ((every - every[:, None]).clip(0) + BETA**2 * own[-1])
    low, high = np.unravel_index(scores.argmax(), scores.shape)
    return float(edges[low]), float(edges[high])
