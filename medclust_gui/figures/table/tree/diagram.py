"""The tree drawn from left to right, one row for each leaf, so that no two boxes can collide."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.figures.charts.chart import Axis, Cards, Chart, Line, Scatter
from medclust_gui.figures.palette import MUTED
from medclust_gui.jobs.wording import shortened
from medclust_gui.review.colours import cluster_colours
from medclust_gui.workflows.table.prediction.wording import are_codes, class_name

OVERVIEW_LEVELS = 3  # at most eight rows of four boxes, which fit a page or a small screen
CARD_WIDTH, CARD_HEIGHT = 0.9, 0.9  # of a column and of a row
NAME_ROOM = 52  # characters for the target's name in a leaf, shared by the columns of the drawing


@dataclass(frozen=True, eq=False)
class Diagram:
    """The part of a tree from `root` to `levels` questions below it."""

    model: NamedTree
    root: int
    levels: int

    @cached_property
    def places(self) -> dict[int, tuple[int, float]]:
        """The column and row of each node that is drawn, in the tree's own order."""
        tree, places, rows = self.model.tree, {}, iter(range(len(self.model.tree)))

        def place(node: int, column: int) -> float:
            last = tree.is_leaf[node] or column == self.levels
            row = next(rows) if last else sum(place(child, column + 1) for child in tree.children(node)) / 2
            places[node] = column, row
            return row

        place(self.root, 0)
        return dict(sorted(places.items()))

    @classmethod
    def overview(cls, model: NamedTree, root: int, most_rows: int) -> "Diagram":
        """The whole branch if it is small, and otherwise its first levels."""
        whole = cls(model, root, OVERVIEW_LEVELS + 1)
        return whole if not whole.folded and whole.shape[1] <= most_rows else cls(model, root, OVERVIEW_LEVELS)

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows."""
        columns, rows = zip(*self.places.values(), strict=True)
        return max(columns) + 1, int(max(rows)) + 1

    @cached_property
    def folded(self) -> list[int]:
        """The nodes whose subtrees are not drawn."""
        is_leaf = self.model.tree.is_leaf
        return [node for node, (column, _) in self.places.items() if column == self.levels and not is_leaf[node]]

    def chart(self) -> Chart:
        model, nodes = self.model, np.array(list(self.places))
        x, y = np.array(list(self.places.values()), float).T
        colours = cluster_colours(len(model.classes))
        texts = [(self._title(node), self._verdict(node), self._footer(node)) for node in self.places]
        cards = Cards(x, y, texts, model.tree.shares[nodes], colours, width=CARD_WIDTH, height=CARD_HEIGHT, ids=nodes)
        names = [class_name(model.target, name) if are_codes(model.classes) else name for name in model.classes]
        keys = [Scatter([], [], name, colour, symbol="square") for name, colour in zip(names, colours, strict=True)]
        n_columns, n_rows = self.shape
        part = f", the branch with {self._rules_below(self.root)}" if self.root else ""
        return Chart(
            [self._edges(), cards, *keys],
            f"Tree for {model.target}{part}",
            Axis(limits=(-0.5, n_columns - 0.5), ticks=False),
            Axis(limits=(n_rows - 0.5, -0.5), ticks=False),
        )

    def _edges(self) -> Line:
        points = [(np.nan, np.nan)]
        for node, (x, y) in self.places.items():
            if not self.model.tree.is_leaf[node] and node not in self.folded:
                for child in self.model.tree.children(node):
                    to = self.places[child][1]
                    points += [(x, y), (x + 0.5, y), (x + 0.5, to), (x + 1, to), (np.nan, np.nan)]
        across, down = np.transpose(points)
        return Line(across, down, colour=MUTED, width=1.2)

    def _title(self, node: int) -> str:
        """Broken after the column's name, so that a long name cannot push the threshold out of the box."""
        if node == 0:
            return self.model.branch(node)
        name = self.model.column_name(self.model.tree.column[self.model.tree.parent(node)])
        return f"{name}\n{self.model.branch(node).removeprefix(name).strip()}".replace("\n<=", "\n≤")

    def _verdict(self, node: int) -> str:
        if not self.model.tree.is_leaf[node]:
            return ""
        outcome = self.model.outcome(node)
        if not are_codes(self.model.classes):
            return outcome
        n_columns = self.shape[0]
        return f"{shortened(self.model.target, max(NAME_ROOM // n_columns, 8))} = {outcome}"

    def _footer(self, node: int) -> str:
        tree = self.model.tree
        size = f"n = {tree.counts[node].sum():,}"
        if tree.is_leaf[node]:
            return f"{self._rule_names[node]} · {tree.shares[node].max():.0%} of {tree.counts[node].sum():,}"
        if node in self.folded:
            return f"{size} · {self._rules_below(node)} ›"
        return size + (f" · {stopped:,} stop here" if (stopped := tree.ended[node].sum()) else "")

    def _rules_below(self, node: int) -> str:
        names = [name for leaf, name in self._rule_names.items() if node < leaf < self.model.tree.end[node]]
        return f"{names[0]} to {names[-1]}"

    @cached_property
    def _rule_names(self) -> dict[int, str]:
        return {path.node: path.name for path in self.model.paths}
