"""Finds a project's data again, and reads it as it was read when the review was made."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from medclust_gui.jobs.digests import files_digest
from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.project import Origin, Project
from medclust_gui.review.state import State, new_request
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.study import Study

READ_DIFFERENTLY = (
    "This case is shown as it was reviewed. A new analysis would read the data differently, "
    "because reading has been improved since. To start one, open the data itself."
)


def origin_of(kind: Kind, source: Any, path: Path | None, options: Any, demo: str = "") -> Origin:
    """All that lets a later version know this data again."""
    files = _files_digest(kind, source, path) if path else ""
    return Origin(kind.name, path, options, kind.digest(source), demo, kind.edition, files, kind.layout(source))


def reopened(kind: Kind, project: Project, place: Path, progress: Progress) -> Study:
    """Raises a UserError, worded to follow the project's name, unless `place` holds the data that was reviewed."""
    origin, older = project.origin, project.origin.edition < kind.edition
    try:
        source = kind.read_as_of(origin.edition, place, origin.options, progress.part(0, 0.5 if older else 1))
    except (UserError, OSError) as error:
        cause = FileError.from_os(error.filename or place, error) if isinstance(error, OSError) else error
        raise UserError(f"its data could not be read. {cause}") from error
    same_digest = kind.digest(source) == origin.sha256
    if not same_digest and not (origin.files_sha256 and origin.files_sha256 == _files_digest(kind, source, place)):
        raise UserError(f"the data at {place} is not the data that was reviewed: it has changed, or is another case.")
    # For a scan an equal digest already places every voxel, in whatever format it now comes.
    if origin.layout not in ("", kind.layout(source)) and (kind.digest_is_of_files or not same_digest):
        raise UserError(
            f"the data at {place} has not changed, but was read as {origin.layout}, and is now read as "
            f"{kind.layout(source)}. Open the project with the version that saved it, MedClust {project.software}."
        )
    differs = not same_digest or (older and not _read_alike_today(kind, source, place, origin, progress.part(0.5, 1)))
    origin = replace(origin, path=place.resolve(), note=READ_DIFFERENTLY if differs else "")
    return Study(kind, source, origin, project.state)


def reopened_demo(kind: Kind, project: Project) -> Study:
    """A demo is generated again. If that gives other data, the signature goes, and what still fits is kept."""
    origin, state = project.origin, project.state
    source = kind.demo_as_of(origin.edition, origin.demo)
    if kind.digest(source) == origin.sha256:
        return Study(kind, source, origin, state)
    source = kind.demo(origin.demo)
    today = origin_of(kind, source, None, origin.options, origin.demo)
    note = f"The demo is no longer generated as MedClust {project.software} made it."
    if state.signature:
        note += f" What {state.signature.reviewer} signed on {state.signature.when} was other data, so this is a draft."
    if today.layout == origin.layout:
        note += " The names and corrections are kept: check them."
        state = state.changed(request=new_request())
    else:
        note += " The names and corrections no longer fit. They stay in the project file unless you save over it."
        state = State(kind.demo_settings or kind.settings_type(), kind.edits_type())
    return Study(kind, source, replace(today, note=note), state)


def _files_digest(kind: Kind, source: Any, path: Path) -> str:
    if kind.digest_is_of_files:
        return ""
    files = kind.files_read(source) or ([path] if path.is_file() else [])
    return files_digest(list(dict.fromkeys(files)), ordered=False) if files else ""


def _read_alike_today(kind: Kind, source: Any, place: Path, origin: Origin, progress: Progress) -> bool:
    try:
        return kind.reads_alike(source, kind.read(place, origin.options, progress))
    except UserError:
        return False
