from dataclasses import dataclass
from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.restoration import denoise_wavelet

from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.wavelets.denoise import denoise_image, denoise_signal
from medclust_gui.wavelets.settings import WAVELET_DENOISERS, DenoiseSettings, denoiser_setting
from tests.wavelets.builders import noise

every_denoiser = pytest.mark.parametrize("denoiser", WAVELET_DENOISERS)
any_denoiser = st.sampled_from(list(WAVELET_DENOISERS))


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize(
    ("denoiser", "strength", "expected"),
    [
        ("bayesian", 0.5, [1, 3, 2, 2, 7, 5, 6, 5]),
        ("pumping", 1, [1.75, 2.25, 2, 2, 6.875, 4.875, 5.75, 5.5]),
        ("nonlinear-pumping", 1, [1.75, 2.25, 2, 2, 9.875, 1.875, 5.75, 5.5]),
        ("hard", 1, [2, 2, 2, 2, 9.75, 1.75, 5.75, 5.75]),
        ("soft", 1, [2, 2, 2, 2, 7.4824, 4.0176, 5.75, 5.75]),
    ],
)
def test_worked_examples(denoiser, strength, expected):
    settings = DenoiseSettings(denoiser, strength, filter_length=2)
    assert denoise_signal([1, 3, 2, 2, 10, 2, 6, 5], settings, levels=2) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("mode", ["hard", "soft"])
def test_thresholding_agrees_with_scikit_image(mode):
    image = np.add.outer(np.arange(101) > 40, np.arange(120) // 30) + 0.2 * noise(101, 120)
    peer = denoise_wavelet(image, wavelet="db5", mode=mode, wavelet_levels=3, method="VisuShrink")
    assert denoise_image(image, DenoiseSettings(mode)) == pytest.approx(peer, abs=1e-4)


@every_denoiser
def test_strength_zero_and_constant_input_are_untouched(denoiser):
    image = noise(20, 30)
    assert np.array_equal(denoise_image(image, DenoiseSettings(denoiser, 0)), image)
    assert denoise_image(image, DenoiseSettings(denoiser, 1e-9)) == pytest.approx(image, abs=1e-6)
    assert (denoise_signal(np.full(50, 7.3), DenoiseSettings(denoiser)) == 7.3).all()


@given(any_denoiser, st.integers(1, 40), st.integers(1, 40), st.integers(1, 10))
def test_any_shape_works_and_units_do_not_matter(denoiser, rows, columns, half_length):
    image, settings = noise(rows, columns), DenoiseSettings(denoiser, filter_length=2 * half_length)
    assert denoise_image(8 * image + 100, settings) == pytest.approx(8 * denoise_image(image, settings) + 100, abs=1e-6)


@every_denoiser
def test_slices_and_channels_are_independent_and_the_input_is_kept(denoiser):
    stack, settings = noise(3, 33, 40) * np.array([1, 10, 100])[:, None, None], DenoiseSettings(denoiser)
    before = stack.copy()
    assert np.array_equal(denoise_image(stack, settings)[1], denoise_image(stack[1], settings))
    assert np.array_equal(denoise_signal(stack[:, 0], settings)[2], denoise_signal(stack[2, 0], settings))
    assert np.array_equal(stack, before)


@every_denoiser
def test_a_mask_keeps_bone_out_of_the_brain(denoiser):
    radius = np.hypot(*np.ogrid[-128:128, -128:128])
    brain = radius < 90
    truth = np.select([radius < 25, brain, radius < 100], [20, 35, 1200], -1000)
    scan = np.round(truth + 5 * noise(256, 256)).astype(np.int16)
    denoised = denoise_image(scan, DenoiseSettings(denoiser), brain)
    assert denoised.dtype == np.float32
    assert rms((denoised - truth)[brain]) < 2
    assert np.array_equal(denoised[~brain], scan[~brain])


@pytest.mark.parametrize("inside", [0, 1, 2])
def test_a_mask_may_be_all_but_empty(inside):
    image, mask = noise(9, 9), np.arange(81).reshape(9, 9) < inside
    assert np.isfinite(denoise_image(image, DenoiseSettings("soft"), mask)).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_missing_values_are_refused_unless_masked_out(bad):
    signal = noise(64)
    signal[5] = bad
    with pytest.raises(UserError, match="missing or infinite"):
        denoise_signal(signal, DenoiseSettings("hard"))
    assert np.isfinite(denoise_signal(signal, DenoiseSettings("hard"), np.isfinite(signal))).sum() == 63


def test_wrong_shapes_and_settings_are_refused():
    with pytest.raises(UserError, match="axes"):
        denoise_image(noise(9), DenoiseSettings("hard"))
    with pytest.raises(UserError, match="even"):
        DenoiseSettings(filter_length=5)


def test_cancel():
    stop = Event()
    stop.set()
    with pytest.raises(Cancelled):
        denoise_image(noise(4, 16, 16), DenoiseSettings("soft"), progress=Progress(stop=stop))


def test_a_kind_adds_its_own_choice_and_default():
    @dataclass(frozen=True)
    class KindSettings(DenoiseSettings, ClusterSettings):
        denoiser: str = denoiser_setting("bilateral", {"bilateral": "Bilateral"})

    assert KindSettings().in_words()["Denoiser"] == "Bilateral"
    assert KindSettings(denoiser="soft", clusters=4).denoising_key == ("soft", 1, 10)
    with pytest.raises(UserError, match="Clusters"):
        KindSettings(clusters=0)
