"""A stack of slabs on the training device, and the random shapes that are drawn on it."""

import math
from dataclasses import dataclass, fields
from functools import cache, cached_property

import torch
from torch import Tensor
from torch.nn import functional

from medclust_gui.ct.finder.cells import CELL_MM


@dataclass(frozen=True)
class Batch:
    """Maps are (n, 1, y, x). Random draws are (n, 1, 1, 1): one for each slab."""

    excess: Tensor  # HU above the tissue level
    share: Tensor  # of the cell that is brain
    depth_mm: Tensor  # from the skull
    near: Tensor  # 1 as far as the network sees around the brain
    truth: Tensor  # (n, classes, y, x)
    known: Tensor  # (n, classes) of `Known`

    @classmethod
    def joined(cls, parts: list["Batch"]) -> "Batch":
        return cls(*(torch.cat([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def taken(self, rows: Tensor) -> "Batch":
        return Batch(*(getattr(self, each.name)[rows] for each in fields(self)))

    def uniform(self, low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand(len(self.excess), 1, 1, 1, device=self.excess.device)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, probability: float) -> Tensor:
        return (self.uniform(0, 1) < probability).float()

    def ripples(self, length_mm: float) -> Tensor:
        """Smooth noise of about unit spread."""
        count, _, *shape = self.excess.shape
        knots = [int(cells * CELL_MM / length_mm) + 2 for cells in shape]
        noise = torch.randn(count, 1, *knots, device=self.excess.device)
        down, across = (_spline(*sizes, noise.device) for sizes in zip(knots, shape, strict=True))
        return down.T @ noise @ across

    @cached_property
    def places_mm(self) -> tuple[Tensor, Tensor]:
        """Backwards from the middle, and to the patient's left of the midline."""
        rows, columns = (
            (torch.arange(cells, device=self.excess.device) - (cells - 1) / 2) * CELL_MM
            for cells in self.excess.shape[2:]
        )
        return rows[:, None], columns[None]

    def point_in(self, where: Tensor) -> tuple[Tensor, Tensor]:
        """A random place of a mask, or of the brain if the mask is empty."""
        cell = ((where + self.share / 100) * torch.rand_like(self.share)).flatten(1).argmax(1).view(-1, 1, 1, 1)
        rows, columns = self.places_mm
        return rows[:, 0][cell // columns.shape[1]], columns[0][cell % columns.shape[1]]

    def offsets_mm(self, point: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        """From a point, along and across a random direction."""
        down, across = (axis - at for axis, at in zip(self.places_mm, point, strict=True))
        angle = self.uniform(0, math.pi)
        return down * angle.cos() + across * angle.sin(), across * angle.cos() - down * angle.sin()

    def blob_mm(self, point: tuple[Tensor, Tensor], radius_mm: Tensor) -> Tensor:
        """How far each cell lies inside a ragged ellipse; negative outside."""
        along, across = self.offsets_mm(point)
        stretch = self.uniform(1, 1.6)
        ragged = 0.2 * radius_mm * self.ripples(25) + (0.12 * radius_mm).clamp(max=2.2) * self.ripples(7)
        return radius_mm - torch.hypot(along / stretch, across * stretch) + ragged * self.uniform(0.3, 1.2)

    @cached_property
    def smooth(self) -> Tensor:
        """The brain's densities without their grain."""
        return blurred(self.excess * self.share, 1.2) / blurred(self.share, 1.2).clamp(min=0.05)

    @cached_property
    def fluid(self) -> Tensor:
        return ramp(self.smooth, -9, -19) * self.share

    @cached_property
    def ventricles(self) -> Tensor:
        """Wide fluid that lies deep."""
        cores = ramp(blurred(self.fluid, 2), 0.5, 0.7) * ramp(self.depth_mm, 12, 18)
        return functional.max_pool2d(cores, 7, 1, 3) * ramp(self.smooth, -7, -14)

    @cached_property
    def jutting_bone(self) -> Tensor:
        """Bone that has mostly brain around it: the petrous ridges, the sphenoid and the orbits' roofs."""
        return ((self.share < 0.5) & (self.excess > 50) & (blurred(self.share, 14) > 0.53)).float()

    @cached_property
    def at_skull_base(self) -> Tensor:
        return (self.jutting_bone.sum((2, 3), keepdim=True) > 30).float()


def ramp(values: Tensor, zero_at: float, one_at: float) -> Tensor:
    return ((values - zero_at) / (one_at - zero_at)).clamp(0, 1)


def blurred(maps: Tensor, sigma_mm: float) -> Tensor:
    down, across = (_bell(cells, sigma_mm / CELL_MM, maps.device) for cells in maps.shape[2:])
    return down @ maps @ across


@cache
def _bell(cells: int, sigma: float, device: torch.device) -> Tensor:
    """A Gaussian blur as a matrix, which is far quicker than convolving one channel."""
    places = torch.arange(cells, device=device)
    weights = (-0.5 * ((places[:, None] - places) / sigma) ** 2).exp()
    return weights / weights[cells // 2].sum()


@cache
def _spline(knots: int, cells: int, device: torch.device) -> Tensor:
    """(knots, cells): cubic interpolation as a matrix."""
    return functional.interpolate(torch.eye(knots, device=device)[None, None], (knots, cells), mode="bicubic")[0, 0]
