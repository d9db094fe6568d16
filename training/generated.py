"""Generated heads as cases, so that the tests can train without any data."""

from collections.abc import Iterator

import numpy as np

from medclust_gui.ct.phantom import make_phantom
from training.cases import GENERATED, IN_EVERY_RUN, Case, Known

SLICES = 14


def generated_cases(count: int) -> Iterator[Case]:
    """All are healthy, so the network never learns the demos' lesions."""
    for seed in range(1, count + 1):
        name, head = f"generated-{seed}", make_phantom("healthy", SLICES, size=256, seed=seed)
        yield Case(name, name, GENERATED, IN_EVERY_RUN, head.volume, np.full((SLICES, 3), Known.OUTLINED))
