"""What sets each cluster apart from the whole cohort."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.table import Column, Role, in_prose, level_key
from medclust_gui.jobs.wording import capitalised

SMALL_EFFECT = 0.2  # Cohen's convention, for d and h alike
SHORT_NAME = 26  # characters, past which a name gives one trait and not two
_CELLS_AT_ONCE = 1 << 18
_UNIT = re.compile(r"(?<=\S) *(\([^()]*\)|\[[^\[\]]*\]|, (years|days|%|\S+/\S+|mmHg|kg|cm|bpm))$")


@dataclass(frozen=True, eq=False)
class Trait:
    """A measured column, or one level of a category column."""

    column: str
    level: str  # empty for a measured column
    overall: float  # the mean, or the share of the level, among the rows that have a value
    values: np.ndarray  # the same in each cluster; NaN where none of its rows has one
    effects: np.ndarray  # per cluster: Cohen's d or h against all rows, scaled by the share of rows with a value
    opposite: str = ""  # the other level of a column that has two

    @property
    def name(self) -> str:
        return in_prose(self.column) + (self.level and f" = {self.level}")

    def labelled(self, labels: Labels) -> "Trait":
        level, opposite = (labels.value(self.column, each) for each in (self.level, self.opposite))
        return replace(self, column=labels.column(self.column), level=level, opposite=opposite)

    def spell(self, value: float) -> str:
        if np.isnan(value):
            return "n/a"
        return f"{value:.0%}" if self.level else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"

    def phrase(self, cluster: int) -> str:
        """Short enough for a list, so without the unit."""
        more, column = self.effects[cluster] > 0, in_prose(_UNIT.sub("", self.column))
        if not self.level:
            return f"{'high' if more else 'low'} {column}"
        if self.values[cluster] > 0.5 if more else self.values[cluster] < 0.5 and self.opposite:
            level = self.level if more else self.opposite
            return {"yes": column, "no": f"no {column}"}.get(level_key(level), f"{column} = {level}")
        return f"{'more' if more else 'less'} often {column} = {self.level}"


def profile(factors: Sequence[Column], labels: np.ndarray, n_clusters: int) -> list[Trait]:
    """Every trait, the most telling first."""
    sizes = np.maximum(np.bincount(labels, minlength=n_clusters), 1)
    measured = [column for column in factors if column.role is Role.MEASURED]
    step = max(_CELLS_AT_ONCE // len(labels), 1)
    with np.errstate(invalid="ignore"):
        blocks = (_measured(measured[at : at + step], labels, sizes) for at in range(0, len(measured), step))
        means = iter([trait for block in blocks for trait in block])
        traits: list[Trait] = []
        for column in factors:
            traits += [next(means)] if column.role is Role.MEASURED else _levels(column, labels, sizes)
    strongest = np.abs([trait.effects for trait in traits]).max(axis=1)
    return [traits[at] for at in np.argsort(-strongest, kind="stable")]


def _measured(columns: Sequence[Column], labels: np.ndarray, sizes: np.ndarray) -> Iterator[Trait]:
    values = np.array([column.values for column in columns])
    known, members = ~np.isnan(values), np.eye(len(sizes))[labels]
    values = np.where(known, values, 0)
    counts, sums = known @ members, values @ members
    means, overall = sums / counts, sums.sum(axis=1) / counts.sum(axis=1)
    deviations = np.where(known, values - overall[:, None], 0)
    spreads = np.sqrt(np.vecdot(deviations, deviations) / counts.sum(axis=1))
    effects = np.nan_to_num((means - overall[:, None]) / spreads[:, None]) * counts / sizes
    return map(Trait, (column.name for column in columns), repeat(""), overall.tolist(), means, effects)


def _levels(column: Column, labels: np.ndarray, sizes: np.ndarray) -> Iterator[Trait]:
    table = count_table(column.codes + 1, labels, shape=(column.n_levels + 1, len(sizes)))[1:]
    counts = table.sum(axis=0)
    shares, overall = table / counts, table.sum(axis=1) / counts.sum()
    effects = np.nan_to_num(2 * (np.arcsin(np.sqrt(shares)) - np.arcsin(np.sqrt(overall))[:, None])) * counts / sizes
    opposite = column.levels[0] if column.n_levels == 2 else ""
    for code in range(bool(opposite), column.n_levels):
        yield Trait(column.name, column.levels[code], overall[code], shares[code], effects[code], opposite)


def telling_traits(traits: Sequence[Trait], cluster: int, count: int) -> list[Trait]:
    """The strongest in one cluster, each from another column."""
    strongest: dict[str, Trait] = {}
    sizes = np.abs([trait.effects.item(cluster) for trait in traits])
    for at in np.argsort(-sizes, kind="stable"):
        if len(strongest) == count or sizes[at] < SMALL_EFFECT:
            break
        strongest.setdefault(traits[at].column, traits[at])
    return list(strongest.values())


def suggest_names(traits: Sequence[Trait], n_clusters: int, max_length: int) -> tuple[str, ...]:
    """From the two strongest traits, or from one where two are long and one tells the cluster from the others."""
    short, long = ([_name(traits, cluster, n, max_length) for cluster in range(n_clusters)] for n in (1, 2))
    pairs = zip(short, long, strict=True)
    return tuple(one if len(two) > SHORT_NAME and short.count(one) == 1 else two for one, two in pairs)


def _name(traits: Sequence[Trait], cluster: int, n_traits: int, max_length: int) -> str:
    phrases = [" ".join(trait.phrase(cluster).split()) for trait in telling_traits(traits, cluster, n_traits)]
    name = ", ".join(phrases) or "Near the average"
    if name.startswith(("high ", "low ", "more ", "less ", "no ")):  # a column's own name keeps its case
        name = capitalised(name)
    return "".join(filter(str.isprintable, name))[:max_length].strip()
