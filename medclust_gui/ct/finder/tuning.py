"""Every number of the finder that was tuned. docs/accuracy.md gives the method."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Tuning:
    # The network is too sure of itself. Evidence is the sigmoid of (logit - even_logit) / temperature.
    even_logit: float
    temperature: float
    # A candidate's mass is the sum of its evidence to this power, times the volume of a cell.
    power: float
    # A finding needs the mass of this section, at full evidence, through this depth or through all that was scanned.
    section_mm2: float
    depth_mm: float
    # A lesion shows on the next slabs too, and most artefacts do not. Mass that they do not bear out counts by this
    # share, and up to this strength.
    alone: float
    most_alone: float
    beside_finding: float  # times the strength of a candidate in a scan that has a finding already
    density_weight: float  # in the outline: evidence that one HU is worth
    moderate_from: float  # strengths; from 1 up to this a finding's confidence is low
    high_from: float


INFARCT = Tuning(
    even_logit=-2.5,
    temperature=2.5,
    power=14,
    section_mm2=5.5,
    depth_mm=18,
    alone=0.2,
    most_alone=0.5,
    beside_finding=1.0,
    density_weight=0.02,
    moderate_from=4,
    high_from=20,
)
BLOOD = Tuning(
    even_logit=-2.5,
    temperature=2.0,
    power=10,
    section_mm2=10,
    depth_mm=15,
    alone=0.3,
    most_alone=inf,  # a contusion can lie within one slab
    beside_finding=3.0,
    density_weight=0.03,
    moderate_from=3,
    high_from=10,
)
DOUBTFUL_LOGITS = (0.0, 6.5)  # while a slab's peak lies between these, a further network reads it
FEW_SLABS = 5  # with more in doubt, two networks are enough, as the slabs bear each other out
LEVEL_FROM_DEGREES = 15.0  # of roll; under this, blending slabs costs more detail than the roll does
LEDGE_SLOPE = 1.3  # how far an infarct can reach past its sections on the next slabs, in slab depths
OLD_LOGIT = -1.0  # added to that of an old infarct, which the network has learnt from inserted ones alone
DELTA = 0.95  # RFCM's threshold, which sets the width of a volume's range

# A click grows over what is like the place clicked, in the network's logits and in density.
CLICK_DENSITY_SHARE = 0.25
CLICK_MIRROR_SHARE = 0.5  # of the mirror side's darkness, which is taken off
CLICK_LEAST_HU, CLICK_LEAST_LOGITS = 3.0, 3.0  # the least contrast that the place is taken to have
CLICK_MOST_LOGITS = 2.0  # above `even_logit`
CLICK_FADE_MM = 80.0
CLICK_REACH_MM = 24.0  # how far the slider can widen an infarct where nothing stands out

# Age. Shares are of the lesion's outline.
OLD_CAVITY_SHARE, OLD_EVIDENCE_SHARE = 0.3, 0.6
RECENT_CAVITY_SHARE, RECENT_EVIDENCE_SHARE = 0.05, 0.05
RECENT_DARKER_HU = 2.0  # than the mirror side
SWOLLEN_FLUID_RATIO = 0.75  # fluid around a recent infarct, over that around its mirror image
