"""Small scans with known truth, on disk and as studies."""

from functools import cache

import numpy as np

from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.reading.edits import Verdict
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.opening import open_study
from tests.formats.ct.dicom_builder import write_series

SLICES, SIZE = 14, 160


@cache
def phantom(case="fresh"):
    return make_phantom(case, slices=SLICES, size=SIZE)


def series(folder, case="fresh", **tags):
    return write_series(phantom(case).volume, folder, seed=case, **tags)


def analysed(folder, case="fresh", **tags):
    return open_study(series(folder, case, **tags)).analysed()


def square(index, row, column, side=6, inside=True):
    pixels = np.zeros((SIZE, SIZE), bool)
    pixels[row : row + side, column : column + side] = True
    return stroke_of(index, pixels, inside)


def accepted(study):
    for listed in findings_of(study):
        if listed.finding.undecided:
            study = decisions.judge(study, listed.finding, Verdict.ACCEPTED)
    return study


def first(study):
    return findings_of(study)[0]
