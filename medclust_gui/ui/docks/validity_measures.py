"""What the Validity panel has measured. Each result is computed when it is wanted, and kept for as long as it holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.ui.session import Session
from medclust_gui.workflows import validity
from medclust_gui.workflows.study import Study


@dataclass(frozen=True, eq=False)
class Measure:
    job: Callable[[Study, Progress], Any]
    holds: Callable[[Study, Study], bool]  # whether what was measured on one study is true of the other
    streams: bool = False  # the job yields its result so far, again and again


def _same_but_for_the_count(one: Study, other: Study) -> bool:
    settings = replace(one.run.settings, clusters=other.run.settings.clusters)
    return one.run.prepared is other.run.prepared and settings == other.run.settings


def _same_clustering(one: Study, other: Study) -> bool:
    return one.run is other.run


def _same_clusters(one: Study, other: Study) -> bool:
    labels, others = one.partition.labels, other.partition.labels
    return one.run is other.run and (labels is others or np.array_equal(labels, others))


SWEEP = Measure(validity.sweep_of, _same_but_for_the_count, streams=True)
SILHOUETTES = Measure(validity.silhouette_of, _same_clusters)
STABILITY = Measure(validity.stability_of, _same_clustering)
HISTOGRAM = Measure(lambda study, _: validity.histogram_of(study), _same_clusters)


@dataclass(eq=False)
class Measurement:
    study: Study
    result: Any = None
    problem: str = ""


class Measurements(QObject):
    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._known: dict[Measure, Measurement] = {}

    def get(self, measure: Measure) -> Measurement | None:
        return self._known.get(measure)

    def start(self, measure: Measure) -> Measurement:
        entry = self._known[measure] = Measurement(self._session.study)

        def keep(result: Any) -> None:
            entry.result = result
            self.arrived.emit()

        def fail(error: UserError) -> None:
            entry.problem = str(error)
            self.arrived.emit()

        done, each = (None, keep) if measure.streams else (keep, None)
        self._session.submit(measure, lambda progress: measure.job(entry.study, progress), done, fail, each=each)
        return entry

    def forget_outdated(self) -> None:
        session = self._session
        for measure, entry in list(self._known.items()):
            if not session.has_run or not measure.holds(entry.study, session.study):
                self._forget(measure)

    def forget_failed(self) -> None:
        for measure, entry in list(self._known.items()):
            if entry.problem and entry.result is None:
                self._forget(measure)

    def _forget(self, measure: Measure) -> None:
        del self._known[measure]
        self._session.drop(measure)
