"""Reads back what an export wrote, for a review that has no project, as an anonymous one has none."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from medclust_gui.formats.table.export import kept_as_text
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import SUMMARY


@contextmanager
def reading_export(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError.from_os(error.filename or path, error) from error
    except (ValueError, LookupError, TypeError, csv.Error) as error:
        raise FileError(path, "is not as MedClust exported it.") from error


def exported_summary(folder: Path) -> Any:
    return json.loads((folder / SUMMARY).read_bytes())


def exported_rows(path: Path, *columns: str) -> list[list[str]]:
    """These columns of each row, without the apostrophe that keeps a text from being a formula."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [[row[name] for name in columns] for row in csv.DictReader(file)]
    return [[cell[1:] if cell[:1] == "'" and kept_as_text(cell[1:]) == cell else cell for cell in row] for row in rows]
