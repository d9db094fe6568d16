"""Laying the anatomy on a head, beside carrying an atlas over with ANTs SyN if `antspyx` is installed."""

from importlib.util import find_spec

import numpy as np

from medclust_gui.ct.anatomy.fitting import fit_anatomy
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.symmetry.midline import find_midline
from tests.benchmarks.harness import Ratio, seconds
from tests.real_data import FOLDER

TEMPLATE = FOLDER / "atlas" / "brain-hu.nii.gz"


def fitting_seconds(volume):
    brain = find_brain(volume)
    midline = find_midline(volume, brain)
    return seconds(lambda: fit_anatomy(volume, brain, midline))


def syn_seconds(volume):
    import ants

    brain = (volume.voxels.clip(0, 100) * find_brain(volume)).T.astype(np.float32)
    head = ants.from_numpy(brain, spacing=(*volume.geometry.pixel_mm, float(volume.geometry.extents_mm[0])))
    template = ants.image_read(str(TEMPLATE))
    return seconds(lambda: ants.registration(head, template, "SyN"), repeats=1)


def measure():
    usual = make_phantom().volume
    usual_s = fitting_seconds(usual)
    yield Ratio("Fit the anatomy, 28 slices", "0.3 seconds", usual_s, 0.3, 1)
    yield Ratio(
        "Fit the anatomy, 280 slices", "10 times 28", fitting_seconds(make_phantom(slices=280).volume), 10 * usual_s, 1
    )
    if find_spec("ants") and TEMPLATE.exists():
        yield Ratio("Fit the anatomy, 28 slices", "ANTs SyN", usual_s, syn_seconds(usual), 20)
