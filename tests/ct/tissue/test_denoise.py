from dataclasses import replace

import numpy as np
import pytest

from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.tissue.denoise import denoise
from medclust_gui.ct.tissue.noise import noise_level
from medclust_gui.ct.volume import Volume
from medclust_gui.wavelets.settings import WAVELET_DENOISERS

NOISE_HU = 4


def two_tissues(slices=1, step_mm=5.0):
    """CSF beside grey matter, in a frame of bone."""
    clean = np.full((slices, 128, 128), 1000.0)
    clean[:, 8:-8, 8:64], clean[:, 8:-8, 64:-8] = 5, 35
    noisy = np.rint(clean + np.random.default_rng(0).normal(0, NOISE_HU, clean.shape)).astype(np.int16)
    return Volume(noisy, regular_geometry(slices, step_mm, 1.0)), clean < 100, clean


def error(denoised, clean, where):
    return np.sqrt(np.mean((denoised - clean)[where] ** 2))


@pytest.mark.parametrize("denoiser", ["bilateral", *WAVELET_DENOISERS])
def test_every_denoiser_quietens_the_brain_and_leaves_the_rest(denoiser):
    volume, brain, clean = two_tissues()
    denoised = denoise(volume, brain, CtSettings(denoiser=denoiser))
    assert denoised.dtype == np.float32
    assert error(denoised, clean, np.s_[:, 20:-20, 20:50]) < 0.95 * NOISE_HU
    assert np.array_equal(denoised[~brain], volume.voxels[~brain])


def test_the_default_keeps_an_edge():
    volume, brain, clean = two_tissues()
    denoised = denoise(volume, brain, CtSettings())
    assert error(denoised, clean, brain) < NOISE_HU / 2.5
    assert np.diff(denoised[0, 8:-8, 63:65]).mean() == pytest.approx(30, abs=1)


def test_thin_slices_borrow_from_their_neighbours():
    thin, brain, clean = two_tissues(slices=12, step_mm=0.5)
    thick = replace(thin, geometry=regular_geometry(12, 5.0, 1.0))
    errors = [error(denoise(volume, brain, CtSettings()), clean, brain) for volume in (thin, thick)]
    assert errors[0] < 0.6 * errors[1]


@pytest.mark.parametrize("settings", [CtSettings(denoiser="none"), CtSettings(strength=0)])
def test_no_denoising_changes_nothing(settings):
    volume, brain, _ = two_tissues()
    assert np.array_equal(denoise(volume, brain, settings), volume.voxels)


def test_noise_is_measured_in_spite_of_edges():
    volume, brain, _ = two_tissues()
    assert noise_level(volume.voxels, brain, (1.0, 1.0)) == pytest.approx(NOISE_HU, rel=0.07)
