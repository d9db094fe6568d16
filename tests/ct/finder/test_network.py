"""Which networks of the ensemble are asked, shown with stand-ins whose answers are known."""

from types import SimpleNamespace

import numpy as np
import pytest

from medclust_gui.ct.finder.network import CLASSES, OWN_WEIGHTS, Network
from medclust_gui.ct.finder.tuning import FEW_SLABS


def answering(logit):
    return SimpleNamespace(logits=lambda slab: np.full((len(CLASSES), *slab.shape[1:]), logit, np.float32))


@pytest.mark.parametrize(
    ("answers", "slabs", "mean"),
    [
        ((-3, 5, 5, 5), 1, -3),  # plainly nothing
        ((9, 1, 1, 1), 1, 9),  # plainly a lesion
        ((1, -5, 5, 5), 1, -2),  # settled by the second
        ((1, 2, 3, 6), FEW_SLABS, 3),
        ((1, 2, 3, 6), FEW_SLABS + 1, 1.5),
    ],
)
def test_further_networks_are_asked_only_while_in_doubt(answers, slabs, mean):
    network = Network(OWN_WEIGHTS)
    network._members = [answering(logit) for logit in answers]
    np.testing.assert_allclose(network.logits(np.ones((slabs, 2, 4, 4), np.float32)), mean)
