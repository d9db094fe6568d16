"""Finds each reader's reviews and masks, and which of them are of the same case."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.jobs.files import SUMMARY, holds_a_result
from medclust_gui.review.project import glance_at
from medclust_gui.workflows.exported import exported_summary, reading_export
from medclust_gui.workflows.kinds import KINDS, case_name, is_project

MASK_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".mha", ".dcm")
_RESULTS = {"ct": "labels.nii.gz", "eeg": "events.csv", "table": "clusters.csv"}
_MASK_WORDS = re.compile(r"(?:(?:^|[\W_]+)(?:masks?|seg|segmentation|labels?|lesions?|infarcts?|roi|gt))+$")


@dataclass(frozen=True)
class Reading:
    path: Path  # a project, a mask, or an export's result
    kind: str
    names: tuple[str, ...]  # by which its case may be known, the usual one first
    sha256: str = ""  # of the data; a mask does not say
    draft: bool = False


@dataclass(frozen=True)
class SharedCase:
    name: str
    readings: dict[int, Reading]  # by reader


@dataclass(frozen=True)
class Matched:
    kind: str
    readers: tuple[str, ...]
    cases: tuple[SharedCase, ...]
    left_out: tuple[str, ...]  # each with its cause


def match_readings(folders: Sequence[Path]) -> Matched:
    """Reviews are matched by their data, whatever they are named, and masks by name."""
    if len(folders) < 2:
        raise UserError("Agreement needs the folders of two readers or more.")
    readers = _reader_names(folders)
    left_out: list[str] = []
    found = [_readings_in(folder, left_out) for folder in folders]
    kinds = {reading.kind for own in found for reading in own}
    if len(kinds) > 1:
        titles = " and ".join(sorted(KINDS[kind].title for kind in kinds))
        raise UserError(f"The folders hold several kinds of data ({titles}). Compare one kind at a time.")
    groups = _by_data(found)
    _add_masks(groups, found, left_out)
    cases = []
    for group in groups:
        reader, first = min(group.items(), key=lambda entry: (not is_project(entry[1].path), not entry[1].sha256))
        if len(group) > 1:
            cases.append(SharedCase(first.names[0], dict(sorted(group.items()))))
        else:
            left_out.append(f"{first.names[0]}: only {readers[reader]} has read this data.")
    if not cases:
        raise UserError("The readers have no case in common. A mask must bear the name of its case.")
    return Matched(kinds.pop(), readers, tuple(cases), tuple(left_out))


def _reader_names(folders: Sequence[Path]) -> tuple[str, ...]:
    names = [case_name(folder) for folder in folders]
    return tuple(f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1))


def _readings_in(folder: Path, left_out: list[str]) -> list[Reading]:
    if not folder.is_dir():
        raise FileError(folder, "is no folder. Give each reader's folder of results or masks.")
    files = [path for path in sorted(folder.rglob("*")) if not _hidden(path, folder)]
    results = {path.parent for path in files if path.name == SUMMARY and holds_a_result(path.parent)}
    projects = [path for path in files if is_project(path)]
    found = []
    for path in [*projects, *sorted(results - {path.parent for path in projects})]:
        try:
            found.append(_project(path) if path in projects else _export(path))
        except UserError as error:
            left_out.append(str(error))
    if not found:  # beside reviews, such files are the scans themselves or their exports
        found = [_mask(path) for path in files if path.name.lower().endswith(MASK_SUFFIXES) and not results]
    if not found:
        raise FileError(folder, f"holds no project and no mask. {' '.join(left_out[-1:])}".strip())
    return found


def _hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _project(path: Path) -> Reading:
    glance = glance_at(path)
    name = case_name(path).removesuffix(f"-{glance.sha256[:8]}")  # as a blinded reader's review ends
    names = (name, *(case_name(place) for place in glance.places[:1]))
    return Reading(path, glance.kind, names, glance.sha256, draft=glance.reviewer is None)


def _export(folder: Path) -> Reading:
    """An anonymous export has no project, but its result is there."""
    with reading_export(folder / SUMMARY):
        summary = exported_summary(folder)
        kind, digest, draft = summary["kind"], summary["input_sha256"], summary["status"] != "signed"
        return Reading(folder / _RESULTS[kind], kind, (folder.name,), digest, draft)


def _mask(path: Path) -> Reading:
    """`case7_mask.nii.gz` and `case7/mask.nii.gz` are both of `case7`."""
    name = case_name(path)
    return Reading(path, "ct", (_MASK_WORDS.sub("", name.casefold()) or path.parent.name, name))


def _by_data(found: list[list[Reading]]) -> list[dict[int, Reading]]:
    """Of one reader's several reviews of the same data, the latest signed one counts."""
    groups: dict[str, dict[int, Reading]] = defaultdict(dict)
    for reader, own in enumerate(found):
        for reading in sorted((each for each in own if each.sha256), key=_authority):
            groups[reading.sha256][reader] = reading
    return list(groups.values())


def _authority(reading: Reading) -> tuple[bool, float]:
    return not reading.draft, reading.path.stat().st_mtime if reading.path.exists() else 0


def _add_masks(groups: list[dict[int, Reading]], found: list[list[Reading]], left_out: list[str]) -> None:
    for reader, own in enumerate(found):
        for mask in (each for each in own if not each.sha256):
            named = [group for group in groups if any(_share_a_name(mask, other) for other in group.values())]
            if len(named) > 1 or (named and reader in named[0]):
                left_out.append(f"{mask.path}: its name fits more than one case or mask.")
            elif named:
                named[0][reader] = mask
            else:
                groups.append({reader: mask})


def _share_a_name(first: Reading, second: Reading) -> bool:
    return not {name.casefold() for name in first.names}.isdisjoint(name.casefold() for name in second.names)
