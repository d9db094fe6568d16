"""All that the anatomy proposes for one reading. A signed case stores it, and so shows what was signed."""

from dataclasses import dataclass, field

from medclust_gui.ct.anatomy.aspects import ProposedAspects
from medclust_gui.ct.anatomy.fitted import Anatomy
from medclust_gui.ct.anatomy.places import Place


@dataclass(frozen=True, eq=False)
class Proposal:
    anatomy: Anatomy | None = None
    aspects: tuple[ProposedAspects, ...] = ()  # one for each side, or none
    places: dict[str, Place] = field(default_factory=dict)  # by the finding's key
    why_not: str = ""  # why there is no anatomy, or no score
