"""How another reader's labels of the same scan differ from this study's."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from medclust_gui.ct.labels import LABEL_NAMES, Label
from medclust_gui.ct.reading.label_map import voxel_size
from medclust_gui.formats.ct.masks import read_mask
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.review.project import glance_at, load_project
from medclust_gui.workflows.ct.results import label_map_of
from medclust_gui.workflows.ct.source import CtStudy
from medclust_gui.workflows.kinds import is_project
from medclust_gui.workflows.study import Study

TISSUES_FILL = 0.8  # of the brain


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
        project = load_project(path, lambda _: study.kind) if glance_at(path).kind == study.kind.name else None
        if project is None or project.origin.sha256 != study.origin.sha256 or project.state.run is None:
            raise FileError(path, "is not a review of this scan.")
        other: CtStudy = Study(study.kind, study.source, project.origin, project.state)
        return SecondReading(other.labels, label_map_of(other).label_names, f"{other.status}.")
    labels, names = read_mask(path, study.source.scan)
    names = {value: name for value, name in names.items() if value}
    known = {name.casefold() for name in label_map_of(study).label_names.values()}
    infarct = LABEL_NAMES[Label.INFARCT]
    if unmatched := [name for name in names.values() if name.casefold() not in known]:
        if len(unmatched) < len(names):
            return SecondReading(labels, names, f"Not compared, as you have no such name: {', '.join(unmatched)}.")
        if not _is_tissue_map(study, labels, set(names)):
            note = f"It names no known tissue, so all it marks is taken as infarct: {', '.join(unmatched[:6])}"
            return SecondReading(labels, dict.fromkeys(names, infarct), note + ("…" if unmatched[6:] else "."))
        standard = {value: LABEL_NAMES[Label(value)] for value in names}
        return SecondReading(labels, standard, "Its values are taken as MedClust's labels.")
    return SecondReading(labels, names, "" if names else "It marks nothing.")


def _is_tissue_map(study: CtStudy, labels: np.ndarray, values: set[int]) -> bool:
    """Numbered lesions can have the same values as tissues, but they do not fill the brain."""
    if max(values) > max(Label) or not {Label.WHITE_MATTER, Label.GREY_MATTER} <= values:
        return False
    return bool((labels[study.run.prepared.brain_mask()] > 0).mean() > TISSUES_FILL)


def agreements(study: CtStudy, second: SecondReading) -> list[Agreement]:
    """One for each structure that the second reading names. The infarct comes first, even if it marks none."""
    shared = np.zeros((256, 256))
    for index, planes in enumerate(zip(study.labels, second.labels, strict=True)):
        pairs = cv2.calcHist(list(planes), [0, 1], None, [256, 256], [0, 256, 0, 256])
        shared += pairs.astype(float) * voxel_size(study.run.prepared, index)
    found = []
    for own, name in label_map_of(study).label_names.items():
        theirs = [value for value, other in second.names.items() if other.casefold() == name.casefold()]
        if own == Label.INFARCT or (own and theirs):
            own_ml, their_ml = float(shared[own].sum()), float(shared[:, theirs].sum())
            dice = 2 * float(shared[own, theirs].sum()) / (own_ml + their_ml) if own_ml + their_ml else np.nan
            found.append(Agreement(name, own, tuple(theirs), own_ml, their_ml, dice))
    return sorted(found, key=lambda each: each.own_label != Label.INFARCT)
