import json

import numpy as np
import pytest
from PIL import Image

from medclust_gui.cli.main import main
from medclust_gui.figures.denoising import Effect
from medclust_gui.wavelets import DenoiseSettings, denoise_image
from medclust_gui.workflows.kind import DenoisingSample
from tests.wavelets.builders import noise


def titles(effect):
    return [[chart.title for chart in row] for row in effect.charts()]


def test_an_image_is_measured_inside_its_outline_and_keeps_its_sides():
    inside = np.hypot(*np.ogrid[-64:64, -64:64]) < 60
    before = np.where(inside, 30 + 5 * noise(128, 128), np.nan)
    after = denoise_image(before, DenoiseSettings("soft"), inside)
    effect = Effect.of(DenoisingSample(before, after, "", "HU", (0, 80), sides=("R", "L")))
    assert effect.removed == pytest.approx(5, abs=0.15)
    assert effect.after.median > effect.before.median
    assert titles(effect)[0] == ["Before", "After", "Residual"]
    for chart in [chart for row in effect.charts() for chart in row][:-1]:
        assert chart.sides == ("R", "L")


@pytest.mark.parametrize("shape", [(2000,), (12, 400)])
def test_signals_and_narrow_tables_are_measured_along_their_length(shape):
    effect = Effect.of(DenoisingSample(noise(*shape), noise(*shape), ""))
    assert effect.before.median == pytest.approx(-0.5, abs=0.12)
    assert [row[0] for row in titles(effect)] == ["Before", "After", "Residual"]
    assert effect.text == "Nothing is removed at these settings."


def test_a_short_sample_says_that_exponents_are_undefined():
    assert "n/a" in Effect.of(DenoisingSample(noise(5, 30), np.zeros((5, 30)), "")).text


@pytest.mark.parametrize("command", ["ct", "eeg", "table"])
def test_the_command_line_draws_the_preview(qapp, tmp_path, command):
    assert main([command, "demo", "-o", str(tmp_path), "--denoiser", "pumping", "--denoising"]) == 0
    figures = json.loads((tmp_path / "demo" / "summary.json").read_text(encoding="utf-8"))["denoising"]
    assert figures["removed_rms"] > 0
    assert figures["median_holder_after"] > figures["median_holder_before"]
    assert Image.open(tmp_path / "demo" / "denoising.png").width >= 3000
    assert "Residual" in (tmp_path / "demo" / "denoising.svg").read_text(encoding="utf-8")
