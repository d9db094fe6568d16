"""The files of an export that need no drawing."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui import SOFTWARE
from medclust_gui.formats.table.export import Sheet, write_csv, write_xlsx
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.files import SUMMARY
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.taught_results import taught_sheets, taught_summary


def write_results(study: Study, folder: Path, export: ExportSettings, progress: Progress = SILENT) -> dict[str, Any]:
    """Write the kind's files and tables into an existing folder, and return the summary, which is not yet written."""
    if study.state.run is not None and study.state.stale:
        raise UserError("The result is not yet that of the present settings, so it cannot be exported.")
    notes = study.kind.write_files(study, folder, export, progress.part(0, 0.7))
    sheets = [*study.kind.sheets(study, export), *taught_sheets(study)]
    status = status_sheet(study)
    for sheet in [*sheets, status]:
        write_csv(folder / f"{sheet.name}.csv", sheet, progress.part(0.7, 0.9))
    if export.xlsx:
        write_xlsx(folder / "tables.xlsx", [*sheets, status], progress.part(0.9, 1))
    summary = summarise(study)
    flags = [name for name, value in asdict(export).items() if value is True]
    return summary | {"notes": [*summary["notes"], *notes], "exported": flags}


def status_sheet(study: Study) -> Sheet:
    facts = {"Status": study.status, "Software": SOFTWARE, "Input SHA-256": study.origin.sha256}
    facts |= study.state.settings.in_words()
    return Sheet("status", ["item", "value"], [list(facts), list(facts.values())])


def summarise(study: Study) -> dict[str, Any]:
    """What summary.json holds. The reviewer's comment is left out, because free text can name the patient."""
    signature = study.state.signature
    summary = {
        "kind": study.kind.name,
        "status": "signed" if signature else "draft",
        "signature": signature and {"reviewer": signature.reviewer, "time": signature.time},
        "headline": asdict(study.kind.headline(study)),
        **study.kind.summary(study),
        **taught_summary(study),
        "notes": list(study.notes),
        "settings": asdict(study.state.settings),
        "software": SOFTWARE,
        "input_sha256": study.origin.sha256,
    }
    if study.state.run is not None:
        clustering = study.run.clustering
        summary["convergence"] = {"iterations": clustering.n_iter, "stopped_because": clustering.stop_reason}
    return summary


def write_summary(summary: dict[str, Any], folder: Path) -> None:
    text = json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / SUMMARY).write_text(text + "\n", encoding="utf-8")


def _plain(value: Any) -> Any:
    """JSON has no NaN, so an undefined number becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
