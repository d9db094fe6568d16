"""Rounds what the results tell of a measured column that might hold case or telephone numbers.

A median or a threshold is often one patient's very number. Two digits of it name nobody, and still describe a true
measurement of that size, such as a cost or a viral load.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from medclust_gui.cohort.privacy import may_name_someone
from medclust_gui.cohort.risk.findings import Comparison, Sample
from medclust_gui.cohort.table import Column, Role, spell_number
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of

_LONG = re.compile(r"(?<![\w.])\d{4,}(\.\d+)?\b")


def two_digits(numbers: ArrayLike) -> np.ndarray:
    return np.vectorize(lambda number: float(f"{number:.1e}"), [float])(numbers)


class LongNumbers:
    def __init__(self, study: Study, vouched: Sequence[str]) -> None:
        scoring = study.state.edits.scoring
        tested = scoring.model.columns if scoring else ()
        measured = (c for c in chosen_of(study).table.columns if c.role is Role.MEASURED or c.name in tested)
        columns = [column for column in measured if column.name not in vouched and may_name_someone(column)]
        self.names = [column.name for column in columns]
        self._cells = {number for column in columns for number in column.values[column.known].tolist()}

    def text(self, text: str) -> str:
        """For whatever quotes a cell: a filter, a remark, or the name of a survival curve."""
        return _LONG.sub(lambda found: self._spelled(found[0]), text)

    def _spelled(self, number: str) -> str:
        return spell_number(two_digits(float(number)).item()) if float(number) in self._cells else number

    def record(self, record: Any) -> Any:
        match record:
            case Column(name=name, role=Role.MEASURED) if name in self.names:
                return replace(record, numbers=two_digits(record.numbers))
            case Comparison(factor=name) if name in self.names and not record.levels:
                quartiles = tuple(two_digits(record.quartiles).tolist())
                return replace(record, summary=two_digits(record.summary), quartiles=quartiles)
            case Sample(values=values):
                return replace(record, values=values | {n: two_digits(values[n]) for n in self.names if n in values})
            case NamedTree(tree=tree):
                tests = np.isin(tree.column, [at for at, name in enumerate(record.columns) if name in self.names])
                thresholds = np.where(tests, two_digits(tree.threshold), tree.threshold)
                return replace(record, tree=replace(tree, threshold=thresholds))
        return record
