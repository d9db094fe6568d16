"""The changes of settings that stand for a user's decisions about columns."""

from collections.abc import Sequence
from typing import Any

from medclust_gui.cohort.choices import named_columns, split_rule
from medclust_gui.cohort.numeric_roles import role_in_question
from medclust_gui.cohort.outcomes import plain_outcomes
from medclust_gui.cohort.patients import named_patient_column
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import FACTORS, Role, Table
from medclust_gui.jobs.errors import UserError


def target_change(name: str) -> dict[str, Any]:
    """Groups and the event belong to the old target's values, so they go with it."""
    return {"target": name, "group": (), "exclude": (), "event": (), "time": ()}


def role_change(source: Table, settings: TableSettings, names: Sequence[str], role: Role) -> dict[str, Any]:
    target = source.column(settings.target).name if settings.target else ""
    if role is Role.TARGET:
        if len(names) > 1:
            raise UserError("Only one column can be the target.")
        return {} if names[0] == target else target_change(names[0])
    rules = [rule for rule in settings.role if split_rule(rule, source)[0].name not in names]
    # A role that is only confirmed needs a rule too, where it ends a question or takes an outcome into the subgroups.
    stated = {name for name in names if source.column(name).role is not role or role_in_question(source.column(name))}
    stated.update(column.name for column in plain_outcomes(source))
    changes: dict[str, Any] = {
        "role": (*rules, *(f"{name}={role}" for name in names if name in stated)),
        "ignore": tuple(name for name in named_columns(settings.ignore, source) if name not in names),
    }
    if settings.columns and role in FACTORS:
        changes["columns"] = tuple(dict.fromkeys([*named_columns(settings.columns, source), *names]))
    patient = named_patient_column(source, settings)
    if patient and patient.name in names and role is not Role.IDENTIFIER:
        changes["patient"] = ""
    return changes | (target_change("") if target in names else {})
