"""Suggests what each cluster is from its centre. The reader confirms or changes the name."""

import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.ct.brain.picture import BRAIN_UNITS
from medclust_gui.ct.labels import LABEL_NAMES, Label
from medclust_gui.ct.volume import BRAIN_WINDOW_HU

CSF_HU, MUSCLE_FROM_HU = -13.0, 15.0  # against the tissue level
WINDOW_EDGE_HU = 4.0


def suggest_names(analysis: HeadAnalysis, centres: np.ndarray) -> tuple[str, ...]:
    """One name for each centre; several may share one. Density alone never names an infarct."""
    values, level = np.ravel(centres), analysis.tissue_level
    if level is None and analysis.calibrated:
        return (LABEL_NAMES[Label.OTHER],) * len(values)
    if level is None:
        return tuple(f"Shade {rank + 1}" for rank in values.argsort().argsort())
    labels = [_label(value, level, analysis) for value in values]
    tissue = [number for number in values.argsort() if labels[number] in (Label.WHITE_MATTER, Label.GREY_MATTER)]
    if len(tissue) > 1:  # whichever side of the level they fall
        labels[tissue[0]], labels[tissue[-1]] = Label.WHITE_MATTER, Label.GREY_MATTER
    return tuple(LABEL_NAMES[label] for label in labels)


def _label(centre: float, level: float, analysis: HeadAnalysis) -> Label:
    if analysis.whole_image:
        if centre < BRAIN_WINDOW_HU[0] + WINDOW_EDGE_HU:
            return Label.BACKGROUND
        if centre > BRAIN_WINDOW_HU[1] - 2 * WINDOW_EDGE_HU:
            return Label.SKULL
        if centre > level + MUSCLE_FROM_HU:
            return Label.OTHER
    if centre < (level + CSF_HU if analysis.calibrated else level * (1 + CSF_HU / BRAIN_UNITS)):
        return Label.CSF
    return Label.WHITE_MATTER if centre < level else Label.GREY_MATTER
