"""Keeps the files beside a batch's project in step with its signature."""

import json
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any

from medclust_gui.figures.case_export import write_files
from medclust_gui.jobs.files import SUMMARY, drafted, holds_a_result
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.batch.spreadsheet import write_spreadsheet
from medclust_gui.workflows.batch.worklist import SPREADSHEET, project_in, refusals_in
from medclust_gui.workflows.export import write_summary
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.study import Study

COPYING_NS = 2 * 10**9  # copying a folder dates its files in any order
# How the flags of an export that did not record them show.
_TRACES = {"plots": "plots", "xlsx": "tables.xlsx", "seg": "seg.dcm"}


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
    exported_at = (folder / SUMMARY).stat().st_mtime_ns + COPYING_NS
    with drafted(folder) as draft:
        draft.mkdir()
        write_summary(write_files(study, draft, _as_before(study, folder, earlier), progress.part(0.3, 1)), draft)
        # The summary goes last, so that whatever an interruption leaves undone is done at the next save.
        for file in sorted(draft.rglob("*"), key=lambda file: (file.name == SUMMARY, file)):
            _move(file, folder / file.relative_to(draft), exported_at)
    if (folder.parent / SPREADSHEET).is_file():
        write_spreadsheet(folder.parent, refusals_in(folder.parent))
    return True


def _is_its_own(project: Path) -> bool:
    """A second reader may save a project of their own beside it."""
    return project == project_in(project.parent) or list(project.parent.glob(f"*{project.suffix}")) == [project]


def _summary_in(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _as_before(study: Study, folder: Path, earlier: dict[str, Any]) -> ExportSettings:
    export: Any = study.kind.export_type()
    flags = earlier.get("exported", [flag for flag, name in _TRACES.items() if (folder / name).exists()])
    return replace(export, **{each.name: True for each in fields(export) if each.name in (*flags, "report")})


def _move(file: Path, target: Path, exported_at: int) -> None:
    if file.is_dir():
        target.mkdir(exist_ok=True)
        return
    if target.exists() and target.stat().st_mtime_ns > exported_at:  # someone has written in it
        stem, dot, ending = target.name.partition(".")
        asides = (target.with_name(f"{stem}-edited-{number}{dot}{ending}") for number in count(1))
        target.rename(next(each for each in asides if not each.exists()))
    file.replace(target)
