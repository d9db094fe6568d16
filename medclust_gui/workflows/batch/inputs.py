"""The cases that a command's inputs stand for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.formats.ct.files import Format, ScanFile, walk, zip_members
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.settings import Settings
from medclust_gui.workflows.batch.worklist import is_result, projects_for
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.kinds import KINDS


@dataclass(frozen=True)
class Input:
    path: Path  # for a demo, the word that was typed
    options: Settings  # how it is read
    demo: str | None = None

    @property
    def identity(self) -> str:
        """The same however the path is spelt, and from whichever folder."""
        return f"{os.path.realpath(self.path)} {self.options!r}" if self.demo is None else str(self.path)


def find_inputs(words: Sequence[str], kind: Kind, options: Settings, absolute: bool) -> list[Input]:
    """Each case once. Whatever cannot be looked into counts as a case, so that reading it says what is wrong."""
    demos = {"demo": ""} | {f"demo-{name}": name for name in KINDS[kind.name].demos}
    found = []
    for word in words:
        if not word:  # it would mean the working folder, and mostly comes from an unset shell variable
            raise UserError("An input's name is empty.")
        if word in demos:
            found.append(Input(Path(word), options, demos[word]))
        else:
            path = Path(word).absolute() if absolute else Path(word)
            found += _inputs_in(path, kind, options) or [Input(path, options)]
    return list({each.identity: each for each in found}.values())


def kinds_held(path: Path) -> set[str]:
    """The kinds of data that a file, or the files of a folder or zip, appear to be."""
    try:
        if path.is_dir():
            files = [file for _, found in walk(path) for file in found]
        elif path.is_file():
            files = zip_members(path) if ScanFile(path).format() is Format.ZIP else [ScanFile(path)]
        else:
            return set()
        if any(file.format() is Format.DICOM for file in files):
            return {"ct"}
    except (UserError, OSError):
        return set()
    names = [file.path.name.lower() for file in files]
    return {kind for kind, listing in KINDS.items() if any(name.endswith(listing.suffixes) for name in names)}


def _inputs_in(folder: Path, kind: Kind, options: Settings) -> list[Input]:
    try:
        if not folder.is_dir():
            return []
        if projects := projects_for(folder):
            return [Input(project, options) for project in projects]
        return [Input(path, own) for path, own in kind.cases_in(folder, options) if not is_result(path, folder)]
    except (UserError, OSError):
        return []
