"""A small U-Net (Ronneberger et al. 2015) that reads each hemisphere beside the other.

Both hemispheres pass through the same weights, one of them mirrored, and trade features at the deeper levels. A
mirrored scan therefore gives exactly the mirrored result, at the cost of one pass.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from medclust_gui.ct.finder.cells import OVERLAP
from medclust_gui.ct.finder.network import CLASSES

WIDTHS = (16, 32, 48, 80, 128)
FIRST_PAIRED_LEVEL = 2  # finer than this, the two sides never match
RARE_LOGIT = -4.0


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _swapped(halves: Tensor) -> Tensor:
    right, left = halves.chunk(2)
    return torch.cat([left, right])


class _Down(nn.Module):
    def __init__(self, inputs: int, outputs: int, paired: bool) -> None:
        super().__init__()
        self.enter = _layer(inputs, outputs, stride=2)
        self.pair = _layer(2 * outputs, outputs, size=1) if paired else None
        self.refine = nn.Sequential(*(_layer(outputs, outputs) for _ in range(2 if outputs > WIDTHS[2] else 1)))

    def forward(self, features: Tensor) -> Tensor:
        features = self.enter(features)
        if self.pair is not None:
            features = features + self.pair(torch.cat([features, _swapped(features)], 1))
        return features + self.refine(features)


class _Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow = _layer(inputs, outputs, size=1)
        self.refine = _layer(outputs, outputs)

    def forward(self, features: Tensor, skipped: Tensor) -> Tensor:
        return self.refine(functional.interpolate(self.narrow(features), skipped.shape[2:]) + skipped)


class Network(nn.Module):
    """From slabs (n, 2, y, x), as `cells.above_level` gives them, to logits (n, classes, y, x)."""

    def __init__(self) -> None:
        super().__init__()
        self.first = _layer(5, WIDTHS[0])
        levels = list(enumerate(pairwise(WIDTHS), 1))
        self.down = nn.ModuleList(_Down(fine, coarse, level >= FIRST_PAIRED_LEVEL) for level, (fine, coarse) in levels)
        self.up = nn.ModuleList(_Up(coarse, fine) for _, (fine, coarse) in reversed(levels))
        self.dropout = nn.Dropout2d(0.1)
        self.last = nn.Conv2d(WIDTHS[0], len(CLASSES), 1)
        nn.init.constant_(self.last.bias, RARE_LOGIT)

    def forward(self, slabs: Tensor) -> Tensor:
        width = slabs.shape[3] // 2 + OVERLAP
        halves = torch.cat([slabs[..., :width], slabs.flip(3)[..., :width]])
        mirrored = torch.cat([slabs.flip(3)[..., :width], slabs[..., :width]])
        excess, share = halves.chunk(2, 1)
        # A narrow window for tissue, a wide one for fluid, blood and bone, and the narrow one of the other side.
        narrow, other = ((each[:, :1].clamp(-20, 12) * each[:, 1:]) / 8 for each in (halves, mirrored))
        inputs = [narrow, other, excess.clamp(-30, 62) / 25, (excess - 8).clamp(0, 40) * share / 15, share]
        levels = [self.first(torch.cat(inputs, 1).contiguous(memory_format=self._layout))]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = self.dropout(levels.pop())
        for up in self.up:
            features = up(features, levels.pop())
        right, left = self.last(features).float().chunk(2)
        return self._joined(right, left.flip(3))

    @property
    def _layout(self) -> torch.memory_format:
        return torch.channels_last if self.training else torch.contiguous_format

    @staticmethod
    def _joined(right: Tensor, left: Tensor) -> Tensor:
        """Where the halves overlap, each fades out towards its own edge."""
        band = 2 * OVERLAP
        fade = (torch.arange(band, device=right.device) + 0.5) / band
        middle = right[..., -band:] * (1 - fade) + left[..., :band] * fade
        return torch.cat([right[..., :-band], middle, left[..., band:]], 3)
