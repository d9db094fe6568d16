from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.reading.sections import level_section
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume

SLICES, SIZE, MIDDLE = 60, 80, 30


def rolled(roll, turn=0.0, lean=0.0):
    """1 mm voxels that hold ten times their height in the head's own frame, and that head's midline."""
    geometry = regular_geometry(SLICES, 1.0, 1.0)
    geometry = replace(geometry, origins=geometry.origins + np.outer(np.arange(SLICES) - MIDDLE, [0, lean, 0]))
    up, down, across = np.indices((SLICES, SIZE, SIZE)) - np.array([MIDDLE, 40, 40])[:, None, None, None]
    left = across * np.cos(np.radians(turn)) - (down + lean * up) * np.sin(np.radians(turn))
    height = up * np.cos(np.radians(roll)) + left * np.sin(np.radians(roll))
    midline = Midline(np.full((SLICES, 2), 40.0), np.full(SLICES, turn), roll, 70.0, (1.0, 1.0))
    return Volume(np.rint(10 * height).astype(np.int16), geometry), midline


@pytest.mark.parametrize(("roll", "turn", "lean"), [(12, 0, 0), (-12, 25, 0), (8, -20, 0.3)])
def test_a_rolled_head_is_cut_level(roll, turn, lean):
    volume, midline = rolled(roll, turn, lean)
    inner = np.s_[8:-8, 8:-8]
    assert np.ptp(volume.voxels[MIDDLE][inner]) > 80
    section = level_section(volume, MIDDLE, midline)
    assert np.abs(section.image(volume.voxels.__getitem__)[inner]).max() <= 3
    assert np.abs(section.marks(volume.voxels.__getitem__)[inner]).max() <= 7
    assert abs(volume.voxels[section.voxel((20, 65))]) <= 7


def test_thin_slices_are_averaged_over_five_millimetres():
    noise = np.random.default_rng(0).normal(30, 10, (SLICES, SIZE, SIZE)).astype(np.int16)
    volume = Volume(noise, regular_geometry(SLICES, 1.0, 1.0))
    slab = level_section(volume, MIDDLE, None).image(noise.__getitem__)
    assert np.abs(slab - noise[MIDDLE - 2 : MIDDLE + 3].mean(axis=0)).max() <= 0.5


def test_strokes_on_successive_slabs_land_on_every_voxel_that_they_show():
    volume, midline = rolled(12)
    pixels, painted = np.zeros((SIZE, SIZE), bool), np.zeros(volume.voxels.shape, bool)
    pixels[30:50, 55:75] = True
    for index in (MIDDLE - 5, MIDDLE, MIDDLE + 5):
        for at, plane in level_section(volume, index, midline).under(pixels).items():
            painted[at] |= plane
    assert painted[pixels & (np.abs(volume.voxels) < 65)].all()
    assert np.abs(volume.voxels[painted]).max() < 85 and not (painted & ~pixels).any()


def test_a_level_thick_slice_is_shown_as_acquired():
    volume, midline = rolled(0.5)
    assert not level_section(replace(volume, geometry=regular_geometry(SLICES, 5.0, 1.0)), MIDDLE, midline).resliced
