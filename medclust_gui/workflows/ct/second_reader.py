"""How another reader's labels of the same scan differ from this study's."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from medclust_gui.ct.labels import LABEL_NAMES, Label
from medclust_gui.ct.reading.label_map import voxel_size
from medclust_gui.formats.masks import read_mask
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import load_project
from medclust_gui.workflows.ct.results import label_map_of
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.kinds import is_project, kind_named
from medclust_gui.workflows.study import Study


@dataclass(frozen=True, eq=False)
class SecondReading:
    labels: np.ndarray
    names: dict[int, str]
    note: str = ""


@dataclass(frozen=True)
class Agreement:
    name: str
    own_label: int
    their_labels: tuple[int, ...]
    own_ml: float
    their_ml: float
    dice: float  # NaN when neither reader marked any

    @property
    def difference_ml(self) -> float:
        return self.their_ml - self.own_ml


def load_second_reading(study: CtStudy, path: Path, progress: Progress = SILENT) -> SecondReading:
    progress(0, "Reading the second reader's labels")
    if is_project(path):
        project = load_project(path, kind_named)
        if project.origin.sha256 != study.origin.sha256 or project.state.run is None:
            raise FileError(path, "is not a review of this scan.")
        other: CtStudy = Study(study.kind, study.source, project.origin, project.state)
        return SecondReading(other.labels, label_map_of(other).label_names, f"{other.status}.")
    labels, names = read_mask(path, study.source.scan)
    names = {value: name for value, name in names.items() if value}
    known = {name.casefold() for name in label_map_of(study).label_names.values()}
    if any(name.casefold() in known for name in names.values()):
        return SecondReading(labels, names)
    if len(names) > 2 and max(names) <= max(Label) and {Label.WHITE_MATTER, Label.GREY_MATTER} <= set(names):
        return SecondReading(
            labels, {value: LABEL_NAMES[Label(value)] for value in names}, "Its values are taken as MedClust's labels."
        )
    infarct = LABEL_NAMES[Label.INFARCT]
    return SecondReading(
        labels, dict.fromkeys(names or [1], infarct), "It names no known tissue, so all it marks is taken as infarct."
    )


def agreements(study: CtStudy, second: SecondReading) -> list[Agreement]:
    """One for each structure that the second reading names, the infarct first."""
    shared = np.zeros((256, 256))
    for index, planes in enumerate(zip(study.labels, second.labels, strict=True)):
        pairs = cv2.calcHist(list(planes), [0, 1], None, [256, 256], [0, 256, 0, 256])
        shared += pairs.astype(float) * voxel_size(study.run.prepared, index)
    found = []
    for own, name in label_map_of(study).label_names.items():
        theirs = [value for value, other in second.names.items() if other.casefold() == name.casefold()]
        if own and theirs:
            own_ml, their_ml = float(shared[own].sum()), float(shared[:, theirs].sum())
            dice = 2 * float(shared[own, theirs].sum()) / (own_ml + their_ml) if own_ml + their_ml else np.nan
            found.append(Agreement(name, own, tuple(theirs), own_ml, their_ml, dice))
    return sorted(found, key=lambda each: each.own_label != Label.INFARCT)
