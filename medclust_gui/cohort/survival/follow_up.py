"""How long each patient was followed, from a column of times or from dates."""

import re
from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cohort.choices import configured, split_list
from medclust_gui.cohort.dates import days_of
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import HIGHEST, LOWEST, TableSettings
from medclust_gui.cohort.table import Role, Table
from medclust_gui.cohort.target import Cohort
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import counted

MIN_TIMED_SHARE = 0.5  # of either class; with fewer, those who have a time cannot stand for the rest
FIXED_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, eq=False)
class FollowUp:
    times: np.ndarray  # NaN where unknown
    events: np.ndarray  # whether it ended in the event
    event: str  # the class
    axis: str  # the column of times, or "days"
    notes: tuple[str, ...]

    def among(self, items: np.ndarray) -> tuple["FollowUp", np.ndarray]:
        """Those of these items that have a usable time, and their places among `items`."""
        times, events, notes = self.times[items], self.events[items], list(self.notes)
        usable = times >= 0
        for side, who in ((events, "with"), (~events, "without")):
            if (timed := np.count_nonzero(usable & side)) < MIN_TIMED_SHARE * side.sum():
                raise UserError(
                    f"Only {timed:,} of the {counted(side.sum(), 'patient')} {who} the event have a follow-up time. "
                    "Everyone needs one: between dates, give the start and then the last contact or the study's end."
                )
        if not events[usable].any() or not times[usable].any():
            raise UserError("Survival needs some patients with the event, and some follow-up above zero.")
        for lost, why in (
            (np.isnan(times), "no follow-up time"),
            (times < 0, "a follow-up that ends before it starts"),
        ):
            if lost.any():
                notes.append(f"{counted(lost.sum(), 'patient')} left out of the survival analysis: {why}.")
        return replace(self, times=times[usable], events=events[usable], notes=tuple(notes)), np.flatnonzero(usable)


def follow_up_of(source: Table, choices: TableSettings, cohort: Cohort) -> FollowUp:
    """For each item of the cohort. Between dates it ends at the first one given: the target's own, then those named."""
    target = cohort.target
    if target is None or len(target.classes) != 2:
        raise UserError("Follow-up needs a target of two classes. Choose which of its values are the event.")
    table = configured(source, choices)
    first, *ends = split_list(choices.time, table.names)
    start, events = table.column(first), target.codes == 1
    if source.column(target.name).role is Role.DATE and source.column(first).role is Role.DATE:
        ends.insert(0, target.name)
    if not ends:
        if start.role in (Role.DATE, Role.TARGET) or np.isnan(start.values).all():
            raise UserError(f"{start.name} holds no lengths of follow-up. Name a column that does, or two of dates.")
        times = cohort.column(start.as_role(Role.MEASURED), HIGHEST).values
        return FollowUp(times, events, target.classes[1], start.name, ())

    def days(name: str, which: str) -> np.ndarray:
        if FIXED_DATE.fullmatch(name) and name not in table.names:
            found = days_of(table_from({name: [name]}).columns[0]).repeat(len(events))
        else:
            found = days_of(cohort.column(table.column(name).as_role(Role.DATE), which))
        if np.isnan(found).all():
            raise UserError(f"{name} gives no date, so follow-up cannot start or end there.")
        return found

    ends, last = list(dict.fromkeys(ends)), np.full(len(events), np.nan)
    for name in ends:
        last = np.where(np.isnan(last), days(name, LOWEST if name == target.name else HIGHEST), last)
    note = f"Follow-up runs from {start.name} to {', or else '.join(ends)}."
    return FollowUp(last - days(first, LOWEST), events, target.classes[1], "days", (note,))
