"""What the window makes of the files and folders that it is given: one case, a batch to run, or one to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.batch.inputs import Input, find_inputs, kinds_held
from medclust_gui.workflows.kinds import KINDS, case_name, is_project, kind_name_of
from medclust_gui.workflows.registry import kind_named


@dataclass(frozen=True)
class Several:
    """Cases that have yet to be analysed."""

    paths: Sequence[Path]
    kind: str
    cases: Sequence[Input]

    @property
    def usual_output(self) -> Path:
        """Beside the data, never within it, and the same each time so that the batch resumes."""
        first = self.paths[0]
        return first.parent / (f"{case_name(first)}-results" if len(self.paths) == 1 else "results")


def cases_at(paths: Sequence[Path], progress: Progress) -> Several:
    """Those of the first kind of data that is there, head CT before EEG before tables."""
    held = {kind for path in paths for kind in _kinds_at(path)}
    name = next((kind for kind in KINDS if kind in held), "ct")
    kind = kind_named(name)
    words = [str(path) for path in paths if len(paths) == 1 or not is_project(path)]
    return Several(paths, name, find_inputs(words, kind, kind.options_type(), progress=progress))


def _kinds_at(path: Path) -> set[str]:
    return kinds_held(path) if path.is_dir() else {kind_name_of(path)}
