"""Wavelet denoising against scikit-image, with the same wavelet, levels and threshold rule; and a dense chart."""

from functools import partial

import numpy as np
from skimage.restoration import denoise_wavelet

from medclust_gui.figures.offscreen import ensure_application
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.wavelets import DenoiseSettings, denoise_image, denoise_signal
from medclust_gui.wavelets.settings import WAVELET_DENOISERS
from tests.benchmarks.harness import Ratio, seconds
from tests.figures.builders import scatter_chart

PEER = "scikit-image denoise_wavelet"


def peer(pieces):
    return [denoise_wavelet(piece, wavelet="db5", wavelet_levels=3, method="VisuShrink") for piece in pieces]


def measure():
    rng = np.random.default_rng(0)
    series = rng.normal(30, 5, (28, 512, 512)).astype(np.float32)
    recording = rng.normal(0, 20, (19, 30 * 60 * 256)).astype(np.float32)
    for job, denoise, data in [
        ("Slowest wavelet denoiser, 512 × 512 × 28", denoise_image, series),
        ("Slowest wavelet denoiser, 19 channels × 30 minutes", denoise_signal, recording),
    ]:
        slowest = max(seconds(partial(denoise, data, DenoiseSettings(name))) for name in WAVELET_DENOISERS)
        yield Ratio(job, PEER, slowest, seconds(partial(peer, data)), target=2)

    ensure_application()
    widget, chart = ChartWidget(), scatter_chart(100_000, 12)
    widget.resize(900, 600)
    drawing = seconds(lambda: (widget.show_chart(chart), widget.grab()))
    yield Ratio("Drawing a scatter of 100,000 points", "100 ms", drawing, 0.1, target=1)
