"""What several readers call each piece of one case, in terms that suit any kind of data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from medclust_gui.cluster.agreement import count_table

NOTHING = "(none)"

Crossed = Counter[tuple[str, str]]  # how much one reader calls the first name and another the second


@dataclass(frozen=True, eq=False)
class Opinions:
    codes: np.ndarray  # (readers, pieces): an index into `names`, of which the first is NOTHING
    names: Sequence[str]
    sizes: np.ndarray  # (pieces,): millilitres, seconds or rows
    places: np.ndarray = field(default_factory=lambda: np.empty(0))  # each piece's start and end, or its row
    scores: tuple[int | None, ...] = ()  # each reader's ASPECTS, if given
    suggested: frozenset[int] = frozenset()  # the names that their reader has not confirmed

    @cached_property
    def titles(self) -> list[str]:
        return [f"{name} ?" if code in self.suggested else name for code, name in enumerate(self.names)]

    @cached_property
    def disputed(self) -> np.ndarray:
        """The pieces on which the readers are not all agreed."""
        folded = np.unique([name.casefold() for name in self.names], return_inverse=True)[1][self.codes]
        return np.flatnonzero((folded != folded[0]).any(axis=0))

    def crossed(self, first: int, second: int) -> Crossed:
        """Names count as the same whatever their letter case."""
        table = count_table(self.codes[first], self.codes[second], self.sizes, (len(self.names), len(self.names)))
        found: Any = Counter()
        for row, column in zip(*np.nonzero(table), strict=True):
            found[self.names[row].casefold(), self.names[column].casefold()] += float(table[row, column])
        return found


def square_table(crossed: Crossed) -> np.ndarray:
    names = sorted({name for pair in crossed for name in pair})
    return np.array([[crossed[row, column] for column in names] for row in names], float).reshape(
        len(names), len(names)
    )


def one_against_rest(crossed: Crossed, name: str) -> np.ndarray:
    """(2, 2): whether each reader gives this name."""
    table = np.zeros((2, 2))
    for (first, second), size in crossed.items():
        table[int(first == name), int(second == name)] += size
    return table
