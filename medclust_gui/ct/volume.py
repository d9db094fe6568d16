"""A scan in memory."""

from dataclasses import dataclass, field

import numpy as np

from medclust_gui.ct.geometry import Geometry

AIR_HU = -1000
AIR_BELOW_HU = -300
FAT_BELOW_HU = -15
BONE_FROM_HU = 105  # clotted blood stays below this
BRAIN_WINDOW_HU = (0, 80)

SYNTHETIC, CONTRAST, BONE_KERNEL = "synthetic", "contrast", "bone kernel"
LOSSY, STRONGLY_LOSSY = "lossy compression", "strong lossy compression"
VIRTUAL_NON_CONTRAST, MONOENERGETIC, PROJECTION = "virtual non-contrast", "monoenergetic", "projection"
PROCESSING_MARKS = (VIRTUAL_NON_CONTRAST, MONOENERGETIC, PROJECTION, LOSSY, STRONGLY_LOSSY)


@dataclass(frozen=True)
class Identity:
    """What names the patient. It goes on screen, into the SEG and into the report, and nowhere else."""

    name: str = ""
    patient_id: str = ""
    birth_date: str = ""
    sex: str = ""
    study_date: str = ""
    accession: str = ""
    series: str = ""  # free text from the scanner, so it may hold a name too

    @property
    def in_brief(self) -> str:
        return " · ".join(filter(None, [self.name, self.patient_id]))


@dataclass(frozen=True, eq=False)
class Volume:
    voxels: np.ndarray  # int16 [slice, row, column]; HU, with padding set to air
    geometry: Geometry
    calibrated: bool = True  # false for a picture: grey levels, with no HU, side or size
    sided: bool = True  # false when the source does not say which side is the patient's left; so for any picture
    contrast: bool = False
    bone_kernel: bool = False
    synthetic: bool = False
    identity: Identity = field(default_factory=Identity, repr=False)
    notes: tuple[str, ...] = ()  # what the reader left out or found odd; free of identity and file names
    processing: tuple[str, ...] = ()  # of PROCESSING_MARKS: what changed the values after the scan

    def __repr__(self) -> str:
        return f"<Volume: {' × '.join(map(str, self.voxels.shape))} voxels>"

    @property
    def shown_range(self) -> tuple[int, int]:
        """From black to white where no window is chosen: the brain window, or a picture's own grey levels."""
        return BRAIN_WINDOW_HU if self.calibrated else (0, 255)

    @property
    def side_marks(self) -> tuple[str, str]:
        """What is written at a slice's left and right edge."""
        return ("R", "L") if self.sided else ("", "")

    @property
    def marks(self) -> tuple[str, ...]:
        """What every view and export must say of this scan."""
        flags = {CONTRAST: self.contrast, BONE_KERNEL: self.bone_kernel, SYNTHETIC: self.synthetic}
        return (*(mark for mark, holds in flags.items() if holds), *self.processing)
