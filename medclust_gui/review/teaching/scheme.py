"""What reviewed cases teach, and the file that shares it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui import __version__
from medclust_gui.jobs.errors import FileError
from medclust_gui.review.archive import read_archive, write_archive
from medclust_gui.review.teaching.prototypes import Prototypes

SCHEME_VERSION = 2
MAX_EXAMPLES = 50  # the latest are kept, so that teaching stays quick


@dataclass(frozen=True, eq=False)
class Region:
    """A class of a scan that is known by its place as well as its density. Densities are HU above brain tissue."""

    name: str
    mean: np.ndarray  # (5,): its density, then its place
    covariance: np.ndarray  # (5, 5)
    densities: tuple[float, float]  # the range that best told it from the other tissue in that place
    dice: float  # of that place and range against what the reader marked


@dataclass(frozen=True, eq=False)
class Example:
    key: str  # the same for the same data, so that a corrected review replaces its earlier self
    items: Prototypes
    moments: Prototypes | None = None  # of a recording: all channels together, every half second
    regions: tuple[Region, ...] = ()  # of a scan


@dataclass(frozen=True, eq=False)
class Scheme:
    """Settings, names, colours and averages. It holds no path, date, reviewer, or value of any one item."""

    kind: str
    settings: dict[str, Any]  # of the latest example
    slots: dict[str, int]  # the colour of each name
    examples: tuple[Example, ...]  # oldest first

    @property
    def names(self) -> list[str]:
        names = [each.name for one in self.examples for each in one.items.members if each.name]
        return list(dict.fromkeys([*names, *(each.name for one in self.examples for each in one.regions)]))


@dataclass(frozen=True)
class _Document:
    scheme_version: int
    software: str
    scheme: Scheme


def joined(schemes: Sequence[Scheme]) -> Scheme:
    """Of one kind, oldest first. A name keeps its first letter case, and its first colour unless another has that."""
    spellings: dict[str, str] = {}

    def spelt(name: str) -> str:
        return spellings.setdefault(name.casefold(), name)

    def respelt(found: Prototypes) -> Prototypes:
        return replace(found, members=tuple(replace(each, name=spelt(each.name)) for each in found.members))

    latest = {example.key: example for scheme in schemes for example in scheme.examples}
    examples = tuple(
        Example(
            each.key,
            respelt(each.items),
            each.moments and respelt(each.moments),
            tuple(replace(region, name=spelt(region.name)) for region in each.regions),
        )
        for each in list(latest.values())[-MAX_EXAMPLES:]
    )
    slots: dict[str, int] = {}
    for name, slot in (entry for scheme in schemes for entry in scheme.slots.items()):
        slots.setdefault(spelt(name), max(slots.values()) + 1 if slot in slots.values() else slot)
    return replace(schemes[-1], slots=slots, examples=examples)


def write_scheme(path: Path, scheme: Scheme, private: bool = False) -> None:
    write_archive(path, _Document(SCHEME_VERSION, __version__, scheme), private)


def read_scheme(path: Path) -> Scheme:
    with read_archive(path) as archive:
        stored = archive.document
        if stored["scheme_version"] > SCHEME_VERSION:
            raise FileError(path, f"was saved by MedClust {stored['software']}, and needs that version or a later.")
        archive.verify()
        if stored["scheme_version"] < 2:
            for example in stored["scheme"]["examples"]:
                example["regions"] = []
        return archive.convert(stored, _Document).scheme
