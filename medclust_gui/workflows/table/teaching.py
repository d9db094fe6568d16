"""A table is taught by its columns in their own units, so that a subgroup means the same in the next cohort."""

import math
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cohort.choices import named_columns, split_rule
from medclust_gui.cohort.encoding import MAX_INDICATORS
from medclust_gui.cohort.subgroups import Patients
from medclust_gui.cohort.table import Column, Role, Table
from medclust_gui.formats.table.reader import TableFile
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.settings import declared
from medclust_gui.jobs.wording import some_of
from medclust_gui.review.teacher import Teacher
from medclust_gui.review.teaching.matching import LEAST_SHARED
from medclust_gui.review.teaching.prototypes import Described
from medclust_gui.review.teaching.scheme import Scheme
from medclust_gui.wavelets.settings import DenoiseSettings
from medclust_gui.workflows.study import Study

LEAST_PATIENTS = 5  # an average or a category of fewer could give a patient away
LEVEL_MARK = " = "
_PLAIN = [*(entry.name for each in (ClusterSettings, DenoiseSettings) for entry in declared(each)), "per_patient"]
_COLUMN_LISTS = ("columns", "ignore")
_COLUMN_RULES = ("role", "take")
_VALUE_RULES = ("missing", "real")
_TARGET_SETTINGS = ("group", "exclude", "event")


class TableTeacher(Teacher):
    """A filter is never carried, nor a missing code that is a word: either may quote a patient."""

    least_items = LEAST_PATIENTS
    mixed_share = 0.0  # every patient goes to the nearest subgroup, wherever this cohort's own borders fall

    def describe(self, prepared: Patients) -> Described:
        """Scaled as for clustering: a measured column by its spread, and each level of a category as 0 or 1."""
        found = [feature for column in prepared.cohort.factors for feature in _features(column)]
        values = np.array([values for _, values, _ in found], np.float32).reshape(len(found), len(prepared.sizes))
        variances = np.array([variance for _, _, variance in found])
        return Described(tuple(name for name, _, _ in found), values.T, prepared.sizes, variances)

    def settings_to_teach(self, study: Study) -> dict[str, Any]:
        settings = asdict(study.run.settings)
        kept = [*_PLAIN, *_COLUMN_LISTS, *_COLUMN_RULES, "target", *_TARGET_SETTINGS]
        codes = {name: [rule for rule in settings[name] if _is_of_numbers(rule)] for name in _VALUE_RULES}
        return {name: settings[name] for name in kept if name in settings} | codes

    def settings_to_take(self, source: TableFile, scheme: Scheme) -> dict[str, Any]:
        """Only what is said of columns that this table has."""
        table, taught = source.table, scheme.settings
        _check_columns(table, scheme)
        settings = {name: taught[name] for name in _PLAIN if name in taught}
        for name in (*_COLUMN_LISTS, *_COLUMN_RULES, *_VALUE_RULES):
            if entries := [entry for entry in taught.get(name, ()) if _fits(entry, table, name in _COLUMN_LISTS)]:
                settings[name] = entries
        if taught["target"] and _fits(taught["target"], table, is_list=True):
            settings |= {name: taught[name] for name in ("target", *_TARGET_SETTINGS)}
        return settings


def _features(column: Column) -> list[tuple[str, np.ndarray, float]]:
    if column.role is Role.MEASURED:
        known = column.values[column.known]
        return [(column.name, column.values, float(known.var()) or 1.0)] if len(known) >= LEAST_PATIENTS else []
    counts = np.bincount(column.codes + 1, minlength=column.n_levels + 1)[1:]
    common = [code for code in np.argsort(-counts, kind="stable")[:MAX_INDICATORS] if counts[code] >= LEAST_PATIENTS]
    return [
        (f"{column.name}{LEVEL_MARK}{column.levels[code]}", np.where(column.known, column.codes == code, np.nan), 1.0)
        for code in common
    ]


def _check_columns(table: Table, scheme: Scheme) -> None:
    present = {name.casefold() for name in table.names}
    lacking: list[str] = []
    for example in scheme.examples:
        columns = dict.fromkeys(feature.partition(LEVEL_MARK)[0] for feature in example.items.features)
        lacking = [name for name in columns if name.casefold() not in present]
        if len(lacking) <= (1 - LEAST_SHARED) * len(columns):
            return
    raise UserError(f"The examples were named on columns that this table lacks: {some_of(lacking)}.")


def _fits(entry: str, table: Table, is_list: bool) -> bool:
    with suppress(UserError):
        return bool(named_columns([entry], table) if is_list else "=" not in entry or split_rule(entry, table))
    return False


def _is_of_numbers(rule: str) -> bool:
    """Or of no column, as the word that stands for every likely code is."""
    with suppress(ValueError):
        return "=" not in rule or all(math.isfinite(float(value)) for value in rule.rpartition("=")[2].split(","))
    return False


TEACHER = TableTeacher()
