"""Whose each case of a worklist is. It is read from the data every time, because a project names nobody."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from medclust_gui.formats.ct.files import Format, ScanFile, walk, zip_members
from medclust_gui.formats.ct.scan import Series
from medclust_gui.formats.scans import list_series
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress
from medclust_gui.workflows.batch.worklist import Entry
from medclust_gui.workflows.registry import kind_named


def patients_of(entries: Sequence[Entry], progress: Progress) -> Iterator[tuple[Path, str, str]]:
    """Project, patient and date, for those whose data says."""
    listing = cache(lambda path: list_series(path, progress))  # one folder may hold every patient
    for entry in entries:
        progress(0)
        with suppress(UserError, OSError):  # opening the case says what is wrong
            place = next((each for each in entry.places if each.exists()), None)
            if place is not None and entry.kind == "ct":
                yield entry.project, *_of_scan(place, entry.series, listing)
            elif place is not None and entry.kind == "eeg":
                kind = kind_named(entry.kind)
                facts = kind.identity(kind.read(place, kind.options_type(), progress))
                yield entry.project, facts.get("Patient", ""), facts.get("Recorded", "")[: len("2024-01-31")]


def _of_scan(path: Path, key: str | None, listing: Callable[[Path], Sequence[Series]]) -> tuple[str, str]:
    from medclust_gui.formats.ct.studies import study_of

    studies = set()
    for files in _folders_of(path):
        dicom = [file for file in (*files[:2], *files[-2:]) if file.format() is Format.DICOM]
        studies |= set(filter(None, map(study_of, dicom)))
    if len(studies) == 1 and key is None:
        (study,) = studies
        return " · ".join(filter(None, (study.name, study.patient_id))), study.date
    if not studies and path.is_file():
        return "", ""
    chosen = next((each for each in listing(path) if key in (None, each.key)), None)
    return (chosen.patient, chosen.date) if chosen else ("", "")


def _folders_of(path: Path) -> list[list[ScanFile]]:
    if path.is_dir():
        return [files for _, files in walk(path)]
    return [zip_members(path) if ScanFile(path).format() is Format.ZIP else [ScanFile(path)]]
