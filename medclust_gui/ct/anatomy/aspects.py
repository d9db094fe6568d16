"""Proposes each region of ASPECTS as affected, doubtful or clear, from the findings in it and from its density."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.names import Region, on_side
from medclust_gui.ct.lesion import SIDES

# Tuned on real heads, with and without inserted infarcts. A deep region is small, and is easily spilt into.
DEEP_SHARE, CORTICAL_SHARE, DOUBTFUL_SHARE = 0.4, 0.25, 0.08
DARKER_HU, DOUBTFULLY_DARKER_HU = 3.0, 2.2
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

    def judged(region: Region, side: str, other_side: str) -> ProposedRegion:
        here, there = on_side(region, side), on_side(region, other_side)
        comparable = max(explained[here], explained[there]) < DOUBTFUL_SHARE
        darker = anatomy.region_hu[there] - anatomy.region_hu[here] if comparable else 0.0
        enough = CORTICAL_SHARE if region >= Region.M1 else DEEP_SHARE
        if held[here] >= enough or (darker >= DARKER_HU and not pushed):
            call = Call.AFFECTED
        elif held[here] >= DOUBTFUL_SHARE or perhaps[here] >= enough or darker >= DOUBTFULLY_DARKER_HU:
            call = Call.DOUBTFUL
        else:
            call = Call.CLEAR
        densities = (None if np.isnan(hu) else round(hu, 1) for hu in anatomy.region_hu[[here, there]].tolist())
        return ProposedRegion(region.name, next(densities), next(densities), round(float(held[here]), 3), call)

    return tuple(
        ProposedAspects(side, tuple(judged(region, side, other_side) for region in Region))
        for side, other_side in (SIDES, SIDES[::-1])
    )
