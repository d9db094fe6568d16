"""Settings declared once. The form, the command-line flags and the project record all derive from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from math import isfinite
from os import PathLike, fspath
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from medclust_gui.jobs.errors import UserError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Spec:
    """How one setting is shown and what it may hold."""

    label: str
    help: str
    within: tuple[float, float] | None = None  # inclusive
    choices: Mapping[str, str] | None = None  # value -> what the user reads
    advanced: bool = False  # folded away in the form
    in_form: bool = True  # false when the kind's own view sets it
    repeated: bool = False  # a tuple given by repeating its flag, because its entries may hold commas
    metavar: str | None = None


@dataclass(frozen=True)
class Setting:
    name: str
    spec: Spec
    default: Any
    value_type: type  # bool, int, float, str or tuple (of str)
    optional: bool  # None means "automatic"

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def setting(default: T, label: str, help: str, **spec: Any) -> T:
    """Declare a field of a `Settings` dataclass. The keywords are those of `Spec`."""
    return field(default=default, metadata={"spec": Spec(label, help, **spec)})


def declared(settings_type: type) -> tuple[Setting, ...]:
    return _declared(settings_type)


@cache
def _declared(settings_type: type) -> tuple[Setting, ...]:
    hints = get_type_hints(settings_type)
    found = []
    for member in fields(settings_type):
        hint = hints[member.name]
        options = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        value_type = get_origin(options[0]) or options[0]
        found.append(Setting(member.name, member.metadata["spec"], member.default, value_type, NoneType in options))
    return tuple(found)


@dataclass(frozen=True)
class Settings:
    """Base of every job's settings. An instance is always within its declared ranges."""

    def __post_init__(self) -> None:
        for entry in declared(type(self)):
            value, spec = getattr(self, entry.name), entry.spec
            if value is None and entry.optional:
                continue
            if spec.choices is not None and value not in spec.choices:
                raise UserError(f"{spec.label} must be one of {', '.join(spec.choices)}, not {value!r}.")
            if spec.within is not None and not spec.within[0] <= value <= spec.within[1]:
                raise UserError(f"{spec.label} must be from {spec.within[0]:g} to {spec.within[1]:g}, not {value:g}.")

    def in_words(self) -> dict[str, str]:
        """Label and value of each setting, as a report prints them."""
        return {entry.spec.label: _spell(entry, getattr(self, entry.name)) for entry in declared(type(self))}


def changed_settings(settings: S, changes: Mapping[str, Any]) -> S:
    """A copy with these values, as a script gives them: a list will do for a tuple, and so will one text."""
    entries = {entry.name: entry for entry in declared(type(settings))}
    if unknown := [name for name in changes if name not in entries]:
        raise UserError(f"There is no setting named {unknown[0]!r}. Choose from: {', '.join(entries) or 'none'}.")
    return replace(settings, **{name: _typed(entries[name], value) for name, value in changes.items()})


def _typed(entry: Setting, value: Any) -> Any:
    """A value of another type would run, and then be saved as a project that cannot be opened."""
    if value is None and entry.optional:
        return None
    value = value.item() if hasattr(value, "item") and not hasattr(value, "__len__") else value  # a NumPy scalar
    if entry.value_type is tuple and isinstance(value, Iterable):
        return (value,) if isinstance(value, str) else tuple(map(str, value))
    if entry.value_type is str and isinstance(value, PathLike):
        return fspath(value)
    if entry.value_type in (int, float, bool) and isinstance(value, int | float):
        if entry.value_type is float or (isfinite(value) and entry.value_type(value) == value):
            return entry.value_type(value)
    elif isinstance(value, entry.value_type):
        return value
    raise UserError(f"{entry.name} must be of type {entry.value_type.__name__}, not {value!r}.")


def _spell(entry: Setting, value: Any) -> str:
    if value is None:
        return "automatic"
    if entry.spec.choices is not None:
        return entry.spec.choices[value]
    if entry.value_type is bool:
        return "yes" if value else "no"
    if entry.value_type is tuple:
        return ", ".join(value) or "none"
    return f"{value:g}" if entry.value_type is float else str(value) or "none"
