import numpy as np
import pytest

from medclust_gui.jobs.errors import UserError
from medclust_gui.wavelets import DenoiseSettings, denoise_signal, fractional_brownian_motion
from medclust_gui.wavelets.fbm import circulant_eigenvalues, noisy_fbm


def test_worked_eigenvalues():
    assert circulant_eigenvalues(4, 0.7)[:5] == pytest.approx([2.4314, 1.1226, 0.7450, 0.6324, 0.5686], abs=5e-5)


def test_increments_have_the_covariance_of_fractional_noise():
    steps = np.diff(fractional_brownian_motion(2**17, 0.7))
    covariance = [np.mean(steps[lag:] * steps[: len(steps) - lag]) for lag in range(5)]
    assert covariance == pytest.approx([1, 0.3195, 0.1888, 0.1462, 0.1225], abs=0.015)


@pytest.mark.parametrize(
    ("denoiser", "expected"),
    [("bayesian", 0.090), ("pumping", 0.086), ("nonlinear-pumping", 0.086), ("hard", 0.075), ("soft", 0.075)],
)
def test_error_after_denoising(denoiser, expected):
    clean, noisy = np.array([noisy_fbm(seed=seed) for seed in range(30)]).transpose(1, 0, 2)
    errors = np.sqrt(np.mean((denoise_signal(noisy, DenoiseSettings(denoiser)) - clean) ** 2, axis=1))
    assert errors.mean() == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(("length", "hurst"), [(10, 0), (10, 1), (10, np.nan), (0, 0.5)])
def test_impossible_requests_are_refused(length, hurst):
    with pytest.raises(UserError):
        fractional_brownian_motion(length, hurst)
