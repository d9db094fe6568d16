"""Which folder each case gets. A folder is replaced only if MedClust made it from that input and nobody touched it."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, islice
from pathlib import Path

from medclust_gui import __version__
from medclust_gui.jobs.files import free_path
from medclust_gui.workflows.batch.inputs import Input
from medclust_gui.workflows.kinds import COMMANDS, case_name

RECEIPT = ".medclust-receipt.json"
MAX_NAME_BYTES = 200  # file systems allow 255, and the project's ending and a suffix must fit too
MAX_LISTED = 100_000  # so that a whole disk given by mistake is left to the reader, which refuses it
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Place:
    folder: Path
    input_key: str  # hashes, since a path can name the patient
    request_key: str
    input_bytes: int
    done: bool  # the folder already holds the answer to this very request


def plan_places(inputs: Sequence[Input], request: str, output: Path, resume: bool) -> list[Place]:
    """`request` stands for the command and its settings."""
    receipts = {folder: _receipt(folder) for folder in sorted(output.glob("[!.]*"))}
    earlier = defaultdict(list)
    for folder, receipt in receipts.items():
        earlier[receipt.get("input")].append(folder)
    taken = {folder.name.casefold() for folder in receipts}
    holding_input = {above for case in inputs for above in _with_parents(case.path)}
    listing_of = cache(_listing)  # one folder may hold every patient
    names = _telling_names([each.path for each in inputs])
    uses = Counter(name.casefold() for name in names)
    places = []
    for case, name in zip(inputs, names, strict=True):
        input_key = _key(case.identity)
        contents, size = listing_of(case.path)
        request_key = _key(__version__, request, contents)
        ours = earlier[input_key]
        done = [folder for folder in ours if resume and receipts[folder]["request"] == request_key]
        # Namesakes all take a suffix, so that their order decides nothing.
        variants = islice(_variants(name, input_key), uses[name.casefold()] > 1, None)
        new = (output / each for each in variants if each.casefold() not in taken)
        spare = (each for each in ours if each.resolve() not in holding_input and replaceable(each))
        folder = next(chain(done, spare, new))
        taken.add(folder.name.casefold())
        places.append(Place(folder, input_key, request_key, size, bool(done)))
    return places


def _telling_names(paths: Sequence[Path]) -> list[str]:
    """Each input's name. Namesakes add the nearest folder above them that is theirs alone, as in `ct-patient7`."""
    names = [_name(path) for path in paths]
    above = [[each.name for each in Path(os.path.normpath(path.absolute())).parents] for path in paths]
    uses = Counter(name.casefold() for name in names)
    sharing = Counter((name.casefold(), each) for name, own in zip(names, above, strict=True) for each in set(own))
    told = []
    for name, own in zip(names, above, strict=True):
        alone = [each for each in own if sharing[name.casefold(), each] == 1] if uses[name.casefold()] > 1 else []
        told.append("-".join([name, *alone[:1]]))
    return told


def _name(path: Path) -> str:
    try:
        return case_name(path)
    except OSError:  # it cannot be read either, so only its refusal bears the name
        return path.name


def _with_parents(path: Path) -> list[Path]:
    real = Path(os.path.realpath(path))
    return [real, *real.parents]


def _variants(name: str, input_key: str) -> Iterator[str]:
    while len(os.fsencode(name)) > MAX_NAME_BYTES:
        name = name[:-1]
    yield name
    yield f"{name}-{input_key[:6]}"
    yield from (f"{name}-{input_key[:6]}-{number}" for number in count(2))


def write_receipt(place: Place, draft: Path, command: str) -> None:
    receipt = {"input": place.input_key, "request": place.request_key, "command": command, "files": _listing(draft)[0]}
    (draft / RECEIPT).write_text(json.dumps(receipt), encoding="utf-8")


def replaceable(folder: Path) -> bool:
    """Whether it is absent, or still just as a command left it."""
    return not os.path.lexists(folder) or _receipt(folder).get("files") == _listing(folder)[0]


def set_aside_other_command(folder: Path, command: str) -> None:
    """A tree does not supersede the risk analysis of the same table, so that moves to `NAME-risk`."""
    earlier = _receipt(folder).get("command", command)
    if earlier != command and earlier in COMMANDS:
        folder.rename(free_path(folder.with_name(f"{folder.name}-{earlier}")))


def _receipt(folder: Path) -> dict[str, str]:
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        return {key: str(receipt[key]) for key in ("input", "request", "command", "files")}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _listing(path: Path) -> tuple[str, int]:
    """A key that changes whenever a file under `path` is added, removed or written, and the bytes of them all."""
    lines, size = [], 0
    for file in islice(_files_under(path), MAX_LISTED):
        with suppress(OSError):  # the reader says what is wrong with it
            stat = os.stat(file)  # noqa: PTH116 (a Path for each of 100,000 slices is slow)
            lines.append(f"{file.removeprefix(str(path))} {stat.st_size} {stat.st_mtime_ns}")
            size += stat.st_size
    return _key(*sorted(lines)), size


def _files_under(path: Path) -> Iterator[str]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
        yield str(path)
    for home, folders, names in os.walk(path):
        if RECEIPT in names and home != str(path):  # results kept inside the input are no part of it
            folders.clear()
            continue
        yield from (f"{home}{os.sep}{name}" for name in names if name != RECEIPT and name not in _LEFT_BY_FILE_MANAGERS)


def _key(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()
