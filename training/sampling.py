"""Draws batches: real lesions, sound slabs, and sound slabs with a lesion inserted."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor

from medclust_gui.ct.finder.cells import CELL_MM, CONTEXT_MM
from medclust_gui.jobs.errors import UserError
from training import augmentation, lesions
from training.batch import Batch
from training.cases import BLOOD, GENERATED, OLD, RECENT, Known
from training.examples import SHARE_STEPS, STEPS_PER_HU, Examples

GENERATED_WEIGHT = 0.04  # of each pool, so that real heads decide what is learnt
SMALLEST_HOST_MM2 = 2500.0
LOOKALIKES = 30


class Sampler:
    def __init__(self, examples: Examples, device: torch.device) -> None:
        inside = examples.share > SHARE_STEPS / 2
        depth, away = (np.stack([_distance_mm(plane) for plane in masks]) for masks in (inside, ~inside))
        maps = (examples.excess / np.float32(STEPS_PER_HU), examples.share / np.float32(SHARE_STEPS), depth)
        arrays = [*(each[:, None] for each in (*maps, away <= CONTEXT_MM)), examples.truth, examples.known]
        self._all = Batch(*(torch.as_tensor(array, device=device).half() for array in arrays))
        area = examples.truth.sum(axis=(2, 3))
        unmarked = (area == 0) & np.isin(examples.known, [Known.OUTLINED, Known.RARE])
        sound = unmarked.all(axis=1) & (examples.known[:, RECENT] == Known.OUTLINED)

        def pool(members: np.ndarray, weights: np.ndarray | float = 1.0) -> Tensor | None:
            return _pool(examples, members, weights, device)

        # Small infarcts are the hardest, and the fewest.
        self._infarcts = pool(area[:, RECENT] > 0, area[:, RECENT].clip(50) ** -0.2)
        self._old = pool(area[:, OLD] > 0)
        self._outlined_blood = pool(area[:, BLOOD] > 0)
        self._marked_blood = pool(examples.known[:, BLOOD] == Known.PRESENT)
        self._sound = pool(unmarked.all(axis=1))
        self._hosts = pool(sound & (inside.sum(axis=(1, 2)) * CELL_MM**2 > SMALLEST_HOST_MM2))
        if self._hosts is None:
            raise UserError("Training needs some slices of brain without a lesion.")
        self._lookalikes = _lookalikes(self._all, self._hosts)

    def batches(self, size: int, at_once: int) -> Iterator[Batch]:
        """Without end. Several are drawn at once, since a GPU changes many slabs as quickly as a few."""
        while True:
            drawn = self._mixture(size * at_once)
            order = torch.randperm(len(drawn.excess), device=drawn.excess.device)
            for rows in order[: size * at_once].split(size):
                yield drawn.taken(rows)

    def _mixture(self, count: int) -> Batch:
        def of(pool: Tensor | None) -> Callable[[int], Batch]:
            return lambda count: self._taken(self._rows(pool, count))

        hosts = of(self._hosts)
        recipes: list[tuple[float, Callable[[int], Batch], list[Callable[[Batch], Batch]]]] = [
            (0.22, self._blended, [augmentation.faded]),
            (0.01, of(self._old), []),
            (0.05, of(self._outlined_blood), []),
            (0.07, of(self._marked_blood), []),
            (0.26, self._blended_sound, [augmentation.aged, augmentation.brightened]),
            (0.09, self._with_outlines, [lesions.transplanted]),
            (0.04, hosts, [lesions.early_territory]),
            (0.015, hosts, [lesions.territory]),
            (0.045, hosts, [lesions.small_infarct]),
            (0.03, self._with_outlines, [lesions.old_infarct]),
            (0.03, hosts, [lesions.haematoma]),
            (0.04, hosts, [lesions.collection]),
            (0.02, hosts, [lesions.blood_in_fluid]),
            # Else the network learns that a slab has one lesion at most.
            (0.02, self._blended, [lesions.small_infarct]),
            (0.02, self._blended, [lesions.territory]),
            (0.015, self._blended, [lesions.haematoma]),
            (0.015, self._with_outlines, [lesions.old_infarct, lesions.territory]),
            (0.01, of(self._outlined_blood), [lesions.territory]),
        ]
        parts = []
        for share, draw, changes in recipes:
            parts.append(augmentation.warped(draw(int(np.ceil(share * count)))))
            for change in changes:
                parts[-1] = change(parts[-1])
        return augmentation.rescanned(augmentation.streaked(augmentation.hardened(Batch.joined(parts))))

    def _rows(self, pool: Tensor | None, count: int) -> Tensor:
        """Sound slabs stand in for a kind that the data lacks."""
        weights = self._hosts if pool is None else pool
        assert weights is not None
        return torch.multinomial(weights, count, replacement=True)

    def _taken(self, rows: Tensor) -> Batch:
        return Batch(*(part.float() for part in vars(self._all.taken(rows)).values()))

    def _with_lookalikes(self, pool: Tensor | None, count: int) -> tuple[Batch, Batch]:
        rows = self._rows(pool, count)
        choice = torch.randint(self._lookalikes.shape[1], (count,), device=rows.device)
        return self._taken(rows), self._taken(self._lookalikes[rows, choice])

    def _with_outlines(self, count: int) -> Batch:
        """Sound slabs, each with the outline of an infarct from the same level of another head."""
        infarcts, hosts = self._with_lookalikes(self._infarcts, count)
        return replace(hosts, truth=infarcts.truth)

    def _blended(self, count: int) -> Batch:
        return augmentation.blended(*self._with_lookalikes(self._infarcts, count))

    def _blended_sound(self, count: int) -> Batch:
        return augmentation.blended(*self._with_lookalikes(self._sound, count))


def _lookalikes(slabs: Batch, hosts: Tensor) -> Tensor:
    """For each slab, the hosts most like it in outline and fluid spaces: those of the same level."""
    maps = torch.cat([slabs.share, slabs.share * slabs.excess.clamp(-28, -10) / 12], 1)
    sketches = torch.nn.functional.avg_pool2d(maps.float(), 8).flatten(1)
    rows = hosts.nonzero()[:, 0]
    return rows[torch.cdist(sketches, sketches[rows]).topk(min(LOOKALIKES, len(rows)), largest=False).indices]


def _pool(examples: Examples, members: np.ndarray, weights: np.ndarray | float, device: torch.device) -> Tensor | None:
    """Each slab's chance of being drawn. A patient with many slabs counts by the root of their number."""
    _, patients = np.unique(examples.patient, return_inverse=True)
    chances = members * weights / np.sqrt(np.bincount(patients, members)[patients].clip(1))
    generated = examples.source == GENERATED
    if chances[generated].any() and chances[~generated].any():
        chances[generated] *= GENERATED_WEIGHT * chances[~generated].sum() / chances[generated].sum()
    return torch.as_tensor(chances, dtype=torch.float32, device=device) if members.any() else None


def _distance_mm(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5).clip(max=200) * np.float32(CELL_MM)
