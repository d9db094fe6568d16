"""What a kind of data brings to teaching."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.jobs.cache import StageCache
from medclust_gui.review.run import Run
from medclust_gui.review.state import Group
from medclust_gui.review.teaching.matching import ProposedEvent, Taught, applies, match_clusters
from medclust_gui.review.teaching.prototypes import Described, Prototypes
from medclust_gui.review.teaching.scheme import Region, Scheme


@dataclass(frozen=True, eq=False)
class Named:
    """What the reviewer made of a run's items."""

    codes: np.ndarray  # for each item, an index into the others
    names: list[str]  # empty unless confirmed
    carved: list[bool]


class Teacher(ABC):
    """An example is learnt from its project alone, so the `study` that these methods get may have no source."""

    least_items = 1  # that a name needs to be learnt
    mixed_share = 0.25  # of a cluster, from which its items of another name leave it
    own_settings: tuple[str, ...] = ()  # belong to one case or one computer, and are never carried

    @abstractmethod
    def describe(self, prepared: Any) -> Described: ...

    def named(self, study: Any) -> Named:
        clusters = study.partition.clusters
        names = [each.name if each.confirmed else "" for each in clusters]
        return Named(study.partition.labels, names, [each.carved for each in clusters])

    def settings_to_teach(self, study: Any) -> dict[str, Any]:
        return {name: value for name, value in asdict(study.run.settings).items() if name not in self.own_settings}

    def settings_to_take(self, source: Any, scheme: Scheme) -> dict[str, Any]:
        """Raises a UserError if the examples have nothing to say about this source."""
        return scheme.settings

    def slots(self, study: Any) -> dict[str, int]:
        """The colour of each confirmed name."""
        return {each.name: each.slot for each in reversed(study.partition.clusters) if each.confirmed}

    def learn_regions(self, study: Any) -> tuple[Region, ...]:
        """For data that lies in space."""
        return ()

    def learn_moments(self, study: Any, named: Named) -> Prototypes | None:
        """For data that runs in time."""
        return None

    def undecided_events(self, study: Any) -> tuple[ProposedEvent, ...]:
        """The proposed events that the reader has neither accepted nor labelled otherwise."""
        return ()

    def accepted(self, study: Any, event: ProposedEvent) -> Any:
        """The study with this proposal as the reader's own label."""
        raise NotImplementedError("only data that runs in time has events")

    def lay_over(self, run: Run, scheme: Scheme | None, groups: Sequence[Group], cache: StageCache) -> Run:
        """The run with what the examples suggest for it."""
        return replace(run, taught=self.teach(scheme, run.prepared, run.clustering) if scheme else None)

    def teach(self, scheme: Scheme, prepared: Any, clustering: Clustering) -> Taught:
        return self.matched(scheme, self.describe(prepared), clustering)

    def matched(self, scheme: Scheme, items: Described, clustering: Clustering) -> Taught:
        examples = [example.items for example in scheme.examples if applies(example.items, items.features)]
        if not examples:
            return Taught((), (), {}, 0)
        clusters, parts = match_clusters(examples, items, clustering.labels, clustering.n_clusters, self.mixed_share)
        return Taught(clusters, parts, scheme.slots, len(examples))
