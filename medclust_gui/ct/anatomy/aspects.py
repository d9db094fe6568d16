"""Proposes each region of ASPECTS as affected, doubtful or clear, from the findings in it and from its density."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.names import Region, on_side
from medclust_gui.ct.lesion import SIDES

# Tuned on real heads, with and without inserted infarcts. A deep region is small, and is easily spilt into.
DEEP_SHARE, CORTICAL_SHARE, DOUBTFUL_SHARE = 0.4, 0.25, 0.08
# How much darker than the other side a region is affected, and doubtful. Less will do once that side has an infarct.
ALONE_HU, BESIDE_INFARCT_HU = (3.0, 2.2), (2.4, 1.6)
# A region that has lost less than this share of what the darkest has lost may only border on the infarct. The capsule
# is a thin band along the lentiform nucleus, so it must have lost nearly as much as that has.
SPILT, CAPSULE_SPILT = 0.3, 0.7
PUSHED_MM = 3.0  # beyond this shift, the two sides are no longer mirror images


class Call(StrEnum):
    CLEAR = "clear"
    DOUBTFUL = "doubtful"
    AFFECTED = "affected"


@dataclass(frozen=True)
class ProposedRegion:
    name: str
    mean_hu: float | None  # None if none of it is pure tissue
    other_hu: float | None  # of the same region on the other side
    share: float  # held by a recent infarct
    call: Call


@dataclass(frozen=True)
class ProposedAspects:
    side: str
    regions: tuple[ProposedRegion, ...]

    def called(self, call: Call) -> tuple[str, ...]:
        return tuple(region.name for region in self.regions if region.call == call)

    @property
    def score(self) -> int:
        return len(self.regions) - len(self.called(Call.AFFECTED))

    @property
    def lowest(self) -> int:
        """The score if every doubtful region is affected."""
        return len(self.called(Call.CLEAR))


def propose_aspects(
    anatomy: Anatomy, recent: np.ndarray, possible: np.ndarray, other: np.ndarray
) -> tuple[ProposedAspects, ...]:
    """One for each side, from bool cells.

    `recent` holds the recent infarcts, `possible` their doubtful rims and the weak candidates, and `other` whatever
    else explains a change of density: blood, old infarcts and findings that the reader has rejected.
    """
    shares = [
        anatomy.millilitres(anatomy.regions, cells) / anatomy.region_ml.clip(1e-6)
        for cells in (recent, possible, other)
    ]
    held, perhaps, explained = shares
    pushed = anatomy.shift is not None and anatomy.shift.mm > PUSHED_MM

    def judged(side: str, other_side: str) -> ProposedAspects:
        here, there = ([on_side(region, each) for region in Region] for each in (side, other_side))
        hu, other_hu = anatomy.region_hu[here], anatomy.region_hu[there]
        darker = np.where(np.maximum(explained[here], explained[there]) < DOUBTFUL_SHARE, other_hu - hu, 0)
        enough = np.array([CORTICAL_SHARE if region >= Region.M1 else DEEP_SHARE for region in Region])
        affected = held[here] >= enough
        affected_hu, doubtful_hu = BESIDE_INFARCT_HU if affected.any() or (darker >= ALONE_HU[0]).any() else ALONE_HU
        if not pushed:
            affected |= darker >= max(affected_hu, SPILT * np.nanmax([0, *darker]))
            affected[Region.IC - 1] &= not darker[Region.IC - 1] < CAPSULE_SPILT * darker[Region.L - 1]
        doubtful = (held[here] >= DOUBTFUL_SHARE) | (perhaps[here] >= enough) | (darker >= doubtful_hu)
        calls = np.select([affected, doubtful], [Call.AFFECTED, Call.DOUBTFUL], Call.CLEAR)
        regions = (
            ProposedRegion(
                region.name, _rounded(hu[at]), _rounded(other_hu[at]), round(float(held[here[at]]), 3), Call(calls[at])
            )
            for at, region in enumerate(Region)
        )
        return ProposedAspects(side, tuple(regions))

    return judged(*SIDES), judged(*SIDES[::-1])


def _rounded(hu: float) -> float | None:
    return None if np.isnan(hu) else round(float(hu), 1)
