"""Turns a target column's values into classes: grouped, excluded, and split into event and no event."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.choices import level_named, split_list
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, level_key, some_of

NON_EVENTS = frozenset(
    {"no", "n", "nein", "none", "normal", "healthy", "control", "controls", "negative", "neg", "-", "absent", "benign"}
    | {"alive", "living", "survived", "survivor", "recovered", "good", "independent", "low"}
)


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    classes: tuple[str, ...]  # of two classes, the second is the event
    codes: np.ndarray  # per row: index into `classes`, -1 where unknown


@dataclass(frozen=True)
class LevelUse:
    level: str
    group: str  # the level itself, unless it was joined to others
    excluded: bool
    event: bool


def level_uses(column: Column, settings: TableSettings) -> list[LevelUse]:
    def named(entries: Sequence[str], among: Sequence[str]) -> set[str]:
        return {among[level_named(value, among, column.name)] for value in split_list(entries, among)}

    groups = {level: level for level in column.levels}
    for rule in settings.group:
        name, equals, values = rule.partition("=")
        groups |= dict.fromkeys(named([values if equals else rule], column.levels), name.strip())
    excluded = named(settings.exclude, column.levels)
    events = named(settings.event, [*groups.values(), *groups])
    return [LevelUse(level, group, level in excluded, bool({level, group} & events)) for level, group in groups.items()]


def settings_for(uses: Sequence[LevelUse]) -> dict[str, tuple[str, ...]]:
    """The inverse of `level_uses`."""
    groups: dict[str, list[str]] = {}
    for use in uses:
        if use.group != use.level:
            groups.setdefault(use.group.replace("=", ":"), []).append(use.level)
    return {
        "group": tuple(f"{name}={','.join(levels)}" for name, levels in groups.items()),
        "exclude": tuple(use.level for use in uses if use.excluded),
        "event": tuple(use.level for use in uses if use.event and not use.excluded),
    }


def classify(column: Column, settings: TableSettings) -> tuple[Target, np.ndarray]:
    """The class of every row, and which rows are excluded."""
    uses = level_uses(column, settings)
    kept = [use for use in uses if not use.excluded]
    if settings.event:
        sides = [[use for use in kept if use.event == side] for side in (False, True)]
        divided = {use.group for use in sides[0]} & {use.group for use in sides[1]}
        names = [[use.level if use.group in divided else use.group for use in side] for side in sides]
        classes = tuple(some_of(dict.fromkeys(side), 4) for side in names)
        codes = [-1 if use.excluded else int(use.event) for use in uses]
    else:
        groups = list(dict.fromkeys(use.group for use in kept))
        if len(groups) == 2 and level_key(groups[1]) in NON_EVENTS:
            groups.reverse()
        places = {group: place for place, group in enumerate(groups)}
        classes, codes = tuple(places), [-1 if use.excluded else places[use.group] for use in uses]
    excluded = np.array([*(use.excluded for use in uses), False])
    return Target(column.name, classes, np.array([*codes, -1])[column.codes]), excluded[column.codes]
