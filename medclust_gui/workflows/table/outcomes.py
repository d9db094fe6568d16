"""How each subgroup fares on the target, which took no part in the clustering."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.labels import Labels
from medclust_gui.cohort.prediction.estimate import Estimate, proportion
from medclust_gui.cohort.prediction.giveaways import screen_cohort
from medclust_gui.cohort.survival.curves import CurveSet, FollowUpSummary
from medclust_gui.cohort.survival.follow_up import follow_up_of
from medclust_gui.cohort.table import Table
from medclust_gui.formats.table.export import Sheet
from medclust_gui.jobs.wording import some_of
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import Subgroups, subgroups_of
from medclust_gui.workflows.table.prediction.survival import follow_up_in_words, follow_up_summary, survival_sheets
from medclust_gui.workflows.table.prediction.wording import class_name, p_in_words, spell_share


@dataclass(frozen=True, eq=False)
class Outcomes:
    subgroups: Subgroups
    target: Target
    table: Table

    @cached_property
    def _counted(self) -> np.ndarray:
        """The items whose class is known; of a patient's several items, one."""
        known = np.flatnonzero(self.target.codes >= 0)
        return known[np.unique(self.subgroups.patients.cohort.patients[known], return_index=True)[1]]

    @cached_property
    def counts(self) -> np.ndarray:
        """Patients, as subgroups x classes."""
        shape = (len(self.subgroups.names), len(self.target.classes))
        return count_table(self.subgroups.labels[self._counted], self.target.codes[self._counted], shape=shape)

    @property
    def events(self) -> range:
        """The classes whose rates are given: the event of two, or else each."""
        return range(int(len(self.target.classes) == 2), len(self.target.classes))

    def event_name(self, code: int) -> str:
        return class_name(self.target.name, self.target.classes[code])

    def rates(self, code: int) -> list[Estimate]:
        """Of one class, in each subgroup."""
        return [proportion(int(own[code]), int(own.sum())) for own in self.counts]

    @cached_property
    def giveaways(self) -> list[str]:
        """The clustered columns that would make the rates differ whatever the patients were like at baseline."""
        cohort, known = self.subgroups.patients.cohort, np.flatnonzero(self.target.codes >= 0)
        if cohort.target is None or len(cohort.target.classes) < 2:
            return []
        factors = (
            tuple(column.take(known) for column in cohort.factors) if len(known) < len(cohort.rows) else cohort.factors
        )
        target = replace(cohort.target, codes=cohort.target.codes[known])
        known_only = replace(cohort, rows=cohort.rows[known], factors=factors)
        return [each.column for each in screen_cohort(known_only, target, confirmed=False)[1] if each.left_out]

    @cached_property
    def survival(self) -> tuple[FollowUpSummary, CurveSet] | None:
        """Slow at first, so not for the window's own thread."""
        subgroups, choices = self.subgroups, self.subgroups.run.settings
        if not choices.time:
            return None
        from medclust_gui.cohort.survival.kaplan_meier import curves_by_group, summarise_follow_up

        follow_up, timed = follow_up_of(self.table, choices, subgroups.patients.cohort).among(self._counted)
        overall, groups = summarise_follow_up(follow_up), subgroups.labels[self._counted[timed]]
        return overall, curves_by_group(follow_up, "subgroup", groups, subgroups.titles, overall.ticks)


def outcomes_of(study: Study) -> Outcomes | None:
    if study.state.run is None or (target := study.run.prepared.cohort.target) is None:
        return None
    subgroups = subgroups_of(study)
    return study.views.get("outcomes", subgroups, lambda: Outcomes(subgroups, target, study.source.table))


def labelled(outcomes: Outcomes, labels: Labels) -> Outcomes:
    target = outcomes.target
    name, classes = labels.column(target.name), tuple(labels.value(target.name, each) for each in target.classes)
    if (name, classes) == (target.name, target.classes):
        return outcomes
    return replace(outcomes, target=Target(name, classes, target.codes))


def rates_in_words(outcomes: Outcomes) -> str:
    """The two ends of the range. Empty unless the target has two classes."""
    if len(outcomes.target.classes) != 2:
        return ""
    rates = outcomes.rates(1)
    ends = (int(pick([rate.value for rate in rates])) for pick in (np.nanargmin, np.nanargmax))
    low, high = (f"{spell_share(rates[at])} in subgroup {at + 1}" for at in ends)
    return f"The rate of {outcomes.event_name(1)} runs from {low} to {high}."


def circularity_warning(outcomes: Outcomes) -> str:
    if not outcomes.giveaways:
        return ""
    return (
        f"These rates are no finding: the subgroups were made from columns that seem to give {outcomes.target.name} "
        f"away ({some_of(outcomes.giveaways)}). Ignore whatever was recorded after baseline."
    )


def survival_in_words(outcomes: Outcomes) -> str:
    if outcomes.survival is None:
        return ""
    overall, by_subgroup = outcomes.survival
    test = f"Log-rank test between the subgroups: {p_in_words(by_subgroup.p)}."
    return " ".join([follow_up_in_words(overall), test, *overall.notes])


def headline(outcomes: Outcomes) -> str:
    return ""


def details(outcomes: Outcomes) -> list[str]:
    return [*filter(None, [rates_in_words(outcomes), circularity_warning(outcomes), survival_in_words(outcomes)])]


_HEADER = ("cluster", "cluster_name", "class", "patients", "count", "rate", "rate_low", "rate_high", "name_is")


def _rows(outcomes: Outcomes) -> list[tuple[Any, ...]]:
    names, statuses = outcomes.subgroups.names, outcomes.subgroups.statuses
    classes, counts = outcomes.target.classes, outcomes.counts
    return [
        (at + 1, names[at], classes[code], counts[at].sum(), counts[at, code], *astuple(rate), statuses[at])
        for code in outcomes.events
        for at, rate in enumerate(outcomes.rates(code))
    ]


def summary(outcomes: Outcomes) -> dict[str, Any]:
    found: dict[str, Any] = {"outcome_rates": [dict(zip(_HEADER, row, strict=True)) for row in _rows(outcomes)]}
    found["outcome_giveaways"] = outcomes.giveaways
    if outcomes.survival:
        overall, by_subgroup = outcomes.survival
        found["subgroup_survival"] = follow_up_summary(overall) | {"log_rank_p": by_subgroup.p}
    return found


def sheets(outcomes: Outcomes, labels: Labels) -> list[Sheet]:
    found = [Sheet.from_rows("subgroup-outcomes", _HEADER, _rows(outcomes))]
    if outcomes.survival:
        found += survival_sheets("subgroup-", outcomes.survival[0], outcomes.survival[1:])
    return found


def texts(outcomes: Outcomes) -> dict[str, str]:
    return {}
