"""The denoising settings that every kind of data shares."""

from collections.abc import Mapping
from dataclasses import dataclass

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.settings import Settings, setting

NONE = "none"
MULTIFRACTAL = {
    "bayesian": "Multifractal Bayesian",
    "nonlinear-pumping": "Non-linear pumping",
    "pumping": "Pumping",
}
WAVELET_DENOISERS = {**MULTIFRACTAL, "hard": "Hard threshold", "soft": "Soft threshold"}
MAX_STRENGTH = 4.0


def denoiser_setting(default: str, own: Mapping[str, str] | None = None) -> str:
    """Redeclares `denoiser` with a kind's default, and with the choices that it carries out itself."""
    help_text = "How noise is removed before clustering. The data itself is never changed."
    return setting(default, "Denoiser", help_text, choices={NONE: "None", **(own or {}), **WAVELET_DENOISERS})


@dataclass(frozen=True)
class DenoiseSettings(Settings):
    denoiser: str = denoiser_setting(NONE)
    strength: float = setting(
        1.0,
        "Denoising strength",
        "0 leaves the data untouched and 1 is the method's usual setting. More removes fine detail too.",
        within=(0, MAX_STRENGTH),
    )
    filter_length: int = setting(
        10,
        "Wavelet length",
        "Length of the Daubechies filter, an even number. Short filters keep steps; long ones keep smooth waves.",
        within=(2, 20),
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.filter_length % 2:
            raise UserError(f"Wavelet length must be an even number, not {self.filter_length}.")

    @property
    def denoising_key(self) -> tuple[str, float, int]:
        """What a denoised result depends on: the key of a cached stage."""
        return (self.denoiser, self.strength, self.filter_length)
