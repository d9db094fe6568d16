"""A reader who knows the true mask of a slice, and has three actions to bring the findings close to it."""

import cv2
import numpy as np

from medclust_gui.ct.finder.growth import grow_lesion
from medclust_gui.ct.lesion import OUTLINE
from tests.ct.heads import dice

SLIDER_STOPS = range(16, 256, 16)


def marked(shape, cuts):
    """The mask of lesions, each at its own cut."""
    mask = np.zeros(shape, bool)
    for lesion, cut in cuts.items():
        mask[lesion.box] |= lesion.grades >= cut
    return mask


def findings_mask(shape, lesions):
    return marked(shape, {lesion: OUTLINE for lesion in lesions if lesion.strength >= 1})


def middle_of(mask):
    """The voxel that lies deepest in a mask, within its slice."""
    depths = np.stack([cv2.distanceTransform(plane.view(np.uint8), cv2.DIST_L2, 5) for plane in mask])
    return tuple(map(int, np.unravel_index(np.argmax(depths), mask.shape)))


def review(evidence, lesions, truth, actions=3):
    """The Dice reached. Findings stand until rejected; each step takes the move that gains most per action."""
    cuts = {lesion: OUTLINE for lesion in lesions if lesion.strength >= 1}

    def score(cuts):
        return dice(marked(truth.shape, cuts), truth)

    while actions:
        missed = truth & evidence.brain & ~marked(truth.shape, cuts)
        grown = grow_lesion(evidence, middle_of(missed)) if missed.any() else None
        grown = grown.lesion if grown and not grown.blood else None
        moves = [({other: cut for other, cut in cuts.items() if other is not lesion}, 1) for lesion in cuts]
        for lesion in filter(None, dict.fromkeys([*cuts, *lesions, grown])):
            for cut in SLIDER_STOPS:
                moves.append(({**cuts, lesion: cut}, (lesion not in cuts) + (cut != cuts.get(lesion, OUTLINE))))
        now = score(cuts)
        gains = [((score(move) - now) / cost, move, cost) for move, cost in moves if 0 < cost <= actions]
        gain, move, cost = max(gains, key=lambda option: option[0], default=(0, cuts, 0))
        if gain <= 0:
            break
        cuts, actions = move, actions - cost
    return score(cuts)
