"""The `.medclust` project file, as docs/project-format.md describes it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from medclust_gui import __version__
from medclust_gui.jobs.errors import FileError
from medclust_gui.review.archive import Archive, read_archive, write_archive
from medclust_gui.review.migrations import FORMAT_VERSION, upgrade, upgrade_shared
from medclust_gui.review.migrations.document import OldDocument
from medclust_gui.review.run import P, Run, S
from medclust_gui.review.state import E, Group, Signature, State
from medclust_gui.review.teaching.scheme import Scheme

Options = TypeVar("Options")


class Schema(Protocol):
    """The types that one kind of data stores."""

    options_type: type
    settings_type: type
    prepared_type: type
    edits_type: type


@dataclass(frozen=True)
class Origin:
    """Where a case's data came from."""

    kind: str
    path: Path | None  # None for a demo
    options: Any  # how it was read
    sha256: str  # the kind's digest of the data
    demo: str = ""
    edition: int = 1  # of the kind's reader, or of its demo's generator
    files_sha256: str = ""  # of the files' bytes, where `sha256` is of the data as read
    layout: str = ""  # how the data was laid out; empty if unknown
    note: str = ""  # what was found on reopening; not stored


@dataclass(frozen=True)
class Headline:
    """A case in one line, for the terminal, the batch spreadsheet and the worklist. It names no patient."""

    text: str
    volume_ml: float | None = None
    urgent: bool = False
    finding: str = ""  # `text` in two or three words, for a table's cell
    blood_ml: float | None = None
    score: str = ""  # such as "ASPECTS 7"
    coverage: float | None = None  # share of a whole brain, set only when part of it is missing


@dataclass(frozen=True)
class Project:
    origin: Origin
    state: State
    nearby: Path | None  # where the data would be, had it moved along with the project
    software: str  # the version that saved it


@dataclass(frozen=True)
class Glance:
    """What a list shows of a project, and what finds its data."""

    kind: str
    headline: Headline
    reviewer: str | None  # None in a draft
    signed_at: str  # ISO 8601; empty in a draft
    places: tuple[Path, ...]  # where the data was, then where it would be nearby; none for a demo
    options: dict[str, Any]  # how it was read, as stored
    sha256: str  # of its data


@dataclass(frozen=True)
class _Source(Generic[Options]):
    path: str | None
    relative_path: str | None
    demo: str
    options: Options
    sha256: str
    edition: int
    files_sha256: str
    layout: str


@dataclass(frozen=True)
class _Document(Generic[Options, S, P, E]):
    """What `project.json` holds. In the run and the groups, `prepared` is an index into the list of that name."""

    version: int
    software: str
    kind: str
    headline: Headline
    source: _Source[Options]
    settings: S
    request: str
    prepared: tuple[P, ...]
    run: Run[S, Any] | None
    groups: tuple[Group[Any], ...]
    edits: E
    signature: Signature | None
    scheme: Scheme | None
    unaided: bool


def document_type(schema: Schema) -> type[_Document[Any, Any, Any, Any]]:
    generic: Any = _Document
    return generic[schema.options_type, schema.settings_type, schema.prepared_type, schema.edits_type]


def save_project(
    path: Path, origin: Origin, state: State, headline: Headline, private: bool = False, home: Path | None = None
) -> None:
    """Replace `path` in one step. `home` is the folder where the file will end up, if not where it is written."""
    holders: list[Run | Group] = [*([state.run] if state.run else []), *state.groups]
    prepared = {id(holder.prepared): holder.prepared for holder in holders}
    index = {key: at for at, key in enumerate(prepared)}
    source = _Source(
        path=str(origin.path) if origin.path else None,
        relative_path=_relative(origin.path, home or path.parent) if origin.path else None,
        demo=origin.demo,
        options=origin.options,
        sha256=origin.sha256,
        edition=origin.edition,
        files_sha256=origin.files_sha256,
        layout=origin.layout,
    )
    document = _Document(
        version=FORMAT_VERSION,
        software=__version__,
        kind=origin.kind,
        headline=headline,
        source=source,
        settings=state.settings,
        request=state.request,
        prepared=tuple(prepared.values()),
        run=replace(state.run, prepared=index[id(state.run.prepared)]) if state.run else None,
        groups=tuple(replace(group, prepared=index[id(group.prepared)]) for group in state.groups),
        edits=state.edits,
        signature=state.signature,
        scheme=state.scheme,
        unaided=state.unaided,
    )
    write_archive(path, document, private)


def _relative(source: Path, folder: Path) -> str | None:
    folder = folder.resolve()
    return Path(os.path.relpath(source, folder)).as_posix() if source.drive == folder.drive else None


def load_project(path: Path, schema_of: Callable[[str], Schema]) -> Project:
    with read_archive(path) as archive:
        stored = _verified(archive, path)
        schema = schema_of(stored["kind"])
        upgrade(OldDocument(stored, archive.array))
        document = archive.convert(stored, document_type(schema))
        run, prepared, source = document.run, document.prepared, document.source
        state: State = State(
            document.settings,
            document.edits,
            document.request,
            replace(run, prepared=prepared[run.prepared]) if run else None,
            tuple(replace(group, prepared=prepared[group.prepared]) for group in document.groups),
            document.signature,
            document.scheme,
            document.unaided,
        )
    origin = Origin(
        kind=document.kind,
        path=Path(source.path) if source.path else None,
        options=source.options,
        sha256=source.sha256,
        demo=source.demo,
        edition=source.edition,
        files_sha256=source.files_sha256,
        layout=source.layout,
    )
    return Project(origin, state, _nearby(path, source), document.software)


def glance_at(path: Path) -> Glance:
    """Loads neither the project's arrays nor its data."""
    with read_archive(path) as archive:
        stored = _verified(archive, path)
        upgrade_shared(OldDocument(stored, archive.array))
        source, signature = archive.convert(stored["source"], _Source[Any]), stored["signature"]
        places = [Path(source.path) if source.path else None, _nearby(path, source)]
        return Glance(
            kind=stored["kind"],
            headline=archive.convert(stored["headline"], Headline),
            reviewer=signature["reviewer"] if signature else None,
            signed_at=signature["time"] if signature else "",
            places=tuple(dict.fromkeys(filter(None, places))),
            options=source.options,
            sha256=source.sha256,
        )


def _verified(archive: Archive, path: Path) -> dict[str, Any]:
    stored = archive.document
    if stored["version"] > FORMAT_VERSION:
        raise FileError(path, f"was saved by MedClust {stored['software']}, and needs that version or a later.")
    archive.verify()
    return stored


def _nearby(project: Path, source: _Source) -> Path | None:
    return (project.parent / source.relative_path).resolve() if source.relative_path else None
