"""A batch's one summary spreadsheet."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from medclust_gui.formats.table.export import Sheet, write_csv
from medclust_gui.jobs.files import SUMMARY, one_at_a_time, staged
from medclust_gui.workflows.batch.worklist import REFUSED, SPREADSHEET, read_entry
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

WITHHELD = "The cause is left out of an anonymous batch, because it names a file."
_LEADING = ("case", "status", "finding", "volume_ml")
_NOT_RESULTS = ("headline", "settings", "convergence")


def write_spreadsheet(folder: Path, refused: Mapping[str, str]) -> Path:
    """One row for every case in the folder, and one for each input that was just refused, with the cause."""
    with one_at_a_time():
        return _write(folder, refused)


def _write(folder: Path, refused: Mapping[str, str]) -> Path:
    rows = [row for summary in folder.glob(f"[!.]*/{SUMMARY}") if (row := _row(summary))]
    rows += [{"case": name, "status": REFUSED, "finding": cause} for name, cause in refused.items()]
    rows.sort(key=lambda row: row["case"])
    header = list(dict.fromkeys([*_LEADING, *(key for row in rows for key in row)]))
    target = folder / SPREADSHEET
    ours = folder / ".medclust-batch-copy"
    with staged(target) as draft, staged(ours) as copy:
        write_csv(draft, Sheet("batch", header, [[_cell(row.get(key)) for row in rows] for key in header]))
        copy.write_bytes(draft.read_bytes())
        if target.exists() and not (ours.exists() and ours.read_bytes() == target.read_bytes()):
            asides = (target.with_stem(f"{target.stem}-edited-{number}") for number in count(1))
            target.rename(next(each for each in asides if not each.exists()))  # someone has written in it
    return target


def _cell(value: Any) -> Any:
    """A file's name need not be valid text."""
    return value.encode(errors="surrogateescape").decode(errors="replace") if isinstance(value, str) else value


def _row(summary_file: Path) -> dict[str, Any] | None:
    home = summary_file.parent
    try:
        summary = json.loads(summary_file.read_bytes())
        told = (home.name, summary["status"], summary["headline"]["text"], summary["headline"]["volume_ml"])
    except (OSError, ValueError, KeyError, TypeError):
        return None  # another program's
    for project in home.glob(f"*{PROJECT_SUFFIX}"):
        if project.stat().st_mtime_ns > summary_file.stat().st_mtime_ns:
            # Reviewed since, so the figures of the export no longer hold.
            entry = read_entry(project)
            told, summary = (home.name, entry.status, entry.headline.text, entry.headline.volume_ml), {}
    figures = _figures({key: value for key, value in summary.items() if key not in _NOT_RESULTS})
    if taught := summary.get("taught"):  # or a column such as volumes_ml.Leukoaraiosis would pass for a finding
        waiting = (each["name"] for each in taught["clusters"] if each["fit"] is not None)
        figures = {"names_only_suggested": "; ".join(dict.fromkeys(waiting))} | figures
    return figures | dict(zip(_LEADING, told, strict=True))


def _figures(summary: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The numbers and truth values, with nested keys joined by dots."""
    found: dict[str, Any] = {}
    for key, value in summary.items():
        if isinstance(value, dict):
            found |= _figures(value, f"{prefix}{key}.")
        elif isinstance(value, bool):
            found[prefix + key] = "yes" if value else "no"
        elif isinstance(value, int | float):
            found[prefix + key] = value
    return found
