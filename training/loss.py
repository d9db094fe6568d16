"""What the network is trained to lower. Each class is scored only as far as a slab's labels reach."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import softplus

from training.batch import Batch, blurred
from training.cases import BLOOD, Known

PEAK_CELLS = 40  # the brightest logits, whose mean says whether the slab has a lesion
LEAST_CELLS = 15  # of a lesion that must have a peak
MARGIN_MM = 4.0  # an outline is vague, so a peak within about twice this of it is not false
CELL_WEIGHT, PEAK_WEIGHT = 3.0, 0.25
UNLABELLED_SHARE = 0.025  # of the slabs on which a class is rare, so many may hold it all the same
DARKEST_BLOOD_HU = 6.0  # above the tissue level


def loss_of(logits: Tensor, batch: Batch) -> Tensor:
    brain, truth, known = (batch.share > 0.3).float(), batch.truth, batch.known
    area = (truth * brain).sum((2, 3))
    present = (area > 3) | (known == Known.PRESENT)
    peak = _peak(logits, brain)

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

    # A slice whose blood is marked has no outline to look in.
    unplaced = (cross_entropy(peak, torch.ones_like(peak), reduction="none") * (known == Known.PRESENT)).sum()
    away = outlined[..., None, None] * brain * (blurred(truth.amax(1, keepdim=True), MARGIN_MM) < 0.02)
    false = (softplus(_peak(logits, away)) * (away.sum((2, 3)) > 0)).sum()
    peaks = (unplaced + false + _missed(logits, truth * brain)) / len(logits)
    return CELL_WEIGHT * cells + overlap + PEAK_WEIGHT * peaks


def _peak(logits: Tensor, where: Tensor) -> Tensor:
    """The mean of a region's highest logits, or of them all if it is small."""
    highest, cells = (logits - 100 * (1 - where)).flatten(2).topk(PEAK_CELLS, sorted=False)
    inside = where.expand_as(logits).flatten(2).gather(2, cells)
    return (highest * inside).sum(2) / inside.sum(2).clamp(min=1)


def _missed(logits: Tensor, truth: Tensor) -> Tensor:
    """Each hemisphere's lesion needs a peak of its own, so that a plain one cannot answer for another."""
    sides = zip(logits.chunk(2, 3), (truth > 0.5).float().chunk(2, 3), strict=True)
    return torch.stack([softplus(-_peak(seen, true)) * (true.sum((2, 3)) > LEAST_CELLS) for seen, true in sides]).sum()
