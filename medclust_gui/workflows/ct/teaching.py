"""Head CT is taught by density, measured from the scan's own level of brain tissue."""

import numpy as np

from medclust_gui.ct.analysis import HeadAnalysis
from medclust_gui.review.teaching.prototypes import Described
from medclust_gui.review.teaching.teacher import Teacher

# The unit of distance. A density this near to a taught one always resembles it, since scanners differ by as much.
TOLERANCE_HU = 4.0
TOLERANCE_GREY = 12.0


class CtTeacher(Teacher):
    own_settings = ("force_findings", "weights")

    def describe(self, prepared: HeadAnalysis) -> Described:
        """Each way of measuring has its own name, so that a picture never learns from HU."""
        if not prepared.calibrated:
            feature, level, tolerance = "grey level", 0.0, TOLERANCE_GREY
        elif prepared.whole_image or prepared.tissue_level is None:
            feature, level, tolerance = "HU", 0.0, TOLERANCE_HU
        else:
            feature, level, tolerance = "HU above brain tissue", prepared.tissue_level, TOLERANCE_HU
        return Described((feature,), prepared.space - level, prepared.sizes, np.array([tolerance**2]))


TEACHER = CtTeacher()
