"""The `.medclust` project file, as docs/project-format.md describes it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Protocol

from medclust_gui import __version__
from medclust_gui.cluster.clustering import Clustering
from medclust_gui.jobs.errors import FileError
from medclust_gui.review.archive import read_archive, write_archive
from medclust_gui.review.run import Run
from medclust_gui.review.state import Group, Signature, State

FORMAT_VERSION = 1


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
    sha256: str
    demo: str = ""


@dataclass(frozen=True)
class Headline:
    """A case in one line, for the terminal, the batch spreadsheet and the worklist. It names no patient."""

    text: str
    volume_ml: float | None = None
    urgent: bool = False


@dataclass(frozen=True)
class Project:
    origin: Origin
    state: State
    nearby: Path | None  # where the data would be, had it moved along with the project


def save_project(
    path: Path, origin: Origin, state: State, headline: Headline, private: bool = False, home: Path | None = None
) -> None:
    """Replace `path` in one step. `home` is the folder where the file will end up, if not where it is written."""
    holders: list[Run | Group] = [*([state.run] if state.run else []), *state.groups]
    prepared = list({id(holder.prepared): holder.prepared for holder in holders}.values())

    def record(holder: Run | Group) -> dict[str, Any]:
        parts = {member.name: getattr(holder, member.name) for member in fields(holder)}
        return parts | {"prepared": [id(each) for each in prepared].index(id(holder.prepared))}

    document = {
        "version": FORMAT_VERSION,
        "software": __version__,
        "kind": origin.kind,
        "headline": headline,
        "source": {
            "path": origin.path and str(origin.path),
            "relative_path": origin.path and _relative(origin.path, home or path.parent),
            "demo": origin.demo,
            "options": origin.options,
            "sha256": origin.sha256,
        },
        "settings": state.settings,
        "request": state.request,
        "prepared": prepared,
        "run": state.run and record(state.run),
        "groups": [record(group) for group in state.groups],
        "edits": state.edits,
        "signature": state.signature,
    }
    write_archive(path, document, private)


def _relative(source: Path, folder: Path) -> str | None:
    folder = folder.resolve()
    return Path(os.path.relpath(source, folder)).as_posix() if source.drive == folder.drive else None


def load_project(path: Path, schema_of: Callable[[str], Schema]) -> Project:
    with read_archive(path) as archive:
        document = archive.document
        if document["version"] > FORMAT_VERSION:
            raise FileError(path, f"was saved by MedClust {document['software']}, and needs that version or a later.")
        archive.verify()
        schema, source = schema_of(document["kind"]), document["source"]
        prepared: list[Any] = [archive.convert(part, schema.prepared_type) for part in document["prepared"]]

        def run(part: dict[str, Any]) -> Run:
            return Run(
                part["request"],
                archive.convert(part["settings"], schema.settings_type),
                prepared[part["prepared"]],
                archive.convert(part["clustering"], Clustering),
                tuple(part["suggested"]),
            )

        def group(part: dict[str, Any]) -> Group:
            return archive.convert(part | {"prepared": prepared[part["prepared"]]}, Group[Any])

        state: State = State(
            archive.convert(document["settings"], schema.settings_type),
            archive.convert(document["edits"], schema.edits_type),
            document["request"],
            document["run"] and run(document["run"]),
            tuple(group(part) for part in document["groups"]),
            document["signature"] and archive.convert(document["signature"], Signature),
        )
        options: Any = archive.convert(source["options"], schema.options_type)
        origin = Origin(
            document["kind"], source["path"] and Path(source["path"]), options, source["sha256"], source["demo"]
        )
        return Project(origin, state, source["relative_path"] and (path.parent / source["relative_path"]).resolve())


def peek_project(path: Path) -> tuple[Headline, bool]:
    """A project's headline and whether it is signed, without loading its arrays or its data."""
    with read_archive(path) as archive:
        archive.verify()
        return archive.convert(archive.document["headline"], Headline), archive.document["signature"] is not None
