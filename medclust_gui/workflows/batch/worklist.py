"""The cases in a results folder, as their projects stand now."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.formats.table_export import Sheet, write_csv
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import staged
from medclust_gui.review.project import Headline, peek_project
from medclust_gui.workflows.export import SUMMARY
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

SPREADSHEET = "medclust-batch.csv"
_NOTES = (".csv", ".xlsx", ".txt", ".pdf", ".ini", ".db")  # what gathers beside results


@dataclass(frozen=True)
class Entry:
    project: Path
    headline: Headline
    status: str  # "draft", "signed" or "unreadable"

    @property
    def name(self) -> str:
        return self.project.parent.name


def projects_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*/*{PROJECT_SUFFIX}"))


def projects_for(folder: Path) -> list[Path]:
    """The projects of one case's results or of a batch's. None for a folder of data, even with results inside it."""
    if (folder / SUMMARY).is_file():
        return sorted(folder.glob(f"*{PROJECT_SUFFIX}"))
    projects = projects_in(folder)
    others = (each for each in folder.glob("[!.]*") if not (each / SUMMARY).is_file())
    return projects if projects and all(each.suffix.lower() in _NOTES for each in others) else []


def is_result(path: Path, within: Path) -> bool:
    """Whether this is something that MedClust wrote, which a rerun on `within` must not take for a new case."""
    below = [each for each in (path, *path.parents) if each.is_relative_to(within) and each != within]
    return path.name == SPREADSHEET or any((each / SUMMARY).is_file() for each in below)


def read_entry(project: Path) -> Entry:
    try:
        headline, signed = peek_project(project)
    except FileError as error:
        return Entry(project, Headline(f"This project {error.cause}"), "unreadable")
    return Entry(project, headline, "signed" if signed else "draft")


def write_spreadsheet(folder: Path, refused: Mapping[str, str]) -> Path:
    """One row for every case in the folder, and one for each input that was just refused, with the cause."""
    entries = [read_entry(project) for project in projects_in(folder)]
    rows = [(each.name, each.status, each.headline.text, each.headline.volume_ml) for each in entries]
    rows += [(name, "refused", cause, None) for name, cause in refused.items()]
    with staged(folder / SPREADSHEET) as draft:
        write_csv(draft, Sheet.from_rows("batch", ["case", "status", "finding", "volume_ml"], rows))
    return folder / SPREADSHEET
