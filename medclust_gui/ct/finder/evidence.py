"""How much each place looks like an infarct, and like blood."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.ct.symmetry.asymmetry import WIDEST_GAP_HU, Asymmetry


@dataclass(frozen=True, eq=False)
class Evidence:
    asymmetry: Asymmetry

    def on_slice(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """The evidence for infarct and for blood on a slice's pixels, as float32 from 0 to 1."""
        darker = self.asymmetry.difference(index) / WIDEST_GAP_HU
        return darker.clip(0, 1), (-darker / 2).clip(0, 1)
