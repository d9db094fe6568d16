"""Names for the folders of a batch's cases, by which a person can tell them apart."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from medclust_gui.workflows.batch.inputs import Input
from medclust_gui.workflows.kinds import case_name

MAX_NAME_BYTES = 200  # file systems allow 255, and the project's ending and a number must fit too
_NOT_IN_A_NAME = re.compile(r'[\0-\x1f<>:"/\\|?*]')  # on Windows; a patient's ID may hold any of them


def telling_names(inputs: Sequence[Input]) -> list[str]:
    """Namesakes add what differs in their paths, whatever their order: `ct-p1`, `ct-p2-visit1` or `notes-txt`."""
    names = [_own_name(each) for each in inputs]
    namesakes = defaultdict(list)
    for index, name in enumerate(names):
        namesakes[name.casefold()].append(index)
    for group in (group for group in namesakes.values() if len(group) > 1):
        group.sort(key=lambda index: inputs[index].identity)
        endings = _differences([Path(os.path.normpath(inputs[index].path.absolute())) for index in group])
        for index, ending in zip(group, endings, strict=True):
            names[index] = f"{_cut(names[index], MAX_NAME_BYTES // 2)}-{ending}"
    return [_cut(name, MAX_NAME_BYTES) for name in names]


def _differences(paths: list[Path]) -> list[str]:
    above = [[folder.name for folder in path.parents if folder.name] for path in paths]
    users = defaultdict(set)
    for path, folders in zip(paths, above, strict=True):
        for name in folders:
            users[name].add(path.parent)
    homes = defaultdict(list)
    for path in paths:
        homes[path.parent].append(path.suffix.lower())
    endings = []
    for path, folders in zip(paths, above, strict=True):
        differing = [name for name in folders if len(users[name]) < len(homes)]
        alone = [name for name in differing if len(users[name]) == 1]
        parts = alone[:1] or differing[::-1]
        if len(set(homes[path.parent])) > 1:
            parts.append(path.suffix.lstrip(".") or "folder")
        endings.append("-".join(parts))
    uses, seen = Counter(endings), Counter[str]()
    numbered = []
    for ending in endings:
        seen[ending] += 1
        numbered.append(ending if ending and uses[ending] == 1 else f"{ending}-{seen[ending]}".lstrip("-"))
    return numbered


def _own_name(case: Input) -> str:
    if case.name:
        return _NOT_IN_A_NAME.sub("_", case.name).strip(". ") or "case"
    try:
        return case_name(case.path)
    except OSError:  # it cannot be read either, so only its refusal bears the name
        return case.path.name


def _cut(name: str, size: int) -> str:
    while len(os.fsencode(name)) > size:
        name = name[:-1]
    return name
