"""Generated heads, ways to alter them, and the whole pipeline as one call."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.ct.analysis import analyse_head
from medclust_gui.ct.corrections import Corrections
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.labels import FIRST_FREE_LABEL, LABEL_NAMES, Label
from medclust_gui.ct.lesion import OUTLINE
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.tissue.names import suggest_names
from medclust_gui.jobs.cache import StageCache

DEFAULTS = CtSettings()
BASAL_GANGLIA = 12  # a slice of the 28


@cache
def phantom(case="healthy", slices=28, size=256):
    return make_phantom(case, slices, size)


def intracranial(truth):
    return (truth >= Label.CSF) & (truth <= Label.HYPERDENSE)


def dice(a, b):
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))


def with_voxels(volume, voxels):
    return replace(volume, voxels=np.ascontiguousarray(np.rint(voxels), np.int16))


def slab(volume, first, count=1):
    geometry = regular_geometry(count, volume.geometry.extents_mm[first], volume.geometry.pixel_mm[0])
    return replace(volume, voxels=volume.voxels[first : first + count], geometry=geometry)


def millimetres(volume):
    """Open grids (z, y, x) from the middle of the basal ganglia."""
    z, y, x = np.ogrid[tuple(slice(length) for length in volume.voxels.shape)]
    pixel_mm, middle = volume.geometry.pixel_mm[0], (volume.voxels.shape[1] - 1) / 2
    return (z - BASAL_GANGLIA) * volume.geometry.extents_mm[0], (y - middle) * pixel_mm, (x - middle) * pixel_mm


def ball(volume, x_mm, y_mm, radius_mm):
    z, y, x = millimetres(volume)
    return (x - x_mm) ** 2 + (y - y_mm) ** 2 + z**2 < radius_mm**2


def depth_mm(mask, volume):
    depths = [cv2.distanceTransform(plane.view(np.uint8), cv2.DIST_L2, 5) for plane in mask]
    return np.stack(depths) * volume.geometry.pixel_mm[0]


def painted(volume, where, hu):
    noise = np.random.default_rng(0).normal(0, 3, volume.voxels.shape)
    return with_voxels(volume, np.where(where, hu + noise, volume.voxels))


def analyse(volume, settings=DEFAULTS, **corrections):
    return analyse_head(volume, settings, Corrections(**corrections), StageCache())


def label_map(analysis, settings=DEFAULTS):
    """The labels that follow from accepting every suggestion."""
    clustering = fit_cmeans(analysis.space, settings, analysis.weights)
    by_name = {name: label for label, name in LABEL_NAMES.items()}
    of_cluster = np.array([by_name[name] for name in suggest_names(analysis, clustering.centres)])
    labels = np.r_[np.arange(FIRST_FREE_LABEL), of_cluster[clustering.labels]].astype(np.uint8)[analysis.codes]
    for lesion in analysis.infarcts:
        if lesion.strength >= 1:
            labels[lesion.box][lesion.grades >= OUTLINE] = Label.INFARCT
    return labels
