"""The cases in a results folder, as their projects stand now."""

import csv
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import DRAFT_PREFIX, holds_a_result
from medclust_gui.review.project import Headline, glance_at
from medclust_gui.workflows.batch.fingerprints import SPREADSHEET_STEM
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

SPREADSHEET = f"{SPREADSHEET_STEM}.csv"
WAITING, DRAFT, SIGNED, REFUSED, UNREADABLE = "waiting", "draft", "signed", "refused", "unreadable"
LEAST_BLEED_ML = 1.0  # chosen, not measured: below it a streak or a calcification is as likely
_NOTES = (".csv", ".xlsx", ".txt", ".pdf", ".ini", ".db")  # what gathers beside results


@dataclass(frozen=True)
class Entry:
    project: Path  # for a case that is waiting or was refused, where one would be
    headline: Headline
    status: str
    reviewer: str = ""
    kind: str = ""
    places: tuple[Path, ...] = ()  # where its data may be
    series: str | None = None
    patient: str = ""  # these two come from the data, since a project names nobody
    date: str = ""

    @property
    def name(self) -> str:
        return self.project.parent.name

    @property
    def volume_ml(self) -> float:
        """Of the finding that the headline begins with."""
        return self.headline.blood_ml or self.headline.volume_ml or 0.0

    @property
    def urgency(self) -> tuple[int, float]:
        """Lower is read sooner. A scan that nothing could look at whole comes before one that was found clear."""
        headline = self.headline
        blood, infarct = headline.blood_ml, headline.volume_ml or 0.0
        if headline.urgent and (blood is None or blood >= LEAST_BLEED_ML):
            return 0, -(blood or 0.0)
        if headline.urgent or (infarct and not headline.finding.startswith("Old")):
            return 1, -max(infarct, blood or 0.0)
        if self.status == WAITING:
            return 4, 0.0
        unassessed = self.kind == "ct" and (headline.volume_ml is None or headline.coverage is not None)
        return 2 if unassessed or self.status in (REFUSED, UNREADABLE) else 3, -infarct


def project_in(folder: Path) -> Path:
    return folder / f"{folder.name}{PROJECT_SUFFIX}"


def projects_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.]*/*{PROJECT_SUFFIX}"))


def projects_for(folder: Path) -> list[Path]:
    """The projects of one case's results or of a batch's. None for a folder of data, even with results inside it."""
    if holds_a_result(folder):
        return sorted(folder.glob(f"*{PROJECT_SUFFIX}"))
    projects = projects_in(folder)
    others = (each for each in folder.glob("[!.]*") if not holds_a_result(each))
    return projects if projects and all(each.suffix.lower() in _NOTES for each in others) else []


def is_result(path: Path, within: Path) -> bool:
    """Whether this is something that MedClust wrote, which a rerun on `within` must not take for a new case."""
    below = [each for each in (path, *path.parents) if each.is_relative_to(within) and each != within]
    return any(each.name.startswith((SPREADSHEET_STEM, DRAFT_PREFIX)) or holds_a_result(each) for each in below)


def read_entry(project: Path) -> Entry:
    try:
        seen = glance_at(project)
    except FileError as error:
        return Entry(project, Headline(f"This project {error.cause}"), UNREADABLE)
    status = DRAFT if seen.reviewer is None else SIGNED
    return Entry(
        project, seen.headline, status, seen.reviewer or "", seen.kind, seen.places, seen.options.get("series")
    )


def refusals_in(folder: Path) -> dict[str, str]:
    """The cause for each input that could not be analysed. Only the spreadsheet records them."""
    try:
        with (folder / SPREADSHEET).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return {row[0]: row[2] for row in csv.reader(file) if len(row) > 2 and row[1] == REFUSED}
    except (OSError, csv.Error):
        return {}


def refused_entries(folder: Path) -> list[Entry]:
    return [Entry(project_in(folder / name), Headline(cause), REFUSED) for name, cause in refusals_in(folder).items()]
