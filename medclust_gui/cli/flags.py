"""Command-line flags made from a settings class."""

import argparse
import os
from collections.abc import Container
from typing import Any

from medclust_gui.jobs.settings import Setting, declared
from medclust_gui.workflows.export_settings import PATH_METAVARS


def add_flags(parser: argparse.ArgumentParser, title: str, settings_type: type, skip: Container[str] = ()) -> None:
    group = parser.add_argument_group(title)
    for entry in declared(settings_type):
        if entry.name not in skip:
            group.add_argument(entry.flag, default=argparse.SUPPRESS, help=_help(entry), **_reading(entry))


def given(namespace: argparse.Namespace, settings_type: type) -> dict[str, Any]:
    """Only the flags that were typed, so that a project keeps its other settings."""
    names = {entry.name for entry in declared(settings_type)}
    typed = {name: value for name, value in vars(namespace).items() if name in names}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in typed.items()}


def _reading(entry: Setting) -> dict[str, Any]:
    spec = entry.spec
    if entry.value_type is bool:
        return {"action": argparse.BooleanOptionalAction if entry.default is not False else "store_true"}
    if spec.metavar in PATH_METAVARS:  # a cluster's workers have a working folder of their own
        return {"action": "append" if entry.value_type is tuple else "store", "type": _path, "metavar": spec.metavar}
    if entry.value_type is tuple and spec.repeated:
        return {"action": "append", "metavar": spec.metavar or "TEXT"}
    if entry.value_type is tuple:
        return {"action": "extend", "type": _comma_separated, "metavar": spec.metavar or "A,B,..."}
    if spec.choices is not None:
        return {"choices": list(spec.choices), "metavar": spec.metavar}
    return {"type": entry.value_type, "metavar": spec.metavar or {int: "N", float: "X"}.get(entry.value_type, "TEXT")}


def _path(text: str) -> str:
    return text and os.path.abspath(text)  # noqa: PTH100 (links stay as typed)


def _comma_separated(text: str) -> list[str]:
    import csv

    return [part.strip() for part in next(csv.reader([text], skipinitialspace=True), []) if part.strip()]


def _help(entry: Setting) -> str:
    has_default = entry.value_type not in (bool, tuple) and entry.default not in (None, "")
    return (entry.spec.help + (f" Default: {entry.default}." if has_default else "")).replace("%", "%%")
