"""Turns a target column's values into classes: grouped, excluded, and split into event and no event."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from medclust_gui.cohort.cells import parse_number
from medclust_gui.cohort.choices import COMPARISONS, as_level, level_named, split_list
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Column, band_key, level_key, spell_number
from medclust_gui.jobs.wording import some_of

_NON_EVENTS = """
no n none never normal healthy well control controls absent negative neg - benign alive living survived survivor
recovered good independent low false blank censored nein non hayır nee nej nei ne nie nem nu não nao ei tidak không
нет ні не όχι لا לא 否 无 無 なし 無し いいえ 아니오 아니요 없음 무 negativ négatif negativo 阴性 陰性 음성
lebt lebend überlebt vivant vivo żyje sağ жив выжил выписан 生存 存活 생존 nichtraucher
"""
_EVENTS = """
dead died death deceased expired poor bad case abnormal disease relapse relapsed recurrence progression readmitted
tot verstorben gestorben décédé décès fallecido muerto exitus éxitus óbito deceduto overleden zgon умер 死亡 사망
"""
NON_EVENTS, EVENTS = frozenset(_NON_EVENTS.split()), frozenset(_EVENTS.split())
_SIDES = {">": ("at most", "over"), ">=": ("under", "at least"), "<": ("at least", "under"), "<=": ("over", "at most")}
_CUT_OFF = re.compile(r"([<>]=?) *(.+)")
_NEGATED = re.compile(r"(no|not|without)[ _-]|non[ _-]?\w")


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
        values = (value if value in among else as_level(value, column) for value in split_list(entries, among))
        return {among[level_named(value, among, column.name)] for value in values}

    groups = {level: level for level in column.levels}
    for rule in settings.group:
        name, equals, values = rule.partition("=")
        groups |= dict.fromkeys(named([values if equals else rule], column.levels), name.strip())
    excluded = named(settings.exclude, column.levels)
    if cut := _cut_off(column, settings):
        events = set(compress(groups, COMPARISONS[cut[0]](_representatives(column), cut[1])))
        excluded |= set(compress(groups, np.isnan(column.level_numbers)))
    else:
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


def _representatives(column: Column) -> np.ndarray:
    """Per level, a number within it: just past the bound, for a band such as >3."""
    numbers = column.level_numbers
    for place, level in enumerate(column.levels if column.order else ()):
        if (band := _CUT_OFF.fullmatch(level)) and "=" not in band[1]:
            numbers[place] = np.nextafter(numbers[place], np.inf if band[1] == ">" else -np.inf)
    return numbers


def eventfulness(name: str) -> int:
    """1 for a word such as "died", -1 for one such as "normal" or "no stroke", and otherwise 0."""
    key = level_key(name)
    return -1 if key in NON_EVENTS or _NEGATED.match(key) else key in EVENTS


def _cut_off(column: Column, settings: TableSettings) -> tuple[str, float] | None:
    """The comparison and its bound, if the event is given as in >2."""
    found = _CUT_OFF.fullmatch(settings.event[0]) if len(settings.event) == 1 else None
    if found is None or np.isnan(bound := parse_number(found[2])) or np.isnan(column.values).all():
        return None
    if column.n_levels == 2 and band_key(settings.event[0]) in map(band_key, column.levels):
        return None  # one of two bands, by its name
    return found[1], bound


def classify_by_date(column: Column) -> Target:
    """A date of death is the event, and a blank is none."""
    return Target(column.name, ("no date", "has a date"), column.known.astype(int))


def classify(column: Column, settings: TableSettings) -> tuple[Target, np.ndarray]:
    """The class of every row, and which rows are excluded."""
    uses = level_uses(column, settings)
    kept = [use for use in uses if not use.excluded]
    if settings.event:
        sides = [[use for use in kept if use.event == side] for side in (False, True)]
        divided = {use.group for use in sides[0]} & {use.group for use in sides[1]}
        names = [[use.level if use.group in divided else use.group for use in side] for side in sides]
        classes = tuple(some_of(dict.fromkeys(side), 4) for side in names)
        if cut := _cut_off(column, settings):
            classes = tuple(f"{side} {spell_number(cut[1])}" for side in _SIDES[cut[0]])
        codes = [-1 if use.excluded else int(use.event) for use in uses]
    else:
        groups = list(dict.fromkeys(use.group for use in kept))
        if len(groups) == 2:
            groups.sort(key=eventfulness)
        places = {group: place for place, group in enumerate(groups)}
        classes, codes = tuple(places), [-1 if use.excluded else places[use.group] for use in uses]
    excluded = np.array([*(use.excluded for use in uses), False])
    return Target(column.name, classes, np.array([*codes, -1])[column.codes]), excluded[column.codes]
