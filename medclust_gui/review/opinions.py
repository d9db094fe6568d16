"""What several readers call each piece of one case, in terms that suit any kind of data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from medclust_gui.cluster.agreement import count_table

NOTHING = "(none)"
MAX_DIFFERENCES = 1000

Crossed = Counter[tuple[str, str]]  # how much one reader calls the first name and another the second


@dataclass(frozen=True)
class Difference:
    place: Any  # as a workspace's `go_to` takes it
    where: str  # the same in words
    names: tuple[str, ...]  # one for each reader


@dataclass(frozen=True, eq=False)
class Opinions:
    codes: np.ndarray  # (readers, pieces): an index into `names`
    names: Sequence[str]
    sizes: np.ndarray  # (pieces,): millilitres, seconds or rows
    scores: tuple[int | None, ...] = ()  # each reader's ASPECTS, if given
    differences: tuple[Difference, ...] = ()  # the first MAX_DIFFERENCES

    def crossed(self, first: int, second: int) -> Crossed:
        """Names count as the same whatever their letter case."""
        table = count_table(self.codes[first], self.codes[second], self.sizes, (len(self.names), len(self.names)))
        found: Any = Counter()
        for row, column in zip(*np.nonzero(table), strict=True):
            found[self.names[row].casefold(), self.names[column].casefold()] += float(table[row, column])
        return found


def differing(codes: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """The first pieces on which the readers are not all agreed."""
    folded = np.unique([name.casefold() for name in names], return_inverse=True)[1][codes]
    return np.flatnonzero((folded != folded[0]).any(axis=0))[:MAX_DIFFERENCES]


def square_table(crossed: Crossed) -> np.ndarray:
    names = sorted({name for pair in crossed for name in pair})
    return np.array([[crossed[row, column] for column in names] for row in names], float).reshape(
        len(names), len(names)
    )
