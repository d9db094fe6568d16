"""Sends choices of rows, columns and target to the session."""

from collections.abc import Sequence
from typing import Any

from medclust_gui.cohort.changes import role_change
from medclust_gui.cohort.choices import rows_meeting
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
    present = getattr(session.study.state.settings, setting)
    choose(session, label, **{setting: tuple(dict.fromkeys([*present, *rules]))})


def _checked(study: Study, changes: dict[str, Any]) -> Study:
    changed = study.with_settings(**changes)
    table = chosen_of(changed).table
    for condition in changes.get("where", ()):
        rows_meeting(condition, table)
    return changed
