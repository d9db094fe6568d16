"""What the network is trained to lower. Each class is scored only as far as a slab's labels reach."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from training.batch import Batch
from training.cases import BLOOD, Known

PEAK_CELLS = 40  # the brightest logits, whose mean says whether the slab has a lesion
CELL_WEIGHT, PEAK_WEIGHT = 3.0, 0.25
UNLABELLED_SHARE = 0.025  # of the slabs on which a class is rare, so many may hold it all the same
DARKEST_BLOOD_HU = 6.0  # above the tissue level


def loss_of(logits: Tensor, batch: Batch) -> Tensor:
    brain, truth, known = (batch.share > 0.3).float(), batch.truth, batch.known
    area = (truth * brain).sum((2, 3))
    present = (area > 3) | (known == Known.PRESENT)
    peak = (logits - 100 * (1 - brain)).flatten(2).topk(PEAK_CELLS, sorted=False).values.mean(2).clamp(min=-30)

    # The most suspect of the slabs that only probably lack a class are left out, as they may well hold it.
    rare = (known == Known.RARE) & ~present
    rank = peak.detach().masked_fill(~rare, -100).argsort(0, descending=True).argsort(0)
    excused = rare & (rank + torch.rand_like(peak[:1]) < UNLABELLED_SHARE * rare.sum(0))
    outlined = ((known == Known.OUTLINED) | (known == Known.RARE)) & ~excused

    counted = outlined[..., None, None] * brain
    # An infarct that has bled is outlined whole, so its blood is not known.
    counted[:, BLOOD] *= 1 - truth[:, :BLOOD].amax(1) * (batch.excess[:, 0] > DARKEST_BLOOD_HU)
    marked = (known[:, BLOOD] == Known.PRESENT)[:, None, None]
    counted[:, BLOOD] += marked * brain[:, 0] * (batch.smooth[:, 0] < DARKEST_BLOOD_HU)
    cells = (cross_entropy(logits, truth, reduction="none") * counted).sum() / brain.sum().clamp(min=1)

    evidence = logits.sigmoid() * brain
    dice = 2 * (evidence * truth).sum((2, 3)) / (evidence.sum((2, 3)) + area + 1)
    overlap = ((1 - dice) * (area > 3)).sum() / (area > 3).sum().clamp(min=1)

    # A lesion of under PEAK_CELLS cannot fill the peak.
    judged = (outlined & ((area == 0) | (area > PEAK_CELLS / 2))) | (known == Known.PRESENT)
    peaks = (cross_entropy(peak, present.float(), reduction="none") * judged).sum() / len(logits)
    return CELL_WEIGHT * cells + overlap + PEAK_WEIGHT * peaks
