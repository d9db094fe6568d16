"""Sends choices of rows, columns and target to the session."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from medclust_gui.cohort.changes import role_change
from medclust_gui.cohort.choices import rows_meeting
from medclust_gui.cohort.doubts import Doubt, Kind
from medclust_gui.cohort.table import Role
from medclust_gui.ui.session import Session
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of

ROLE_TIPS = {
    Role.MEASURED: "A quantity, such as age or glucose.",
    Role.CATEGORY: "A few values with no distance between them, such as sex or ward.",
    Role.DATE: "Shown and exported, but not analysed.",
    Role.IDENTIFIER: "Names a patient. Never analysed, and left out of anonymous exports.",
    Role.TARGET: "The outcome or subtype. Never clustered; results are scored against it.",
    Role.IGNORED: "Left out of every analysis.",
}


def choose(session: Session, label: str, **changes: Any) -> None:
    """One undoable step. A choice that does not fit the table is refused, and changes nothing."""
    session.decide(label, lambda study: _checked(study, changes))


def set_role(session: Session, names: Sequence[str], role: Role) -> None:
    def decision(study: Study) -> Study:
        return _checked(study, role_change(study.source.table, study.state.settings, names, role))

    session.decide("Change role", decision)


def add_rules(session: Session, label: str, setting: str, rules: Sequence[str]) -> None:
    """A rule for `missing` or `real` takes the place of the same rule in the other."""
    settings = session.study.state.settings
    changes = {setting: tuple(dict.fromkeys([*getattr(settings, setting), *rules]))}
    if opposite := {"missing": "real", "real": "missing"}.get(setting):
        changes[opposite] = tuple(rule for rule in getattr(settings, opposite) if rule not in rules)
    choose(session, label, **changes)


def answers_to(session: Session, doubt: Doubt) -> list[tuple[str, str, Callable[[], None]]]:
    """The one or two ways to settle it: a button's text, its tip and what it does."""

    def as_role(text: str, role: Role) -> tuple[str, str, Callable[[], None]]:
        return text, ROLE_TIPS[role], partial(set_role, session, [doubt.column], role)

    if doubt.kind is Kind.ROLE:
        return [as_role("Categories", Role.CATEGORY), as_role("Measured", Role.MEASURED)]
    missing = partial(add_rules, session, "Count as missing", "missing", [doubt.rule])
    answers = [("Missing", "These cells are wrong, or mean “not known”.", missing)]
    if doubt.kind is Kind.WORD:  # words are values only among categories
        return [*answers, as_role("Real", Role.CATEGORY)]
    if doubt.kind is Kind.ERROR:
        return [*answers]
    real = partial(add_rules, session, "Keep as real values", "real", [doubt.rule])
    return [*answers, ("Real", "These cells are true values.", real)]


def _checked(study: Study, changes: dict[str, Any]) -> Study:
    changed = study.with_settings(**changes)
    table = chosen_of(changed).table
    for condition in changes.get("where", ()):
        rows_meeting(condition, table)
    return changed
