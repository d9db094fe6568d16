"""One case at one moment. Every decision returns a new study, so workers and undo can hold on to any of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any, Generic, Self
from weakref import WeakKeyDictionary

import numpy as np

from medclust_gui import SOFTWARE
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import changed_settings
from medclust_gui.jobs.wording import counted
from medclust_gui.review.naming import Naming, clean_name
from medclust_gui.review.partition import Partition, resolve
from medclust_gui.review.project import Origin
from medclust_gui.review.run import P, Run, S
from medclust_gui.review.state import E, Group, Signature, State, new_request
from medclust_gui.review.taught_notes import teaching_notes
from medclust_gui.review.teaching.scheme import Scheme
from medclust_gui.workflows.kind import Kind, Source, numbered_names


@dataclass(frozen=True, eq=False)
class _Memory:
    """Shared by all moments of one case."""

    stages: StageCache = field(default_factory=StageCache)
    views: StageCache = field(default_factory=StageCache)
    carried: WeakKeyDictionary = field(default_factory=WeakKeyDictionary)


@dataclass(frozen=True, eq=False, repr=False)
class Study(Generic[Source, S, P, E]):
    kind: "Kind[Source, S, P, E, Study[Source, S, P, E]]"
    source: Source
    origin: Origin
    state: State[S, P, E]
    _memory: _Memory = field(default_factory=_Memory)
    _shows_stale: bool = False
    # For quick results only, so that the window can ask while `cache` is busy with a long stage.
    views: StageCache = field(init=False)

    def __post_init__(self) -> None:
        # Its own, or a worker on another moment of the case could change what the window gets between two calls.
        object.__setattr__(self, "views", StageCache(self._memory.views))

    def __reduce__(self) -> tuple[Any, ...]:
        """For a script's worker processes. The caches stay behind."""
        return type(self), (self.kind, self.source, self.origin, self.state)

    def __repr__(self) -> str:
        result = "not analysed" if self.state.run is None else "stale"
        if not self.state.stale:
            result = counted(len(self.partition.clusters), "cluster")
        return f"<Study of {self.kind.name}: {result}; {self.status}>"

    @property
    def cache(self) -> StageCache:
        return self._memory.stages

    @property
    def run(self) -> Run[S, P]:
        if self.state.run is None:
            raise UserError("This case has not been clustered yet. Call analysed() first.")
        if self.state.stale and not self._shows_stale:
            raise UserError("The result is not yet that of the present settings. Call analysed() first.")
        return self.state.run

    @cached_property
    def partition(self) -> Partition:
        run, groups = self.run, self.state.groups
        return self.views.get("partition", (run, groups), lambda: resolve(run, groups, self._members))

    @cached_property
    def labels(self) -> np.ndarray:
        signature = self.state.signature
        return signature.labels if signature else self.kind.labels(self)

    @property
    def status(self) -> str:
        signature = self.state.signature
        return f"Signed by {signature.reviewer}, {signature.when}" if signature else "DRAFT, not signed"

    @property
    def notes(self) -> tuple[str, ...]:
        study = self.showing_stale()
        notes = (*filter(None, [self.origin.note]), *self.kind.notes(study))
        if self.state.unaided:
            notes += ("Read unaided: the algorithm's findings and suggestions were withheld.",)
        if self.state.run is None:
            return notes
        misfits = [
            f"“{name}” no longer fits any cluster. It stays on the items it was given to."
            for name in dict.fromkeys(group.name for group in study.partition.misfits)
        ]
        return (*notes, *study.run.clustering.notes, *misfits, *teaching_notes(study.run, study.partition))

    def at(self, state: State[S, P, E]) -> Self:
        return replace(self, state=state)

    def showing_stale(self) -> Self:
        """For views, which keep the earlier result in sight while the next is worked out. Scripts are refused it."""
        return self if self._shows_stale else replace(self, _shows_stale=True)

    def _changed(self, **changes: Any) -> Self:
        return self.at(self.state.changed(**changes))

    def _members(self, group: Group[P]) -> np.ndarray:
        prepared = self.run.prepared
        if group.prepared is prepared:
            return group.members
        known = self._memory.carried.setdefault(group, WeakKeyDictionary())
        if prepared not in known:
            known[prepared] = self.kind.carry(group.prepared, group.members, prepared)
        return known[prepared]

    # Analysis

    def with_settings(self, **changes: Any) -> Self:
        """The same study wanting other settings. `analysed` then brings the run up to date."""
        before = self.state.settings
        wanted = self.kind.settle(before, changed_settings(before, changes), list(changes))
        return self if wanted == before else self._changed(settings=wanted, request=new_request())

    def analysed(self, progress: Progress = SILENT) -> Self:
        if not self.state.stale:
            return self
        settings = self.state.settings
        prepared = self.kind.prepare(self.source, settings, self.state.edits, self.cache, progress.part(0, 0.8))
        if self.state.unaided:
            prepared = self.cache.get("unaided", prepared, partial(self.kind.without_proposals, prepared))
        clustering = fit_cmeans(prepared.space, settings, prepared.weights, progress=progress.part(0.8, 1))
        return self._with_run(prepared, clustering)

    def warmed(self) -> Self:
        """Work out now what the views will ask for, such as names carried to new items, which can be slow at first."""
        study = self.showing_stale()
        if study.state.run is not None:
            study.kind.cluster_facts(study)
            study.kind.headline(study)
        _ = study.notes
        study.kind.warm_views(study)
        return study

    def adopting(self, settings: S, clustering: Clustering) -> Self:
        """Take up a clustering that a sweep or a comparison has already made."""
        wanting = self._changed(settings=settings, request=new_request())
        return wanting._with_run(self.run.prepared, clustering)

    def taught(self, scheme: Scheme | None) -> Self:
        """With names suggested by these examples, now and after every later run. The settings stay as they are."""
        if scheme is not None and self.state.unaided:
            raise UserError("This case is being read unaided, so it takes no suggestions from examples.")
        study = self._changed(scheme=scheme)
        if self.state.stale:
            return study
        return study._changed(run=study._taught(self.run))

    def _taught(self, run: Run[S, P]) -> Run[S, P]:
        state = self.state
        if state.scheme is None and not (state.groups and self.kind.groups_by_place):
            return replace(run, taught=None)
        return self.kind.teacher().lay_over(run, state.scheme, state.groups, self.cache)

    def _with_run(self, prepared: P, clustering: Clustering) -> Self:
        state, kind = self.state, self.kind
        numbered = state.unaided and kind.names_are_proposals
        names = numbered_names(clustering) if numbered else kind.suggest_for(self, prepared, clustering)
        return self._changed(run=self._taught(Run(state.request, state.settings, prepared, clustering, names)))

    # Decisions

    def edited(self, reanalyse: bool = False, **changes: Any) -> Self:
        """Change fields of the kind's edits. Pass `reanalyse` when `prepare` depends on them."""
        edits: Any = self.state.edits
        return self._changed(
            edits=replace(edits, **changes), request=new_request() if reanalyse else self.state.request
        )

    def named(self, names: Mapping[int, str]) -> Self:
        for name in names.values():
            self.kind.check_name(clean_name(name))
        return self._changed(groups=self._naming.name(names))

    def all_confirmed(self) -> Self:
        """What resembles no example has no name to confirm."""
        clusters = enumerate(self.partition.clusters)
        waiting = {at: each.name for at, each in clusters if not (each.confirmed or each.unlike_examples)}
        return self.named(waiting) if waiting else self

    def merged(self, clusters: Sequence[int]) -> Self:
        return self._changed(groups=self._naming.merge(clusters))

    def split(self, cluster: int, progress: Progress = SILENT) -> Self:
        return self._changed(groups=self._naming.split(cluster, progress))

    def released(self, clusters: Sequence[int]) -> Self:
        return self._changed(groups=self._naming.release(clusters))

    def without_misfits(self) -> Self:
        return self._changed(groups=tuple(group for group in self.state.groups if group not in self.partition.misfits))

    @property
    def _naming(self) -> Naming:
        return Naming(self.run, self.partition, self.state.groups)

    def check_signable(self) -> None:
        if self.state.stale:
            raise UserError("The result shown is not yet that of the present settings, so it cannot be signed.")
        if undecided := self.kind.undecided(self):
            raise UserError(undecided)

    def signed(self, reviewer: str, comment: str = "") -> Self:
        self.check_signable()
        if not reviewer.strip():
            raise UserError("Signing needs the reviewer's name.")
        signature = Signature(
            reviewer=" ".join(reviewer.split()),
            time=datetime.now().astimezone().isoformat(timespec="seconds"),
            comment=comment.strip(),
            settings=self.run.settings.in_words(),
            software=SOFTWARE,
            input_sha256=self.origin.sha256,
            labels=self.labels,
        )
        return self.at(replace(self.state, edits=self.kind.edits_to_sign(self), signature=signature))
