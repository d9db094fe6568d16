"""The cases that a command's inputs stand for."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from medclust_gui.formats.ct.files import Format, ScanFile, walk, zip_members
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import holds_a_result
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.jobs.settings import Settings
from medclust_gui.workflows.batch.worklist import is_result, projects_for, projects_in, read_entry
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.kinds import KINDS, is_project


@dataclass(frozen=True)
class Input:
    path: Path  # for a demo, the word that was typed
    options: Settings  # how it is read
    demo: str | None = None
    name: str = ""  # where that of `path` would not tell it from the others
    files: tuple[Path, ...] = ()  # its own, where `path` holds other cases too
    problem: str = ""  # why it cannot be read, if that is known already

    @property
    def identity(self) -> str:
        """The same however the path is spelt, and from whichever folder."""
        return f"{os.path.realpath(self.path)} {self.options!r}" if self.demo is None else str(self.path)


def find_inputs(
    words: Sequence[str],
    kind: Kind,
    options: Settings,
    output: Path | None = None,
    helpers: Sequence[Path] = (),
    progress: Progress = SILENT,
) -> list[Input]:
    """Each case once. Whatever cannot be looked into counts as a case, so that reading it says what is wrong.

    `helpers` are the files that settings name. One that lies within an input, as a mask may, is no case of its own.
    """
    demos = {"demo": ""} | {f"demo-{name}": name for name in KINDS[kind.name].demos}
    helping = {os.path.realpath(path) for path in helpers}
    found = []
    for word in (each for pattern in words for each in _expanded(pattern)):
        if not word:  # it would mean the working folder, and mostly comes from an unset shell variable
            raise UserError("An input's name is empty.")
        if word in demos:
            found.append(Input(Path(word), options, demos[word]))
            continue
        within = _inputs_in(Path(word), kind, options, output, progress)
        found += [each for each in within if os.path.realpath(each.path) not in helping] or within
    cases = list({each.identity: each for each in found}.values())
    return _each_series_once(cases) if kind.name == "ct" and len(cases) > 1 else cases


def _each_series_once(cases: list[Input]) -> list[Input]:
    """A slice stands for its whole series, and a wildcard or a drop may give every slice."""
    kept: dict[object, Input] = {}
    for case in cases:
        file, key = ScanFile(case.path), None
        with suppress(UserError, OSError):
            if case.demo is None and case.path.is_file() and file.format() is Format.DICOM:
                from medclust_gui.formats.ct.dicom.header import series_uid_so_far

                key = series_uid_so_far(file)
        kept.setdefault((case.path.parent, key) if key else case.identity, case)
    return list(kept.values())


def _expanded(word: str) -> list[str]:
    """The shells of Windows leave wildcards to the program."""
    if os.path.lexists(word) or not ("*" in word or "?" in word):
        return [word]
    return sorted(glob.glob(word.replace("[", "[[]"))) or [word]  # noqa: PTH207 (it may be an absolute pattern)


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


def _inputs_in(path: Path, kind: Kind, options: Settings, output: Path | None, progress: Progress) -> list[Input]:
    whole = [Input(path, options)]
    try:
        if not path.is_dir():
            return _scans_in(path, options, progress) if kind.name == "ct" and path.is_file() else whole
        if holds_a_result(path):
            return [Input(project, options) for project in projects_for(path)] or whole
        if kind.name == "ct":
            found = _scans_in(path, options, progress)
        else:
            found = [Input(each, own) for each, own in kind.cases_in(path, options)]
        data = [each for each in found if not is_result(each.path, path) and not is_project(each.path)]
        if output is not None and path.samefile(output) and data != whole:
            return data or [Input(project, options) for project in projects_in(path)] or whole
        if projects := projects_for(path):
            return [*(Input(project, options) for project in projects), *_without_results(data, projects, path)]
        return data or whole
    except (UserError, OSError):
        return whole


def _without_results(data: list[Input], projects: list[Path], folder: Path) -> list[Input]:
    """The data files that have come since, if the folder's results were made from files beside them."""
    files = {each.path.resolve(): each for each in data if each.path != folder}
    sources = {place for project in projects for place in read_entry(project).places} if files else set()
    return [each for path, each in files.items() if path not in sources] if sources & files.keys() else []


def _scans_in(path: Path, options: Any, progress: Progress) -> list[Input]:
    from medclust_gui.formats.ct.cases import find_cases

    cases = find_cases(path, progress)
    if options.series is not None and (not options.series.isdecimal() or any(case.series for case in cases)):
        return [Input(path, options)]  # the user has picked one series among several patients' own
    inputs = []
    for case in cases:
        numbered = len(cases) == 1 or case.path.is_dir() or case.path.suffix.lower() == ".zip"
        own = replace(options, series=case.series or (options.series if numbered else None))
        inputs.append(Input(case.path, own, None, case.name, case.files, case.problem))
    return inputs
