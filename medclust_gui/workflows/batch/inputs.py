"""The cases that a command's inputs stand for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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


def _inputs_in(folder: Path, kind: Kind, options: Settings) -> list[Input]:
    try:
        if not folder.is_dir():
            return []
        if projects := projects_for(folder):
            return [Input(project, options) for project in projects]
        return [Input(path, own) for path, own in kind.cases_in(folder, options) if not is_result(path, folder)]
    except (UserError, OSError):
        return []
