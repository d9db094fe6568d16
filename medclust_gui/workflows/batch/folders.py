"""Which folder each case gets. A folder is replaced only if MedClust made it from that input and nobody touched it."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import chain, count
from pathlib import Path

from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import discard_with, free_path, one_at_a_time, put_in_place
from medclust_gui.workflows.batch.fingerprints import RECEIPT, files_of, key_of, result_key, software_key, state_of
from medclust_gui.workflows.batch.inputs import Input
from medclust_gui.workflows.batch.names import telling_names
from medclust_gui.workflows.kinds import COMMANDS

_NUMBERED = re.compile(r"case-\d+(-\d+)?")


@dataclass(frozen=True)
class Place:
    folder: Path
    input_key: str
    request_key: str
    input_bytes: int
    done: bool  # the folder already holds the answer to this very request
    replaces: Path | None = None  # an earlier result under a name that no longer suits


@dataclass(frozen=True)
class _Receipt:
    input: str = ""
    request: str = ""
    command: str = ""
    files: str = ""  # the `result_key` of the folder as it was left
    companions: Sequence[str] = ()  # keys of the names of the files that were read with the input
    companions_state: str = ""
    software: str = ""
    helpers: dict[str, str] = field(default_factory=dict)  # the paths that export settings named


def plan_places(inputs: Sequence[Input], request: str, output: Path, resume: bool, anonymous: bool) -> list[Place]:
    """`request` stands for the command, its settings and the files that they name."""
    with one_at_a_time():
        receipts = {folder: _receipt(folder) for folder in sorted(output.glob("[!.]*"))}
    earlier = defaultdict(list)
    for folder, receipt in receipts.items():
        earlier[receipt.input].append(folder)
    taken = {folder.name.casefold() for folder in receipts}
    holding_input = {above for case in inputs for above in _with_parents(case.path)}
    state_at, neighbours = cache(lambda path: state_of(files_of(path))), cache(_by_name_key)
    numbers = (f"case-{number:03}" for number in count(1))
    places = []
    for case, name in zip(inputs, telling_names(inputs), strict=True):
        input_key = key_of(case.identity)
        contents, size = state_of(case.files) if case.files else state_at(case.path)
        request_key = key_of(request, contents)
        same = [folder for folder in earlier[input_key] if resume and receipts[folder].request == request_key]
        same = [folder for folder in same if receipts[folder].software == software_key()]
        done = [folder for folder in same if _companions_unchanged(receipts[folder], case, neighbours)]
        if done:
            places.append(Place(done[0], input_key, request_key, size, True))
            continue
        with one_at_a_time():
            spare = [each for each in earlier[input_key] if each.resolve() not in holding_input and _untouched(each)]
        hidden = anonymous and case.demo is None
        fitting = [each for each in spare if each.name == name or _NUMBERED.fullmatch(each.name) is None]
        fitting = [each for each in spare if _NUMBERED.fullmatch(each.name)] if hidden else fitting
        new = (output / each for each in (numbers if hidden else _variants(name)) if each.casefold() not in taken)
        folder = next(chain(fitting, new))
        taken.add(folder.name.casefold())
        places.append(Place(folder, input_key, request_key, size, False, spare[0] if spare and not fitting else None))
    return places


def _with_parents(path: Path) -> list[Path]:
    real = Path(os.path.realpath(path))
    return [real, *real.parents]


def _variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def note_companions(case: Input, read: Sequence[Path]) -> tuple[list[str], str]:
    """For the receipt: the other files that a single file led its reader to, such as samples and sidecars."""
    if case.demo is not None or not case.path.is_file():
        return [], ""
    beside = _by_name_key(case.path.parent) if len(read) else {}
    keys = sorted({key_of(path.name) for path in read})
    if any(key not in beside or not beside[key].samefile(path) for path in read for key in [key_of(path.name)]):
        return keys, "elsewhere"  # matches no state, so the case is always done again
    return keys, _companions_state(keys, case, beside)


def _companions_unchanged(receipt: _Receipt, case: Input, neighbours: Callable[[Path], dict[str, Path]]) -> bool:
    if not receipt.companions:
        return True
    return receipt.companions_state == _companions_state(receipt.companions, case, neighbours(case.path.parent))


def _companions_state(keys: Sequence[str], case: Input, beside: dict[str, Path]) -> str:
    """Namesakes count too, since a sidecar may arrive after the recording."""
    stem = f"{case.path.stem}.".casefold()
    namesakes = {path for path in beside.values() if path.name.casefold().startswith(stem)}
    return state_of(namesakes | {beside[key] for key in keys if key in beside})[0]


def _by_name_key(folder: Path) -> dict[str, Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return {key_of(entry.name): folder / entry.name for entry in entries if entry.is_file()}
    return {}


def deliver(
    draft: Path, place: Place, command: str, companions: tuple[list[str], str], helpers: dict[str, str]
) -> Path:
    """Give a finished draft its receipt and its place. Return that, since another command may have taken the name."""
    receipt = _Receipt(
        place.input_key, place.request_key, command, result_key(draft), *companions, software_key(), helpers
    )
    (draft / RECEIPT).write_text(json.dumps(asdict(receipt)), encoding="utf-8")
    folder = place.folder
    with one_at_a_time():
        there = _receipt(folder)
        if there.input not in ("", place.input_key):
            folder = free_path(folder)
        elif os.path.lexists(folder) and not _untouched(folder):  # someone may be reviewing while the batch runs
            raise FileError(folder, "was changed while this case ran, so it was left as it is.")
        elif there.command != command and there.command in COMMANDS:
            # A tree does not supersede the risk analysis of the same table.
            folder.rename(free_path(folder.with_name(f"{folder.name}-{there.command}")))
        put_in_place(draft, folder)
        if place.replaces and _receipt(place.replaces).command == command and _untouched(place.replaces):
            discard_with(draft, place.replaces)
    return folder


def helpers_of(folder: Path) -> dict[str, str]:
    """The export settings that named a file when this result was made."""
    return _receipt(folder).helpers


def _untouched(folder: Path) -> bool:
    """Whether it is still just as a command left it."""
    return _receipt(folder).files == result_key(folder)


def _receipt(folder: Path) -> _Receipt:
    try:
        return _Receipt(**json.loads((folder / RECEIPT).read_bytes()))
    except (OSError, ValueError, TypeError):
        return _Receipt()
