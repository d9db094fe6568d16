"""Opening data, demos and projects as studies, and saving them."""

from pathlib import Path
from typing import Any

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import Origin, load_project, save_project
from medclust_gui.review.state import State
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, case_name, is_project, kind_name_of, kind_named
from medclust_gui.workflows.reopening import origin_of, reopened, reopened_demo
from medclust_gui.workflows.study import Study


class SourceError(FileError):
    """A project's data is missing or has changed. Opening it again with `source` set to the right data mends that."""


def open_study(
    path: Path | str, kind: str | None = None, options: Any = None, progress: Progress = SILENT
) -> Study[Any, Any, Any, Any]:
    """Open any supported file, folder or project. `options` is the kind's `options_type`."""
    path = Path(path)
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if is_project(path):
        study = open_project(path, progress=progress)
        if kind not in (None, study.kind.name):
            raise FileError(path, f"is a project of another kind of data ({KINDS[study.kind.name].title}).")
        return study
    reader = kind_named(kind or kind_name_of(path))
    options = options or reader.options_type()
    try:
        source = reader.read(path, options, progress)
        origin = origin_of(reader, source, path.resolve(), reader.settled_options(source, options))
    except OSError as error:
        raise FileError.from_os(error.filename or path, error) from error
    return _fresh(reader, source, origin)


def open_demo(kind: str, name: str = "") -> Study[Any, Any, Any, Any]:
    demos = KINDS[kind].demos
    name = name or next(iter(demos))
    if name not in demos:
        raise UserError(f"There is no demo named {name!r}. Choose from {', '.join(demos)}.")
    maker = kind_named(kind)
    source = maker.demo(name)
    return _fresh(maker, source, origin_of(maker, source, None, maker.options_type(), name))


def open_project(path: Path, source: Path | None = None, progress: Progress = SILENT) -> Study[Any, Any, Any, Any]:
    """Reopen a review. `source` says where its data has moved to."""
    project = load_project(path, kind_named)
    origin = project.origin
    kind = kind_named(origin.kind)
    if origin.path is None:
        return reopened_demo(kind, project)
    problem = f"its data is no longer at {source or origin.path}."
    for place in [source] if source else dict.fromkeys([origin.path, project.nearby]):
        if place is None or not place.exists():
            continue
        try:
            return reopened(kind, project, place, progress)
        except UserError as error:
            problem = str(error)
    raise SourceError(path, problem)


def save_study(study: Study, path: Path | str, private: bool = False, home: Path | None = None) -> None:
    """Replace the project in one step. `private` and `home` are those of `save_project`."""
    path = Path(path)
    if not is_project(path):
        raise FileError(path, f"a project's name must end in {PROJECT_SUFFIX}.")
    save_project(path, study.origin, study.state, study.kind.headline(study), private, home)


def study_name(study: Study) -> str:
    return case_name(study.origin.path) if study.origin.path else f"demo-{study.origin.demo}"


def _fresh(kind: Kind, source: Any, origin: Origin) -> Study:
    return Study(
        kind, source, origin, State((origin.demo and kind.demo_settings) or kind.settings_type(), kind.edits_type())
    )
