from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from medclust_gui.ct.comparison.images import image_of, slice_from
from medclust_gui.ct.comparison.poses import nudged
from medclust_gui.ct.comparison.registration import register
from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.jobs.errors import UserError
from tests.ct.comparison.moved import as_diffusion, rescanned, worst_error_mm


@cache
def head():
    phantom = make_phantom("fresh", slices=28, size=128)
    return phantom, (phantom.truth >= Label.CSF) & (phantom.truth <= Label.HYPERDENSE)


@pytest.mark.parametrize(("turn", "shift"), [((12, -5, 15), (6, -9, 4)), ((-20, 6, -28), (-10, 5, -8))])
def test_a_ct_is_found_again(turn, shift):
    phantom, brain = head()
    other, truth = rescanned(phantom.volume, turn, shift)
    fit = register(phantom.volume, brain, other, is_ct=True)
    assert worst_error_mm(phantom.volume, brain, fit.pose, truth) < 1.5 and not fit.doubt


def test_a_diffusion_mri_is_found_again():
    phantom, brain = head()
    other, truth = rescanned(phantom.volume, voxels=as_diffusion(phantom), fill=0)
    fit = register(phantom.volume, brain, other, is_ct=False)
    assert worst_error_mm(phantom.volume, brain, fit.pose, truth) < 2.5 and not fit.doubt


def test_a_head_of_another_size_is_doubted():
    phantom, brain = head()
    geometry = phantom.volume.geometry
    smaller = replace(geometry, row_step=0.85 * geometry.row_step, column_step=0.9 * geometry.column_step)
    assert register(phantom.volume, brain, replace(phantom.volume, geometry=smaller), is_ct=True).doubt


def test_a_lone_slice_is_refused():
    phantom, brain = head()
    with pytest.raises(UserError, match="four slices"):
        register(phantom.volume, brain, rescanned(phantom.volume, slices=1)[0], is_ct=True)


def test_a_tilted_scan_laid_over_itself_is_unchanged():
    volume = head()[0].volume
    lean = np.outer(np.arange(len(volume.voxels)), volume.geometry.row_step)
    tilted = replace(volume, geometry=replace(volume.geometry, origins=volume.geometry.origins + lean))
    image = image_of(tilted.voxels, tilted.geometry, -1000, 5.0)
    assert np.abs(slice_from(image, np.eye(4), tilted, 20, -1000) - volume.voxels[20]).max() <= 1


def test_a_nudge_moves_the_picture_the_way_that_it_says():
    volume = head()[0].volume
    geometry, dot = volume.geometry, np.zeros_like(volume.voxels)
    dot[10, 30:33, 63:66] = 1000
    image, centre, pixel = image_of(dot, geometry, 0, 5.0), geometry.position(10, 64, 64), geometry.pixel_mm[0]

    def seen_at(shift, turn, index=10):
        plane = slice_from(
            image, nudged(np.eye(4), geometry, centre, np.array(shift), np.array(turn)), volume, index, 0
        )
        return np.argwhere(plane > 500).mean(axis=0).round().tolist()

    assert seen_at((4 * pixel, 2 * pixel, 0), (0, 0, 0)) == [33, 68]
    assert seen_at((0, 0, geometry.extents_mm[0]), (0, 0, 0), index=11) == [31, 64]
    assert seen_at((0, 0, 0), (0, 0, 90)) == [64, 97]
