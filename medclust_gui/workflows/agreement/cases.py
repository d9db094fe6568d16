"""Opens the readers' reviews of one case and sets them against each other."""

from dataclasses import dataclass
from itertools import combinations
from math import nan
from pathlib import Path

import numpy as np

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.opinions import NOTHING, Crossed, Opinions, square_table
from medclust_gui.review.project import Project, load_project
from medclust_gui.review.reliability import kappa
from medclust_gui.workflows.agreement.readings import SharedCase
from medclust_gui.workflows.kinds import is_project
from medclust_gui.workflows.opening import open_project
from medclust_gui.workflows.registry import kind_named, opinions_of
from medclust_gui.workflows.study import Study

Pair = tuple[int, int]  # of readers


@dataclass(frozen=True, eq=False)
class ComparedCase:
    case: SharedCase
    crossed: dict[Pair, Crossed]
    marked: dict[int, float]  # by reader: how much bears any name
    scores: dict[int, int]  # by reader: the ASPECTS, where given
    opinions: Opinions | None  # in the order of the case's readings; a scan's are too large to keep

    @property
    def dice(self) -> float:
        """The mean over the pairs of readers of whom either marks anything."""
        return mean_of([dice_of(each) for each in self.crossed.values()])

    @property
    def kappa(self) -> float:
        return mean_of([kappa(square_table(each)).value for each in self.crossed.values()])

    @property
    def disputed(self) -> float:
        """The millilitres, seconds or rows that two readers name differently, on average."""
        return mean_of([disputed_in(each) for each in self.crossed.values()])

    def farthest_from(self, reader: int) -> int:
        disputed = {sum(pair) - reader: disputed_in(each) for pair, each in self.crossed.items() if reader in pair}
        return max(disputed, key=disputed.__getitem__)


def dice_of(crossed: Crossed) -> float:
    marked = sum(size * sum(name != NOTHING for name in names) for names, size in crossed.items())
    shared = sum(size for (first, second), size in crossed.items() if first == second != NOTHING)
    return 2 * shared / marked if marked else nan


def disputed_in(crossed: Crossed) -> float:
    return sum(size for (first, second), size in crossed.items() if first != second)


def mean_of(values: list[float]) -> float:
    """Of those that are defined."""
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else nan


def compare_case(kind: str, case: SharedCase, progress: Progress) -> ComparedCase:
    readers = list(case.readings)
    opinions = opinions_of(kind, _opened(kind, [reading.path for reading in case.readings.values()], progress))
    places = combinations(range(len(readers)), 2)
    return ComparedCase(
        case,
        {(readers[first], readers[second]): opinions.crossed(first, second) for first, second in places},
        {reader: float(opinions.sizes[codes > 0].sum()) for reader, codes in zip(readers, opinions.codes, strict=True)},
        {reader: score for reader, score in zip(readers, opinions.scores, strict=False) if score is not None},
        None if kind == "ct" else opinions,
    )


def _opened(kind: str, paths: list[Path], progress: Progress) -> list[Study | Path]:
    """The data is read once, from wherever any reader's project finds it."""
    projects = {path: load_project(path, kind_named) for path in paths if is_project(path)}
    for path, project in projects.items():
        if project.state.stale:
            raise FileError(path, "has no clusters that answer to its settings.")
    all_signed = len(projects) == len(set(paths)) and all(each.state.signature for each in projects.values())
    if not projects or (kind == "ct" and all_signed):  # a signature holds a scan's labels
        return [_over(None, projects[path]) if path in projects else path for path in paths]
    found = _first_that_opens(list(projects), progress)

    def study_at(path: Path) -> Study:
        origin, known = projects[path].origin, found.origin
        if (origin.sha256, origin.edition, origin.options) == (known.sha256, known.edition, known.options):
            return _over(found.source, projects[path])
        if known.path is None:
            raise FileError(path, "is of a demo that is no longer generated in the same way.")
        return open_project(path, known.path, progress)

    return [study_at(path) if path in projects else path for path in paths]


def _over(source: object, project: Project) -> Study:
    return Study(kind_named(project.origin.kind), source, project.origin, project.state)


def _first_that_opens(projects: list[Path], progress: Progress) -> Study:
    try:
        return open_project(projects[0], progress=progress)
    except UserError:
        if len(projects) == 1:
            raise
        return _first_that_opens(projects[1:], progress)
