"""An older project's JSON document, with the means to rewrite it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class OldDocument:
    """A place is keys joined by dots, and `*` stands for each entry of a list: "prepared.*.infarcts.*".

    Wherever the format has an array, a step may put a NumPy array itself.
    """

    root: dict[str, Any]
    array: Callable[[Any], np.ndarray]  # loads the array that a value of the document points to

    def at(self, place: str) -> list[dict[str, Any]]:
        """The objects at a place, to be changed where they are. A null on the way is passed over."""
        found: list[Any] = [self.root]
        for key in place.split("."):
            found = [entry for part in found for entry in part] if key == "*" else [part[key] for part in found]
            found = [part for part in found if part is not None]
        return found

    def add(self, place: str, **values: Any) -> None:
        for part in self.at(place):
            part.update(deepcopy(values))

    def add_settings(self, **values: Any) -> None:
        """To both the settings that are wanted and those of the run."""
        self.add("settings", **values)
        self.add("run.settings", **values)

    def rename(self, place: str, **new_names: str) -> None:
        for part in self.at(place):
            part.update({new: part.pop(old) for old, new in new_names.items()})

    def drop(self, place: str, *keys: str) -> None:
        for part in self.at(place):
            for key in keys:
                del part[key]
