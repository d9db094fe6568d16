"""How many clusters suit a head CT. The indices cannot say: white and grey matter overlap, so they offer two."""

import numpy as np

from medclust_gui.cluster.advice import Meaningful
from medclust_gui.cluster.sweep import Sweep
from medclust_gui.ct.labels import LABEL_NAMES, Label
from medclust_gui.ct.tissue.names import suggest_names
from medclust_gui.ct.tissue.noise import noise_level
from medclust_gui.workflows.ct.source import CtStudy

_TISSUES = (Label.CSF, Label.WHITE_MATTER, Label.GREY_MATTER)


def meaningful_count(study: CtStudy, sweep: Sweep) -> Meaningful | None:
    """The fewest that give each tissue a cluster, and the count from which clusters only divide the noise."""
    analysis, volume = study.run.prepared, study.source.volume
    wanted = {LABEL_NAMES[label] for label in _TISSUES}
    centres = {
        point.clusters: np.sort(point.clustering.centres.ravel()) for point in sweep.points if not point.collapsed
    }
    fewest = next((count for count, each in centres.items() if wanted <= set(suggest_names(analysis, each))), None)
    if fewest is None:
        return None
    reason = "the fewest that tell CSF, white and grey matter apart"
    if not volume.calibrated:
        return Meaningful(fewest, reason)
    details = [f"Their centres lie at {', '.join(f'{each:.0f}' for each in centres[fewest])} HU."]
    noise = study.views.get(
        "noise", analysis, lambda: noise_level(volume.voxels, analysis.brain_mask(), volume.geometry.pixel_mm)
    )
    noisy = next((count for count, each in centres.items() if count > fewest and np.diff(each).min() < noise), None)
    if noisy is not None:
        details.append(f"With {noisy}, two centres lie closer than this scan's noise of {noise:.1f} HU.")
    return Meaningful(fewest, reason, tuple(details))
