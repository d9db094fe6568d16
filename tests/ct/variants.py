"""The same head as it might otherwise have been scanned or saved."""

from dataclasses import replace

import cv2
import numpy as np

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.grids.planes import disc
from medclust_gui.ct.lesion import OUTLINE
from medclust_gui.ct.volume import AIR_HU
from medclust_gui.jobs.boxes import box_around
from tests.ct.heads import with_voxels


def findings(analysis):
    """Side and millilitres of each finding."""
    found = (lesion for lesion in analysis.infarcts if lesion.strength >= 1)
    return [(one.side, analysis.geometry.millilitres(one.grades >= OUTLINE, one.corner[0])) for one in found]


def mirrored(volume):
    return with_voxels(volume, volume.voxels[..., ::-1])


def brighter(volume, hu):
    return with_voxels(volume, volume.voxels + hu)


def noisier(volume, hu):
    return with_voxels(volume, volume.voxels + hu * np.random.default_rng(0).standard_normal(volume.voxels.shape, "f4"))


def turned(volume, degrees):
    """Turned within the slices, with the slices' own shifts (a gantry tilt) turned too."""
    size, geometry = volume.voxels.shape[1], volume.geometry
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, degrees, 1)
    planes = [cv2.warpAffine(plane, matrix, (size, size), borderValue=AIR_HU) for plane in volume.voxels]
    axes = np.stack([geometry.column_step, geometry.row_step]) / geometry.pixel_mm[0]
    shifts = (geometry.origins - geometry.origins[0]) @ axes.T
    origins = geometry.origins + (shifts @ matrix[:, :2].T - shifts) @ axes
    return replace(with_voxels(volume, planes), geometry=replace(geometry, origins=origins))


def resliced(volume, step_mm, pad=0):
    """Evenly spaced slices without tilt: interpolated when thinner, averaged when thicker."""
    geometry, size = volume.geometry, volume.voxels.shape[1]
    shifts = (geometry.origins - geometry.origins.mean(axis=0)) @ geometry.row_step / geometry.pixel_mm[0] ** 2
    upright = [
        cv2.warpAffine(plane.astype("f4"), np.array([[1, 0, 0], [0, 1, shift]]), (size, size), borderValue=AIR_HU)
        for plane, shift in zip(volume.voxels, shifts, strict=True)
    ]
    samples = max(1, round(step_mm / geometry.extents_mm.mean()))
    count = int(geometry.extents_mm.sum() / step_mm)
    depths = geometry.slabs_mm[0, 0] + (np.arange(count * samples) + 0.5) * step_mm / samples
    places = np.interp(depths, geometry.depths_mm, np.arange(len(upright))).reshape(count, samples)
    voxels = np.full((count + 2 * pad, size, size), AIR_HU, np.int16)
    for index, group in enumerate(places, pad):
        blends = [upright[int(at)] * float(1 - at % 1) + upright[int(np.ceil(at))] * float(at % 1) for at in group]
        voxels[index] = np.rint(sum(blends) / samples)
    return replace(volume, voxels=voxels, geometry=regular_geometry(len(voxels), step_mm, geometry.pixel_mm[0]))


def rolled(volume, degrees, step_mm=4.0):
    """Tilted sideways, ear towards shoulder, and sliced anew."""
    even = resliced(volume, step_mm, pad=round(30 / step_mm))
    count, size = even.voxels.shape[:2]
    scale = np.diag([volume.geometry.pixel_mm[0], step_mm])
    linear = np.linalg.inv(scale) @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2] @ scale
    middle = (np.array([size, count]) - 1) / 2
    matrix = np.column_stack([linear, middle - linear @ middle])
    coronal = [cv2.warpAffine(even.voxels[:, row], matrix, (size, count), borderValue=AIR_HU) for row in range(size)]
    return with_voxels(even, np.stack(coronal, axis=1))


def cut_by_the_edge(volume, brain, millimetres):
    """So far off-centre that this much of the patient's right side is outside the picture."""
    first = box_around(brain.any(axis=0))[1].start + round(millimetres / volume.geometry.pixel_mm[1])
    return with_voxels(volume, np.pad(volume.voxels[..., first:], [(0, 0), (0, 0), (0, first)], constant_values=AIR_HU))


def part(volume, slices):
    geometry = volume.geometry
    kept = replace(
        geometry, **{name: getattr(geometry, name)[slices] for name in ("origins", "extents_mm", "thickness_mm")}
    )
    return replace(volume, voxels=volume.voxels[slices], geometry=kept)


def stripped(volume, brain):
    return with_voxels(volume, volume.voxels * brain)


def with_skull_defect(volume, brain):
    """Soft tissue in place of a palm-sized piece of the right side of the skull."""
    voxels, pixel_mm = volume.voxels.copy(), volume.geometry.pixel_mm
    widest = np.argmax(brain.sum(axis=(1, 2)))
    rows, columns = box_around(brain[widest])
    for index in np.flatnonzero(np.abs(volume.geometry.depths_mm - volume.geometry.depths_mm[widest] - 10) < 30):
        flap = cv2.dilate(brain[index].view(np.uint8), disc(10, pixel_mm)).view(bool) & (voxels[index] > 70)
        flap[np.abs(np.arange(len(flap)) - (rows.start + rows.stop) / 2) * pixel_mm[0] > 35] = False
        flap[:, (2 * columns.start + columns.stop) // 3 :] = False
        voxels[index][flap] = 40
    return with_voxels(volume, voxels)


def with_wider_ventricle(volume, brain, midline, millimetres):
    """The patient's left lateral ventricle, widened on every side."""
    voxels, pixel_mm = volume.voxels.copy(), volume.geometry.pixel_mm
    level = np.median(voxels[brain])
    rows, columns = np.indices(voxels.shape[1:])
    for index in np.flatnonzero(brain.any(axis=(1, 2))):
        deep = cv2.distanceTransform(brain[index].view(np.uint8), cv2.DIST_L2, 5) * pixel_mm[0] > 28
        (row, column), (down, across) = midline.centres[index], midline.backwards[index]
        left = ((columns - column) * down - (rows - row) * across) * pixel_mm[0] > 2
        fluid = (cv2.blur(voxels[index], (5, 5)) < level - 20) & deep & left
        fluid = cv2.morphologyEx(fluid.view(np.uint8), cv2.MORPH_OPEN, disc(2.5, pixel_mm))
        wider = cv2.dilate(fluid, disc(millimetres, pixel_mm)).view(bool) & left
        voxels[index][wider] = level - 27
    return with_voxels(volume, voxels)
