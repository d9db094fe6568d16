from itertools import combinations

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

from medclust_gui.figures.palette import PAPER, SCREEN
from medclust_gui.review.colours import cluster_colours, rgb

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def linear(colours):
    return (np.array([rgb(colour) for colour in colours]) / 255) ** 2.2


@pytest.mark.parametrize("vision", VISIONS)
def test_twelve_clusters_can_be_told_apart(vision):
    seen = rgb2lab((linear(cluster_colours(12)) @ np.transpose(VISIONS[vision])).clip(0, 1) ** (1 / 2.2))
    assert min(deltaE_ciede2000(*pair) for pair in combinations(seen, 2)) > 7


def test_every_colour_is_its_own_and_shows_on_screen_and_paper():
    colours = cluster_colours(64)
    dark, white, *each = linear([SCREEN.background, PAPER.background, *colours]) @ (0.2126, 0.7152, 0.0722) + 0.05
    assert len(set(colours)) == 64
    assert min(each) / dark > 2
    assert white / max(each) > 1.6
