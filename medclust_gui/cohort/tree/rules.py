"""A tree with the names of its columns and classes: it reads as rules, and it scores the rows of another table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from medclust_gui.cohort.choices import entries_meaning
from medclust_gui.cohort.editions import as_first_edition
from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.table import EDITION, FIRST_EDITION, Table, in_prose
from medclust_gui.cohort.tree.nodes import LEFT, RIGHT, Tree
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted

Step = tuple[int, int]  # a node, and the side taken from it


@dataclass(frozen=True, eq=False)
class Path:
    """The way from the root to where some records end: a leaf, or a node whose value they lack."""

    name: str
    node: int
    conditions: tuple[str, ...]
    outcome: str
    counts: np.ndarray  # per class
    rule: str


@dataclass(frozen=True, eq=False)
class NamedTree:
    tree: Tree
    target: str
    classes: tuple[str, ...]
    columns: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]  # per column; none for a measured one
    missing_codes: tuple[tuple[str, ...], ...]  # per column: values such as 999, which new rows may hold too
    edition: int = EDITION  # of the reading rules that its thresholds and levels are in

    def labelled(self, labels: Labels) -> "NamedTree":
        """To be read only: it no longer knows the table's columns."""
        return replace(
            self,
            target=labels.column(self.target),
            classes=tuple(labels.value(self.target, name) for name in self.classes),
            columns=tuple(map(labels.column, self.columns)),
            levels=tuple(
                tuple(labels.value(column, level) for level in levels)
                for column, levels in zip(self.columns, self.levels, strict=True)
            ),
        )

    def column_name(self, column: int) -> str:
        return in_prose(self.columns[column])

    def outcome(self, node: int) -> str:
        return self.classes[self.tree.counts[node].argmax()]

    def condition(self, steps: list[Step]) -> str:
        """What these steps, which all test one column, say together."""
        column = self.tree.column[steps[0][0]]
        name, levels = self.column_name(column), self.levels[column]
        if levels:
            allowed = np.logical_and.reduce([self.tree.sides[node] == side for node, side in steps])
            names = [levels[code] for code in np.flatnonzero(allowed)]
            return f"{name} = {names[0]}" if len(names) == 1 else f"{name} in {{{', '.join(names)}}}"
        bound = {side: _spell(self.tree.threshold[node]) for node, side in steps}  # a later one is always tighter
        if len(bound) == 2:
            return f"{bound[RIGHT]} < {name} <= {bound[LEFT]}"
        return f"{name} <= {bound[LEFT]}" if LEFT in bound else f"{name} > {bound[RIGHT]}"

    def branch(self, node: int) -> str:
        """The last question on the way to a node, as it was answered."""
        if node == 0:
            return "All patients"
        parent = self.tree.parent(node)
        return self.condition([(parent, LEFT if node == parent + 1 else RIGHT)])

    def conditions(self, node: int) -> tuple[str, ...]:
        """What holds for every record at the node, one condition per column."""
        by_column: dict[int, list[Step]] = {}
        above = 0
        while above != node:
            children = self.tree.children(above)
            side = LEFT if node < children[RIGHT] else RIGHT
            by_column.setdefault(self.tree.column[above], []).append((above, side))
            above = children[side]
        return tuple(map(self.condition, by_column.values()))

    @cached_property
    def paths(self) -> tuple[Path, ...]:
        """One per leaf, left to right."""
        leaves = np.flatnonzero(self.tree.is_leaf).tolist()
        return tuple(self._path(f"R{number}", node, self.conditions(node)) for number, node in enumerate(leaves, 1))

    @cached_property
    def missing_paths(self) -> tuple[Path, ...]:
        """One for each node at which training records stopped."""
        nodes = np.flatnonzero(~self.tree.is_leaf & self.tree.ended.any(axis=1)).tolist()
        return tuple(
            self._path(
                f"M{n}", node, (*self.conditions(node), f"{self.column_name(self.tree.column[node])} is missing")
            )
            for n, node in enumerate(nodes, 1)
        )

    def missing_on_the_way(self, leaf: int) -> int:
        """The records that stopped at the nodes above this leaf."""
        return int(self.tree.ended[:leaf][self.tree.end[:leaf] > leaf].sum())

    def _path(self, name: str, node: int, conditions: tuple[str, ...]) -> Path:
        counts, outcome = self.tree.ended[node], self.outcome(node)
        tally = f"{counts[self.tree.counts[node].argmax()]} of {counts.sum()}"
        rule = f"IF {' AND '.join(conditions) or 'any patient'} THEN {outcome} ({tally})"
        return Path(name, node, conditions, outcome, counts, rule)

    def rules_text(self) -> str:
        lines = []
        for path in (*self.paths, *self.missing_paths):
            counts = "; ".join(f"{name}: {count}" for name, count in zip(self.classes, path.counts, strict=True))
            if self.tree.is_leaf[path.node] and (missing := self.missing_on_the_way(path.node)):
                counts += f". {counted(missing, 'row')} stopped on the way for a missing value"
            lines += [path.rule, f"    {path.name}. {counts}."]
        return "\n".join(lines) + "\n"

    def apply(self, table: Table) -> np.ndarray:
        """The node at which each row ends. The table needs only the columns that the tree tests."""
        if self.edition == FIRST_EDITION < table.edition:
            table = as_first_edition(table)
        records = np.full((table.n_rows, len(self.columns)), np.nan, order="F")
        for place in np.unique(self.tree.column[~self.tree.is_leaf]):
            column, levels = table.column(self.columns[place]), self.levels[place]
            column = replace(column, missing=column.missing | entries_meaning(column, self.missing_codes[place]))
            records[:, place] = column.codes_among(levels) if levels else column.values
            usable = records[:, place] >= 0 if levels else ~np.isnan(records[:, place])
            if not usable.any() and column.n_levels > 1:
                expected = f"the categories {', '.join(levels)}" if levels else "numbers"
                raise UserError(f"The tree expects {expected} in {column.name}, and no row has any.")
        return self.tree.apply(records)


def _spell(threshold: float) -> str:
    return repr(float(threshold)).removesuffix(".0")
