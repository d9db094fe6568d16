import numpy as np
import pytest
from scipy import ndimage

from medclust_gui.jobs.errors import UserError
from medclust_gui.wavelets import fractional_brownian_motion, holder_exponents, measure_regularity
from medclust_gui.wavelets.regularity import MOMENTS, SIGMAS
from tests.wavelets.builders import noise


@pytest.mark.parametrize(("power", "expected"), [(0.5, 0.478), (0.7, 0.691)])
def test_cusp(power, expected):
    assert holder_exponents(np.abs(np.arange(4096) - 2048) ** power)[2048] == pytest.approx(expected, abs=5e-4)


def test_cusp_in_an_image():
    radius = np.hypot(*np.ogrid[-128:129, -128:129])
    assert holder_exponents(radius**0.5)[128, 128] == pytest.approx(0.496, abs=5e-4)


def test_a_step_is_zero_and_the_flat_parts_are_undefined():
    exponents = holder_exponents(np.arange(1024) >= 512)
    assert exponents[512] == pytest.approx(0, abs=0.02)
    assert np.isnan(exponents[:400]).all()


def test_white_noise():
    assert np.median(holder_exponents(noise(8192))) == pytest.approx(-0.5, abs=0.08)
    assert np.median(holder_exponents(noise(384, 384))) == pytest.approx(-1, abs=0.08)


def test_it_equals_direct_filtering():
    image = noise(70, 90).cumsum(0)
    image -= image.mean()
    responses = [sigma**2 * np.abs(ndimage.gaussian_laplace(image, sigma, truncate=6)) for sigma in SIGMAS]
    maxima = [
        ndimage.maximum_filter(each, 4 * sigma + 1).ravel() for sigma, each in zip(SIGMAS, responses, strict=True)
    ]
    assert holder_exponents(image).ravel() == pytest.approx(
        np.polyfit(np.log2(SIGMAS), np.log2(maxima), 1)[0], abs=1e-4
    )


@pytest.mark.parametrize("hurst", [0.3, 0.5, 0.8])
def test_fbm_has_one_exponent(hurst):
    found = measure_regularity(fractional_brownian_motion(2**15, hurst))
    assert found.median == pytest.approx(hurst, abs=0.04)
    assert found.spectrum_exponents == pytest.approx(hurst, abs=0.06)
    assert found.dimensions.min() > 0.9


def test_the_spectrum_of_a_binomial_cascade_is_the_known_one():
    shares, measure = np.array([0.3, 0.7]), np.ones(1)
    for _ in range(14):
        measure = np.outer(measure, shares).ravel()
    weights = shares ** MOMENTS[:, None] / (shares ** MOMENTS[:, None]).sum(1, keepdims=True)
    found = measure_regularity(measure.cumsum())
    assert found.spectrum_exponents == pytest.approx(-weights @ np.log2(shares), abs=0.07)
    assert found.dimensions == pytest.approx(-(weights * np.log2(weights)).sum(1), abs=0.07)


@pytest.mark.parametrize("data", [np.full(200, 3.3), noise(63), noise(200, 20), np.empty(0)])
def test_flat_or_short_data_has_no_exponent(data):
    found = measure_regularity(data)
    assert np.isnan(found.exponents).all()
    assert np.isnan(found.median)
    assert not found.dimensions.size


def test_a_narrow_table_is_measured_down_its_columns():
    table = noise(300, 4)
    assert measure_regularity(table, axis=0).exponents[:, 2] == pytest.approx(holder_exponents(table[:, 2]))


def test_nothing_outside_the_mask_counts():
    image, mask = noise(128, 128), np.hypot(*np.ogrid[-64:64, -64:64]) < 50
    exponents = holder_exponents(np.where(mask, image, np.nan), mask)
    assert np.array_equal(np.isfinite(exponents), mask)
    assert np.array_equal(exponents, holder_exponents(np.where(mask, image, 1000), mask), equal_nan=True)


def test_missing_values_are_refused():
    with pytest.raises(UserError, match="missing"):
        holder_exponents(np.append(noise(100), np.nan))


def test_the_edge_of_a_flat_stretch_adds_nothing_impossible_to_the_spectrum():
    found = measure_regularity(np.concatenate([noise(200), np.zeros(200)]))
    assert found.dimensions.size
    assert (found.dimensions >= 0).all()
    assert (found.spectrum_exponents < 2).all()
