"""Finds the columns that are plainly outcomes. Subgroups made from one would predict it by construction."""

import re

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.cohort.choices import named_columns, split_rule
from medclust_gui.cohort.headings import is_named, mentions
from medclust_gui.cohort.later_columns import recorded_later, rest_of_form
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import ANALYSED, FACTORS, Column, Role, Table, level_key

MAX_LEVELS = 10  # of an outcome: the Glasgow Outcome Scale has 8 at most
MIN_EVENTS = 20  # and as many without, to show that a column restates an outcome
MAX_EXCEPTIONS = 0.05  # of the rarer class, such as deaths after the visit that a code describes (tuned)
_OUTCOME = re.compile(
    r"\b(outcomes?|death|[df]?dead|died|deceased|mortality|expired?|surviv(al|ed|or)|[df]?alive|endpoint"
    r"|vital status|[eé]xitus|readmi(tted|ssion)|mace"
    r"|tod|verstorben|décès|décédé|muerte|fallecido|óbito|decesso|deceduto|overleden|zgon|úmrtí|ölüm|исход|смерть|умер)\b"
    r"|死亡|结局|転帰|再入院|사망|재입원"
    r"|\b(m ?rs|rankin|gos ?e?) .*\b(\d+|discharge)\b|\b(\d+ \w+|discharge) (m ?rs|rankin|gos ?e?)\b"
)
_ALONE = re.compile(r"poor|target|label|class|event|response|censor(ed)?|relapse|recurrence")
_EARLIER = re.compile(r"\b(family|history|hx|prior|previous|past|pre|father|mother|parents?|baseline|predicted|risk)\b")
_DEATH = frozenset({"dead", "died", "deceased", "expired", "alive", "survived", "survivor", "dod"})
_FOLLOW_UP = re.compile(
    r"(fu|s)?time|follow ?up( .*)?|(overall )?survival( (time|days|months|years))?"
    r"|(os|pfs|dfs|fu) (time|days|months|years)|(time|days|months) to (death|event)|los|length of stay( .*)?"
)


def plain_outcomes(table: Table) -> list[Column]:
    """Among the factors: outcomes by their heading or their values, and with them the length of follow-up."""
    factors = table.with_role(*FACTORS)
    outcomes = [column for column in factors if _is_outcome(column)]
    has_outcome = outcomes or any(_is_outcome(column) for column in table.columns if column.role not in FACTORS)
    return [c for c in factors if c in outcomes or (has_outcome and is_named(_FOLLOW_UP, c.name))]


def unclustered_outcomes(table: Table, settings: TableSettings) -> list[str]:
    """Those of a configured table that the user has not asked for, by naming them or by giving them a role."""
    asked = {*named_columns(settings.columns, table), *(split_rule(rule, table)[0].name for rule in settings.role)}
    factors, plain = table.with_role(*FACTORS), plain_outcomes(table)
    # Without any outcome, as in a study of costs, a length of stay is one more fact about a patient.
    dated = bool(plain or settings.target) or any(map(_is_outcome, table.with_role(Role.DATE)))
    plain += _restating(factors, [c for c in table.with_role(*ANALYSED) if _is_outcome(c)])
    late = {c.name for c in factors if c in plain or (dated and recorded_later(c.name, settings.target))}
    late.update(rest_of_form([column.name for column in factors], late))
    outcomes = [column.name for column in factors if column.name in late and column.name not in asked]
    return outcomes if len(outcomes) < len(factors) else []


def _restating(factors: tuple[Column, ...], outcomes: list[Column]) -> list[Column]:
    """The codes that tell a yes-or-no outcome all but exactly, as "dead, dependent or recovered" tells death."""
    answers = [outcome for outcome in outcomes if 2 <= outcome.n_levels <= 3]  # a third level is "unknown"
    coded = [c for c in factors if answers and len(c.distinct) <= MAX_LEVELS and c.n_levels <= MAX_LEVELS]
    sizes = [np.bincount(each.codes + 1, minlength=each.n_levels + 1)[1:] for each in answers]
    return [column for column in coded if any(_tells(column, *each) for each in zip(answers, sizes, strict=True))]


def _tells(column: Column, outcome: Column, sizes: np.ndarray) -> bool:
    """`sizes` are those of the outcome's levels. Most columns have too many exceptions in a share of the rows alone."""
    shape, (rarer, commoner) = (column.n_levels + 1, outcome.n_levels + 1), np.argsort(sizes)[-2:]

    def exceptions(step: int) -> int:
        counts = count_table(column.codes[::step] + 1, outcome.codes[::step] + 1, shape=shape)  # a blank may tell too
        return np.minimum(counts[:, rarer + 1], counts[:, commoner + 1]).sum()

    return sizes[rarer] >= MIN_EVENTS and all(exceptions(step) <= MAX_EXCEPTIONS * sizes[rarer] for step in (8, 1))


def _is_outcome(column: Column) -> bool:
    if mentions(_EARLIER, column.name):
        return False
    if mentions(_OUTCOME, column.name) or is_named(_ALONE, column.name):
        return column.role is Role.DATE or column.n_levels <= MAX_LEVELS
    words = column.order or (column.words if len(column.texts) <= 3 * MAX_LEVELS else ())
    return not _DEATH.isdisjoint(map(level_key, words))
