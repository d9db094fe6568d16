"""The inputs that a batch could not analyse, which a worklist must not pass over in silence."""

import csv
from pathlib import Path

from medclust_gui.review.project import Headline
from medclust_gui.workflows.batch.worklist import SPREADSHEET, Entry
from medclust_gui.workflows.kinds import PROJECT_SUFFIX

REFUSED = "refused"


def refused_entries(folder: Path) -> list[Entry]:
    """Only the spreadsheet records them. Each entry's project is where one would be."""
    try:
        with (folder / SPREADSHEET).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [row for row in csv.reader(file) if len(row) > 2 and row[1] == REFUSED]
    except (OSError, csv.Error):
        return []
    return [Entry(folder / name / f"{name}{PROJECT_SUFFIX}", Headline(cause), REFUSED) for name, _, cause, *_ in rows]
