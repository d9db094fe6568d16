"""Fractional Brownian motion: a test signal whose Hölder exponent is known to be H everywhere."""

import numpy as np

from medclust_gui.jobs.errors import UserError

NOISY_LENGTH = 4096


def circulant_eigenvalues(length: int, hurst: float) -> np.ndarray:
    """Those of the increments' covariance, wrapped into a circle of twice the length."""
    lags, power = np.arange(length + 1.0), 2 * hurst
    covariance = ((lags + 1) ** power - 2 * lags**power + np.abs(lags - 1) ** power) / 2
    return np.fft.fft(np.concatenate([covariance, covariance[-2:0:-1]])).real.clip(0)


def fractional_brownian_motion(length: int, hurst: float, seed: int = 0) -> np.ndarray:
    """An exact sample by the method of Davies and Harte (1987). Its increments have variance 1."""
    if not 0 < hurst < 1 or length < 1:
        raise UserError(f"fBm needs a Hurst exponent between 0 and 1 and a length, not {hurst:g} and {length}.")
    real, imaginary = np.random.default_rng(seed).standard_normal((2, 2 * length))
    amplitudes = np.sqrt(circulant_eigenvalues(length, hurst) / (2 * length))
    return np.fft.fft(amplitudes * (real + 1j * imaginary))[:length].real.cumsum()


def noisy_fbm(hurst: float = 0.6, noise: float = 0.2, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """fBm scaled to a standard deviation of 1, and the same with white noise of this standard deviation."""
    clean = fractional_brownian_motion(NOISY_LENGTH, hurst, seed)
    clean = (clean - clean.mean()) / clean.std()
    return clean, clean + np.random.default_rng([seed, 1]).normal(0, noise, NOISY_LENGTH)
