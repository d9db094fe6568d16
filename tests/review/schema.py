"""The type at every place of a project. `python -m tests.review.schema` writes the snapshot of a new version."""

import json
from pathlib import Path

from msgspec import inspect

from medclust_gui.review.migrations import FORMAT_VERSION
from medclust_gui.review.project import document_type
from medclust_gui.workflows.kinds import KINDS
from medclust_gui.workflows.registry import kind_named

SNAPSHOT = Path(__file__).parent / "fixtures" / f"schema-v{FORMAT_VERSION}.json"


def schema():
    """Classes are not named, because renaming or moving one changes no file."""
    places = {}
    for kind in KINDS:
        _collect(inspect.type_info(document_type(kind_named(kind))), kind, places, ())
    return {place: " | ".join(sorted(types)) for place, types in sorted(places.items())}


def _collect(part, place, places, within):
    if isinstance(part, inspect.UnionType):
        for each in part.types:
            _collect(each, place, places, within)
        return
    inner, name = {}, type(part).__name__.removesuffix("Type").lower()
    if isinstance(part, inspect.DataclassType | inspect.NamedTupleType):
        inner = {} if part.cls in within else {field.name: field.type for field in part.fields}
        within += (part.cls,)
    elif isinstance(part, inspect.CollectionType):
        inner, name = {"*": part.item_type}, "list"
    elif isinstance(part, inspect.TupleType):
        inner = dict(enumerate(part.item_types))
    elif isinstance(part, inspect.DictType):
        inner = {"*": part.value_type}
    elif isinstance(part, inspect.EnumType | inspect.LiteralType):
        values = [each.value for each in part.cls] if isinstance(part, inspect.EnumType) else part.values
        name = f"one of {sorted(values)}"
    elif isinstance(part, inspect.CustomType):
        name = part.cls.__name__
    places.setdefault(place, set()).add(name)
    for key, each in inner.items():
        _collect(each, f"{place}.{key}", places, within)


if __name__ == "__main__":
    if SNAPSHOT.exists():
        raise SystemExit(f"{SNAPSHOT} exists. Raise FORMAT_VERSION, or delete it if that version is not yet released.")
    SNAPSHOT.write_text(json.dumps(schema(), indent=0) + "\n", encoding="utf-8")
