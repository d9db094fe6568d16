"""The cases in a results folder, as their projects stand now."""

import csv
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.jobs.errors import FileError
from medclust_gui.review.project import Headline, peek_project
from medclust_gui.workflows.export import SUMMARY
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

SPREADSHEET = "medclust-batch.csv"
REFUSED = "refused"
_OURS = ("medclust-batch", "medclust-partial-")  # spreadsheets, and what a kill left half written
_NOTES = (".csv", ".xlsx", ".txt", ".pdf", ".ini", ".db")  # what gathers beside results


@dataclass(frozen=True)
class Entry:
    project: Path
    headline: Headline
    status: str  # "draft", "signed", "unreadable" or REFUSED

    @property
    def name(self) -> str:
        return self.project.parent.name


def projects_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*/*{PROJECT_SUFFIX}"))


def projects_for(folder: Path) -> list[Path]:
    """The projects of one case's results or of a batch's. None for a folder of data, even with results inside it."""
    if _holds_a_result(folder):
        return sorted(folder.glob(f"*{PROJECT_SUFFIX}"))
    projects = projects_in(folder)
    others = (each for each in folder.glob("[!.]*") if not _holds_a_result(each))
    return projects if projects and all(each.suffix.lower() in _NOTES for each in others) else []


def is_result(path: Path, within: Path) -> bool:
    """Whether this is something that MedClust wrote, which a rerun on `within` must not take for a new case."""
    below = [each for each in (path, *path.parents) if each.is_relative_to(within) and each != within]
    return any(each.name.lstrip(".").startswith(_OURS) or _holds_a_result(each) for each in below)


def _holds_a_result(folder: Path) -> bool:
    """Two files tell, since other programs leave a summary.json beside a patient's data too."""
    return all((folder / name).is_file() for name in (SUMMARY, "status.csv"))


def read_entry(project: Path) -> Entry:
    try:
        headline, signed = peek_project(project)
    except FileError as error:
        return Entry(project, Headline(f"This project {error.cause}"), "unreadable")
    return Entry(project, headline, "signed" if signed else "draft")


def refused_entries(folder: Path) -> list[Entry]:
    """The inputs that could not be analysed. Only the spreadsheet records them; `project` is where one would be."""
    try:
        with (folder / SPREADSHEET).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [row for row in csv.reader(file) if len(row) > 2 and row[1] == REFUSED]
    except (OSError, csv.Error):
        return []
    return [Entry(folder / name / f"{name}{PROJECT_SUFFIX}", Headline(cause), REFUSED) for name, _, cause, *_ in rows]
