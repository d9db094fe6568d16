"""Hölder exponents, multifractal denoisers and test signals."""

from medclust_gui.jobs.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    __name__,
    {
        "DenoiseSettings": "settings",
        "denoise_image": "denoise",
        "denoise_signal": "denoise",
        "fractional_brownian_motion": "fbm",
        "haar_transform": "haar",
        "holder_exponents": "regularity",
        "inverse_haar_transform": "haar",
        "measure_regularity": "regularity",
    },
)
