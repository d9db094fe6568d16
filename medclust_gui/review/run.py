"""What the algorithm proposed."""

from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.review.teaching.matching import Taught


class Prepared(Protocol):
    """A source turned into items. It also places those items in the source, in whatever way suits its kind."""

    @property
    def space(self) -> np.ndarray:
        """(items, features): what is clustered."""

    @property
    def weights(self) -> np.ndarray | None:
        """How often each item occurs."""

    @property
    def sizes(self) -> np.ndarray:
        """The millilitres, seconds or rows that each item stands for."""


S = TypeVar("S", bound=ClusterSettings)
P = TypeVar("P", bound=Prepared)


@dataclass(frozen=True, eq=False)
class Run(Generic[S, P]):
    request: str  # the request of the state that it answers
    settings: S
    prepared: P = field(repr=False)
    clustering: Clustering
    suggested: tuple[str, ...]  # a name for each cluster
    taught: Taught | None = None  # what examples suggest in their place
