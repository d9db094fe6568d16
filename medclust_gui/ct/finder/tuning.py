"""Every number of the finder that was tuned, on cross-validation folds only. docs/accuracy.md gives the method."""

from dataclasses import dataclass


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
    alone: float  # the share of its mass that a cell keeps when the next slabs show nothing there
    beside_finding: float  # times the strength of a candidate in a scan that has a finding already
    density_weight: float  # in the outline: evidence that one HU is worth
    moderate_from: float  # strengths; from 1 up to this a finding's confidence is low
    high_from: float


INFARCT = Tuning(-2.0, 2.5, 10, 21, 15, 0.3, 1.5, 0.01, 2, 5)
BLOOD = Tuning(-2.5, 2.0, 10, 12, 15, 0.3, 3.0, 0.02, 2, 5)

# The swelling around a bleed looks like an infarct. A candidate that lies mostly this near to blood stays weak.
RIM_MM, RIM_SHARE = 10.0, 0.4

# A click: what stands in for evidence where the network saw nothing.
CLICK_LOGIT_SPAN = 3.0
CLICK_DENSITY, CLICK_MIRROR, CLICK_LEAST_HU, CLICK_TOP = 0.25, 0.5, 3.0, 2.0
CLICK_FADE_MM = 80.0
CLICK_REACH_MM = 24.0

# Age. Shares are of the lesion's outline.
OLD_CAVITY_SHARE, OLD_EVIDENCE_SHARE = 0.3, 0.6
RECENT_CAVITY_SHARE, RECENT_EVIDENCE_SHARE = 0.05, 0.05
SWOLLEN_FLUID_RATIO = 0.75  # fluid around a recent infarct, over that around its mirror image
OLD_LOGIT = -2.0  # added to that of an old infarct, which the network has learnt from inserted ones alone
