"""Which folder each case gets. A folder is replaced only if MedClust made it from that input and nobody touched it."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from medclust_gui import __version__
from medclust_gui.workflows.kinds import case_name

RECEIPT = ".medclust-receipt.json"


@dataclass(frozen=True)
class Place:
    folder: Path
    input_key: str  # hashes, since a path can name the patient
    request_key: str
    done: bool  # the folder already holds the answer to this very request


def plan_places(inputs: Sequence[tuple[Path, str]], request: str, output: Path, resume: bool) -> list[Place]:
    """An input is a path and how it is read; `request` stands for the command and its settings."""
    names = [case_name(path) for path, _ in inputs]
    uses = Counter(name.casefold() for name in names)
    places: list[Place] = []
    taken: set[str] = set()
    for (path, options), name in zip(inputs, names, strict=True):
        input_key = _key(str(path.resolve()), options)
        request_key = _key(__version__, request, _listing(path))
        suffixed = f"{name}-{input_key[:6]}"
        for attempt in count(0 if uses[name.casefold()] == 1 else 1):
            folder = output / (name, suffixed, f"{suffixed}-{attempt}")[min(attempt, 2)]
            receipt = _receipt(folder)
            ours = receipt.get("input") == input_key
            done = resume and ours and receipt["request"] == request_key
            usable = done or not os.path.lexists(folder) or (ours and receipt["files"] == _listing(folder))
            if usable and folder.name.casefold() not in taken:
                break
        taken.add(folder.name.casefold())
        places.append(Place(folder, input_key, request_key, done))
    return places


def write_receipt(place: Place, draft: Path) -> None:
    receipt = {"input": place.input_key, "request": place.request_key, "files": _listing(draft)}
    (draft / RECEIPT).write_text(json.dumps(receipt), encoding="utf-8")


def still_replaceable(place: Place) -> bool:
    """Asked again at the last moment, because someone may have reviewed the case while the batch ran."""
    return not place.folder.exists() or _receipt(place.folder).get("files") == _listing(place.folder)


def _receipt(folder: Path) -> dict[str, str]:
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        return {key: receipt[key] for key in ("input", "request", "files")}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _listing(path: Path) -> str:
    """Changes whenever a file under `path` is added, removed or written."""
    files = [each for each in path.rglob("*") if each.name != RECEIPT] if path.is_dir() else [path]
    stats = [(each.relative_to(path), each.stat()) for each in sorted(files) if each.is_file()]
    return _key(*(f"{name} {stat.st_size} {stat.st_mtime_ns}" for name, stat in stats))


def _key(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()
