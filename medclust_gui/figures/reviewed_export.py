"""Keeps the files beside a batch's project in step with its signature."""

import filecmp
import json
from dataclasses import fields, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from medclust_gui.figures.case_export import write_files
from medclust_gui.figures.extras import Extras, write_extras
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import SUMMARY, drafted, holds_a_result
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.batch.folders import helpers_of
from medclust_gui.workflows.batch.spreadsheet import write_spreadsheet
from medclust_gui.workflows.batch.worklist import SPREADSHEET, project_in, refusals_in
from medclust_gui.workflows.export import write_summary
from medclust_gui.workflows.study import Study

SUPERSEDED = "superseded"
COPYING_NS = 2 * 10**9  # copying a folder dates its files in any order
# Version 0.1.0 recorded neither its flags nor its files.
_TRACES = {"plots": "plots", "xlsx": "tables.xlsx", "seg": "seg.dcm"}
_UNRECORDED = ("second-reader.csv",)


def follow_review(study: Study, project: Path, progress: Progress = SILENT) -> bool:
    """Write a result's files anew if they do not bear the signature that its project has, or lacks. Say if so."""
    folder = project.parent
    if not holds_a_result(folder) or not _is_its_own(project):
        return False
    earlier, signature = _summary_in(folder), study.state.signature
    signed = signature and {"reviewer": signature.reviewer, "time": signature.time}
    if earlier.get("input_sha256") != study.origin.sha256 or earlier.get("signature") == signed:
        return False
    study = study.analysed(progress.part(0, 0.3))
    extras = Extras(**{each.name: True for each in fields(Extras) if each.name in earlier})  # type: ignore[arg-type]
    try:
        _rewrite(study, folder, earlier, extras, helpers_of(folder), progress.part(0.3, 1))
    except UserError:  # a second reader's mask that has gone, say, must not keep the draft's report in place
        _rewrite(study, folder, earlier, Extras(), {}, progress.part(0.3, 1))
    if (folder.parent / SPREADSHEET).is_file():
        write_spreadsheet(folder.parent, refusals_in(folder.parent))
    return True


def _rewrite(
    study: Study, folder: Path, earlier: dict[str, Any], extras: Extras, helpers: dict[str, str], progress: Progress
) -> None:
    export: Any = study.kind.export_type()
    flags = earlier.get("exported", [flag for flag, name in _TRACES.items() if (folder / name).exists()])
    wanted = dict.fromkeys((*flags, "report"), True) | helpers
    export = replace(export, **{each.name: wanted[each.name] for each in fields(export) if each.name in wanted})
    with drafted(folder) as draft:
        draft.mkdir()
        figures = write_extras(study, draft, extras, progress.part(0, 0.5))
        write_summary(write_files(study, draft, export, progress.part(0.5, 1)) | figures, draft)
        _take_over(folder, draft, earlier)


def _is_its_own(project: Path) -> bool:
    """A second reader may save a project of their own beside it."""
    return project == project_in(project.parent) or list(project.parent.glob(f"*{project.suffix}")) == [project]


def _summary_in(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _take_over(folder: Path, draft: Path, earlier: dict[str, Any]) -> None:
    """Nothing of the earlier export stays among the new files, and nothing that could be missed is destroyed."""
    exported_at = (folder / SUMMARY).stat().st_mtime_ns + COPYING_NS
    keeps_all = "files" not in earlier  # 0.1.0 promised that a review leaves its export as it is
    new, listed = _files_in(draft), earlier.get("files", _UNRECORDED)
    for name in _files_in(folder):
        if name.parts[0] in listed and name not in new:
            _set_aside(folder / name, folder / SUPERSEDED / name)
    # The summary goes last, so that whatever an interruption leaves undone is done at the next save.
    for name in sorted(new, key=lambda name: name == Path(SUMMARY)):
        target = folder / name
        if target.exists() and not filecmp.cmp(target, draft / name, shallow=False):
            if target.stat().st_mtime_ns > exported_at:  # someone has written in it
                _set_aside(target, target, "-edited")
            elif keeps_all:
                _set_aside(target, folder / SUPERSEDED / name)
        target.parent.mkdir(exist_ok=True)
        (draft / name).replace(target)


def _files_in(folder: Path) -> list[Path]:
    return sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())


def _set_aside(file: Path, place: Path, mark: str = "") -> None:
    stem, dot, ending = place.name.partition(".")
    numbered = (place.with_name(f"{stem}{mark}-{number}{dot}{ending}") for number in count(1))
    place.parent.mkdir(parents=True, exist_ok=True)
    file.rename(next(each for each in chain([place], numbered) if not each.exists()))
