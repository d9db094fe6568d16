from functools import cache

import numpy as np
import pytest

from medclust_gui.ct import analysis
from medclust_gui.ct.anatomy import fitting
from medclust_gui.ct.anatomy.normally_dense import discount_normal
from medclust_gui.ct.anatomy.solids import block
from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.corrections import Corrections
from medclust_gui.ct.finder.tuning import BLOOD
from medclust_gui.ct.lesion import Lesion
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.symmetry.midline import find_midline
from medclust_gui.jobs.cache import StageCache
from tests.ct.anatomy.fitted_heads import drawn, lump
from tests.ct.heads import painted, phantom

DOUBTFUL = (1 + BLOOD.high_from) / 2
PLEXUS, PALLIDUM, PINEAL = (27, -43, 6, 4.5), (18, -2, 0, 3.5), (0, -33, 3, 4)


@cache
def brain_and_midline():
    brain = find_brain(phantom().volume)
    return brain, find_midline(phantom().volume, brain)


def lesion_of(mask, strength=DOUBTFUL):
    return Lesion((0, 0, 0), (mask & brain_and_midline()[0]) * np.uint8(255), "left", strength, confidence="moderate")


def judged(found, hu, also=False, strength=DOUBTFUL):
    brain, midline = brain_and_midline()
    volume = painted(phantom().volume, (found | also) & brain, hu)
    return discount_normal(volume, brain, midline, (lesion_of(found, strength),))[0]


def midline_strip(half_width, y, z):
    return drawn(block((-half_width, half_width), y, z))


@pytest.mark.parametrize(
    ("case", "name"),
    [
        (lambda: (lump(*PINEAL), 70), "pineal gland"),
        (lambda: (lump(*PLEXUS), 130), "choroid plexus"),
        (lambda: (lump(*PLEXUS), 62, lump(*PLEXUS, "right")), "choroid plexus"),
        (lambda: (lump(*PALLIDUM), 62, lump(*PALLIDUM, "right")), "calcium of the globus pallidus"),
        (lambda: (midline_strip(1.5, (-20, 10), (45, 55)), 62, midline_strip(1.5, (-80, 50), (40, 60))), "falx"),
        (
            lambda: (midline_strip(6, (-110, -86), (18, 28)), 62, midline_strip(6, (-110, -86), (-20, 30))),
            "venous sinus",
        ),
    ],
)
def test_a_normal_structure_becomes_a_weak_candidate_that_says_why(case, name):
    lesion = judged(*case())
    assert lesion.strength < 1 and lesion.confidence == "low"
    assert lesion.note == f"It was put down to the normal {name}."


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(lambda: (lump(*PLEXUS), 66), id="a clot in one atrium"),
        pytest.param(lambda: (lump(*PALLIDUM), 66), id="a small bleed in one pallidum"),
        pytest.param(lambda: (midline_strip(1.5, (-20, 10), (45, 55)), 66), id="blood on a falx that is not dense"),
        pytest.param(lambda: (midline_strip(2.5, (-60, 20), (40, 55)), 66), id="a falcine subdural"),
        pytest.param(lambda: (lump(30, -88, -24, 9), 66), id="an epidural over a sinus that is not dense"),
        pytest.param(lambda: (lump(40, 10, 30, 4), 66, lump(40, 10, 30, 4, "right")), id="two contusions"),
    ],
)
def test_blood_beside_a_normal_structure_stays_a_finding(case):
    assert judged(*case()).strength == DOUBTFUL


def test_a_scan_without_a_small_doubtful_finding_pays_nothing(monkeypatch):
    monkeypatch.setattr(fitting, "framed", None)
    for mask, strength in ((lump(*PINEAL), BLOOD.high_from), (lump(*PINEAL), 0.5), (lump(26, 0, 4, 14), DOUBTFUL)):
        assert judged(mask, 70, strength=strength).strength == strength


def test_the_analysis_lists_what_is_discounted_last(monkeypatch):
    pineal, contusion = lump(*PINEAL), lump(40, 10, 30, 4)
    monkeypatch.setattr(analysis, "find_blood", lambda _: (lesion_of(pineal), lesion_of(contusion, 1.0)))
    volume = painted(phantom().volume, pineal | contusion, 70)
    first, second = analysis.analyse_head(volume, CtSettings(), Corrections(), StageCache()).blood
    assert (first.strength, first.note) == (1.0, "") and second.strength < 1 and "pineal" in second.note
