"""What a kind of data brings to the shared loop of open, cluster, review, sign and export."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.settings import Settings
from medclust_gui.jobs.wording import some_of
from medclust_gui.review.colours import cluster_colour
from medclust_gui.review.partition import Partition
from medclust_gui.review.project import Headline, Origin
from medclust_gui.review.run import P, Run, S
from medclust_gui.review.state import E, State
from medclust_gui.review.teacher import Teacher
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kinds import KINDS

if TYPE_CHECKING:
    from medclust_gui.cluster.advice import Meaningful
    from medclust_gui.cluster.sweep import Sweep


class Reviewed(Protocol):
    """What the shared parts of a kind need of a study. Each kind names its own study type as `K`."""

    @property
    def state(self) -> State: ...

    @property
    def run(self) -> Run: ...

    @property
    def partition(self) -> Partition: ...

    def analysed(self, progress: Progress) -> Self: ...


Source = TypeVar("Source")
K = TypeVar("K", bound=Reviewed)


class Kind(ABC, Generic[Source, S, P, E, K]):
    name: str
    options_type: type = Settings  # how to read a file: which series, sheet or encoding
    settings_type: type
    prepared_type: type
    edits_type: type  # called with no arguments, it gives a case without edits
    export_type: type = ExportSettings
    standard_names: tuple[str, ...] = ()
    names_are_proposals = True  # so that an unaided reader gets numbers in their place
    groups_by_place = False  # whether a group can be part of an item, which its teacher then divides for each run
    demo_settings: S | None = None  # where the defaults do not suit the demo
    edition = 2  # raised by the first release that reads some file, or generates a demo, differently
    digest_is_of_files = True  # false where it is of the data as read, so that the files are hashed as well

    # Opening

    @abstractmethod
    def read(self, path: Path, options: Any, progress: Progress) -> Source: ...

    @abstractmethod
    def demo(self, name: str) -> Source: ...

    @abstractmethod
    def digest(self, source: Source) -> str:
        """SHA-256 of the data, the same wherever it is moved. Projects store it, so its recipe never changes."""

    def read_as_of(self, edition: int, path: Path, options: Any, progress: Progress) -> Source:
        """The data as that edition read it, faults included, so that a review lies on what its reviewer saw."""
        return self.read(path, options, progress)

    def demo_as_of(self, edition: int, name: str) -> Source:
        return self.demo(name)

    def layout(self, source: Source) -> str:
        """In a few words, what a review's indices refer to. Projects store it, so its wording never changes."""
        return ""

    def reads_alike(self, before: Source, today: Source) -> bool:
        """Whether two editions made the same of one input."""
        same_values = self.digest_is_of_files or self.digest(before) == self.digest(today)
        return same_values and self.layout(before) == self.layout(today)

    def files_read(self, source: Source) -> Sequence[Path]:
        """The files that the source was read from, where its path is not the only one."""
        return ()

    def warm_up(self) -> None:
        """Load ahead of time whatever the first `read` would wait for."""

    def warm_views(self, study: K) -> None:
        """Work out whatever else its views would wait for."""

    def usual_settings(self, origin: Origin) -> S:
        """Those with which a case opens."""
        return (self.demo_settings if origin.demo else None) or self.settings_type()

    def settled_options(self, source: Source, options: Any) -> Any:
        """Options that read the same data again, with whatever was guessed made explicit."""
        return options

    def cases_in(self, folder: Path, options: Any) -> list[tuple[Path, Any]]:
        """The cases that a folder given to the command line stands for, each with the options that read it."""
        suffixes = KINDS[self.name].suffixes
        files = sorted(each for each in folder.rglob("[!.~]*") if each.name.lower().endswith(suffixes))
        return [(path, options) for path in files or [folder]]

    # Analysis

    @abstractmethod
    def prepare(self, source: Source, settings: S, edits: E, cache: StageCache, progress: Progress) -> P:
        """Turn the source into items. Return the cached object itself when only the clustering's settings changed."""

    def suggest(self, prepared: P, clustering: Clustering) -> tuple[str, ...]:
        return numbered_names(clustering)

    def suggest_for(self, study: K, prepared: P, clustering: Clustering) -> tuple[str, ...]:
        """For a kind whose names also depend on the reader's edits."""
        return self.suggest(prepared, clustering)

    @abstractmethod
    def carry(self, old: P, members: np.ndarray, new: P) -> np.ndarray:
        """Which items of `new` lie where the members of `old` lie in the source."""

    def settle(self, before: S, wanted: S, given: Sequence[str]) -> S:
        """Let the settings that were `given` bring others along."""
        return wanted

    def meaningful_count(self, study: K, sweep: "Sweep") -> "Meaningful | None":
        """The number of clusters that the kind's own knowledge advises, beside the indices."""
        return None

    def teacher(self) -> Teacher:
        """How this kind's names pass from one case to the next."""
        raise UserError(f"{KINDS[self.name].title} cannot be taught by examples.")

    def without_proposals(self, prepared: P) -> P:
        """The same items with none of the algorithm's findings, for a reader who is to work unaided."""
        return prepared

    # Review

    def check_name(self, name: str) -> None:
        """Raise a UserError for a name that no cluster may have."""

    def colours(self, study: K) -> list[str]:
        """A taught name has its colour on every cluster that bears it, but not on the halves of one just split."""
        run = study.state.run
        taught = run.taught.slots if run and run.taught else {}
        return [
            cluster_colour(taught.get(each.name, each.slot) if each.confirmed or not each.group else each.slot)
            for each in study.partition.clusters
        ]

    @abstractmethod
    def cluster_facts(self, study: K) -> dict[str, Sequence[float]]:
        """A few short columns for the list of clusters: heading, then one number a cluster. Must be quick."""

    def undecided(self, study: K) -> str:
        """What stands in the way of signing, if anything."""
        return ""

    def contradictions(self, study: K) -> list[str]:
        """Where the reader's own decisions disagree. Signing asks about these."""
        return []

    def suggestions(self, study: K) -> list[str]:
        """What would be signed although the reader has not confirmed it, a sentence each."""
        waiting = [each.name for each in study.partition.clusters if not each.confirmed] if study.state.run else []
        lines = [f"Cluster names not confirmed: {some_of(dict.fromkeys(waiting))}."] if waiting else []
        if study.state.run and study.state.run.taught and (events := self.teacher().undecided_events(study)):
            names = some_of(dict.fromkeys(each.name for each in events))
            lines.insert(0, f"Proposed by the examples and not accepted, so not among your events: {names}.")
        return lines

    def edits_to_sign(self, study: K) -> E:
        """The edits as they are stored with a signature. A kind adds what it would otherwise work out again."""
        return study.state.edits

    def labels(self, study: K) -> np.ndarray:
        """The result with every edit applied. A signature keeps a copy."""
        return study.partition.labels

    # Telling and exporting

    def identity(self, source: Source) -> dict[str, str]:
        """What names the patient, for the screen and the report only."""
        return {}

    def anonymised(self, study: K, export: ExportSettings) -> K:
        """The study as an anonymous export may show it."""
        return study

    @abstractmethod
    def description(self, study: K) -> dict[str, str]:
        """A few facts about the data that name no patient. Also called before there is a run."""

    def notes(self, study: K) -> tuple[str, ...]:
        """What reading and preparing left out or found odd. Also called before there is a run."""
        return ()

    @abstractmethod
    def headline(self, study: K) -> Headline:
        """Also called before there is a run."""

    def details(self, study: K) -> list[str]:
        """A few lines that the command line prints under the headline."""
        return []

    @abstractmethod
    def summary(self, study: K) -> dict[str, Any]:
        """This kind's keys of summary.json."""

    @abstractmethod
    def sheets(self, study: K, export: Any) -> list[Sheet]:
        """Result tables. Each becomes NAME.csv, and a sheet of tables.xlsx on request."""

    def write_files(self, study: K, folder: Path, export: Any, progress: Progress) -> list[str]:
        """Write whatever else this kind exports, and return any notes on it."""
        return []

    def denoising_sample(self, study: K, position: Any, settings: S) -> "DenoisingSample | None":
        """A piece of the data at the view's position, before and after the pipeline's own denoising."""
        return None


@dataclass(frozen=True, eq=False)
class DenoisingSample:
    before: np.ndarray  # 1-D or 2-D
    after: np.ndarray
    caption: str
    unit: str = ""
    shown_range: tuple[float, float] | None = None  # of the grey scale, for an image
    step: float = 1.0  # seconds a sample, for a signal
    sides: tuple[str, str] = ("", "")  # what lies at an image's left and right edge


def numbered_names(clustering: Clustering) -> tuple[str, ...]:
    return tuple(f"Cluster {number + 1}" for number in range(len(clustering.centres)))


def _cluster(study: K, _: Settings, progress: Progress) -> K:
    return study.analysed(progress)


@dataclass(frozen=True)
class Command(Generic[K]):
    """What `medclust NAME` does between opening a case and exporting it."""

    kind: Kind[Any, Any, Any, Any, K]
    extra_type: type = Settings  # settings beyond the kind's own
    analyse: Callable[[K, Any, Progress], K] = _cluster
    clusters: bool = True  # false leaves out the flags that only a clustering has
    warm_up: Callable[[], None] = lambda: None  # needs no case, so it runs while one is being read
