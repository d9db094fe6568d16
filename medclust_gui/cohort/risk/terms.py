"""How a factor enters a regression: the unit of a measurement, or the levels that are set against a reference."""

from dataclasses import dataclass
from math import floor, log10

import numpy as np

from medclust_gui.cohort.classes import NON_EVENTS
from medclust_gui.cohort.risk.spread import robust_spread
from medclust_gui.cohort.table import Column, Role, level_key
from medclust_gui.jobs.wording import counted

MIN_REFERENCE_SHARE = 0.1  # for the lowest of several bands; against a rarer one, every interval would be wide
MAX_LEVELS = 12  # per factor; the rarer ones are joined
LEAST_FOR_ONE = 0.3  # spread; "per 1" reads so much better that it reaches further down, as for creatinine in mg/dL


@dataclass(frozen=True, eq=False)
class Terms:
    column: Column
    unit: float = 1.0
    reference: str = ""  # these three are for a category
    levels: tuple[str, ...] = ("",)
    members: np.ndarray | None = None  # terms x the column's levels. The reference is in none

    @property
    def contrasts(self) -> list[str]:
        if self.members is None:
            return [f"per {self.unit:,.12g}"]
        return [f"{level} vs {self.reference}" for level in self.levels]

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Terms x rows."""
        if self.members is None:
            return self.column.values[rows][None] / self.unit
        return self.members[:, self.column.codes[rows]].astype(float)


def terms_of(column: Column, reference: int | None = None, unit: float | None = None) -> Terms:
    if column.role is Role.MEASURED:
        return Terms(column, unit or usual_unit(column.values[column.known]))
    sizes = np.bincount(column.codes[column.known], minlength=column.n_levels)
    commonest = np.argsort(-sizes, kind="stable").tolist()
    if reference is None:
        usual = [level for level in commonest if sizes[level] and level_key(column.levels[level]) in NON_EVENTS]
        first_serves = column.n_levels == 2 or (column.order and sizes[0] >= MIN_REFERENCE_SHARE * sizes.sum())
        reference = usual[0] if usual else 0 if first_serves else commonest[0]
    commonest.remove(reference)
    named = sorted(commonest[:MAX_LEVELS])
    names, members = [column.levels[level] for level in named], [[level] for level in named]
    if rare := commonest[MAX_LEVELS:]:
        names.append(counted(len(rare), "rarer level"))
        members.append(rare)
    indicators = np.array([np.isin(np.arange(column.n_levels), each) for each in members])
    return Terms(column, reference=column.levels[reference], levels=tuple(names), members=indicators)


def usual_unit(values: np.ndarray) -> float:
    """A step that patients really differ by: the power of ten from a fifth of the spread to twice it."""
    spread = robust_spread(values)
    unit = 1.0 if LEAST_FOR_ONE <= spread < 1 else 10.0 ** floor(log10(2 * spread))
    return max(unit, 1) if (values % 1 == 0).all() else unit
