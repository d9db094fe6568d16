"""A scan with what is known of its lesions, and the part of the split that its patient belongs to."""

import hashlib
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from medclust_gui.ct.finder.network import CLASSES
from medclust_gui.ct.symmetry.midline import Midline
from medclust_gui.ct.volume import Volume

RECENT, OLD, BLOOD = range(len(CLASSES))
TEST_FOLD, FOLDS = 0, 3  # the test patients, then folds 1 to 3 for cross-validation
TEST_ONE_IN = 6
IN_EVERY_RUN = -1  # the fold of cases that are never set aside
GENERATED = "generated"


class Known(IntEnum):
    """What a slice's labels say of one class."""

    NOTHING = 0
    OUTLINED = 1  # the mask is the whole truth, also when it is empty
    PRESENT = 2  # somewhere on the slice
    RARE = 3  # not labelled, and on few such slices


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    patient: str
    source: str
    fold: int
    volume: Volume
    known: np.ndarray  # (slices, classes) of `Known`
    masks: dict[int, np.ndarray] = field(default_factory=dict)  # by class; bool, of the volume's shape
    # As a reader left them. Where they are not given, they are found.
    brain: np.ndarray | None = None
    midline: Midline | None = None


def deal_folds(patients: set[str]) -> dict[str, int]:
    """Even shares, in an order that depends on the names alone."""
    order = sorted(patients, key=lambda name: hashlib.sha256(name.encode()).digest())
    tested = order[TEST_ONE_IN - 1 :: TEST_ONE_IN]
    others = [name for name in order if name not in tested]
    return dict.fromkeys(tested, TEST_FOLD) | {name: 1 + place % FOLDS for place, name in enumerate(others)}
