"""Lesions inserted into real slabs, to add the sizes, places and kinds that the outlined slices lack.

Densities are HU above the tissue level, where white matter is about -4, grey matter +4 and CSF -26.
"""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from training.batch import Batch, blurred, ramp
from training.cases import BLOOD, OLD, RECENT


def _filled(batch: Batch, share: Tensor, density: Tensor) -> Batch:
    """The grain stays, so that a lesion is not told by its smoothness."""
    grain = (batch.excess - batch.smooth).clamp(-5, 5)
    return replace(batch, excess=torch.lerp(batch.excess, density + grain, share * batch.share))


def _labelled(batch: Batch, number: int, mask: Tensor) -> Batch:
    """Beside the lesions that the slab has already, and in place of those it covers."""
    covered = (mask * batch.share > 0.5).float()
    truth = batch.truth * (1 - covered)
    truth[:, number : number + 1] += covered
    return replace(batch, truth=truth)


def _one_side(batch: Batch, point: tuple[Tensor, Tensor]) -> Tensor:
    """An artery's territory ends at the midline."""
    return ramp(batch.places_mm[1] * point[1].sign(), 0, 2.5)


def _edge(batch: Batch, mask: Tensor) -> Tensor:
    return torch.lerp(blurred(mask, 1), blurred(mask, 2.5), batch.uniform(0, 1))


def _infarcted(batch: Batch, region: Tensor, darker: Tensor) -> Batch:
    """Grey matter sinks to the density of white, both darken, and the sulci close."""
    region = region * (1 - batch.ventricles)
    tissue = torch.lerp(batch.smooth, batch.smooth.clamp(min=-6), batch.uniform(0, 1.4).clamp(max=1))
    tissue = torch.lerp(tissue, tissue.clamp(max=-3), batch.uniform(0.4, 1.2).clamp(max=1))
    uneven = (1 + batch.uniform(0.05, 0.35) * batch.ripples(10)).clamp(0.2, 1.6)
    density = torch.minimum(tissue - darker * uneven, batch.smooth.clamp(min=-8)).clamp(min=-24)
    return _labelled(_filled(batch, _edge(batch, region), density), RECENT, region)


def transplanted(batch: Batch) -> Batch:
    """An infarct inside the outline that the slab was given, which is another patient's at the same level."""
    bare = replace(batch, truth=torch.zeros_like(batch.truth))
    return _infarcted(bare, batch.truth[:, RECENT : RECENT + 1], batch.log_uniform(0.5, 7))


def territory(batch: Batch) -> Batch:
    """At the skull base it is small, so as not to cross the petrous ridge, and darker than a streak."""
    point = batch.point_in((batch.depth_mm > 3 + 7 * batch.at_skull_base) * (batch.places_mm[1].abs() > 8))
    radius = torch.lerp(batch.log_uniform(8, 35), batch.uniform(8, 15), batch.at_skull_base)
    blob = (batch.blob_mm(point, radius) > 0) * _one_side(batch, point)
    return _infarcted(batch, blob, batch.log_uniform(2, 14) + 3 * batch.at_skull_base)


def early_territory(batch: Batch) -> Batch:
    """The first hours: a wedge whose grey matter has faded, and whose white matter is hardly darker."""
    point = batch.point_in((batch.depth_mm > 4) * (batch.depth_mm < 28) * (batch.places_mm[1].abs() > 22))
    blob = (batch.blob_mm(point, batch.uniform(16, 42)) > 0) * _one_side(batch, point)
    sunk = _infarcted(batch, blob * (1 - batch.at_skull_base), batch.uniform(0.5, 3))
    return replace(sunk, excess=torch.lerp(batch.excess, sunk.excess, batch.uniform(0.55, 1)))


def small_infarct(batch: Batch) -> Batch:
    """A lacune, or an embolus at the surface. Small ones show only when they are plainly dark."""
    deep = batch.depth_mm > 22 * batch.chance(0.6) + 2
    point = batch.point_in(deep * (blurred(batch.fluid, 2) < 0.15) * (batch.places_mm[1].abs() > 4))
    return _infarcted(batch, (batch.blob_mm(point, batch.uniform(3.5, 9)) > 0).float(), batch.uniform(4, 13))


def old_infarct(batch: Batch) -> Batch:
    """A cavity with a rim of gliosis, beside which the ventricle and sulci have widened."""
    point = batch.point_in((batch.depth_mm > 2) * (batch.depth_mm < 16) * (batch.places_mm[1].abs() > 14))
    blob = (batch.blob_mm(point, batch.log_uniform(9, 32)) > 0) * _one_side(batch, point)
    region = torch.lerp(blob, batch.truth[:, RECENT : RECENT + 1], batch.chance(0.4)) * (1 - batch.ventricles)
    batch = replace(batch, truth=torch.zeros_like(batch.truth))
    shrunk = atrophied(batch, ramp(blurred(region, 12), 0, 0.25) * batch.uniform(0.3, 1))
    cavity = ramp(blurred(region, 2.5) + batch.uniform(0, 0.3) * batch.ripples(6), 0.4, 0.85)
    density = torch.lerp(batch.uniform(-14, -8), batch.uniform(-28, -18), cavity)
    return _labelled(_filled(shrunk, blurred(region, 1.3), torch.minimum(density, shrunk.smooth)), OLD, region)


def atrophied(batch: Batch, where: Tensor) -> Batch:
    """Fluid spaces widened by up to 4 mm."""
    narrow, wide = (functional.max_pool2d(batch.fluid, size, 1, size // 2) for size in (3, 7))
    widened = torch.maximum(narrow, wide * functional.max_pool2d(batch.ventricles, 7, 1, 3) * batch.chance(0.6))
    return _filled(batch, blurred(widened, 0.8) * where, torch.minimum(batch.smooth, batch.uniform(-27, -20)))


def _clot(batch: Batch) -> Tensor:
    return batch.uniform(17, 46) + batch.uniform(0.5, 4) * batch.ripples(8) + batch.uniform(0, 3) * batch.ripples(25)


def haematoma(batch: Batch) -> Batch:
    """A clot or a speckled contusion, whose dark rim is no infarct."""
    radius = batch.log_uniform(3, 26)
    inside = batch.blob_mm(batch.point_in(batch.depth_mm > 2), radius)
    rim = ramp(inside + batch.uniform(0, 1) * (4 + 0.5 * radius) * (1 + 0.4 * batch.ripples(15)), -1.5, 1.5)
    swollen = _filled(batch, rim * (1 - batch.ventricles), batch.uniform(-15, -5))
    speckles = torch.maximum(ramp(batch.ripples(5), -0.4, 0.3), 1 - batch.chance(0.25) * (radius > 7))
    clot = torch.lerp(ramp(inside, -1, 1), ramp(inside, -2.5, 2.5), batch.uniform(0, 1)) * speckles
    return _labelled(_filled(swollen, clot, _clot(batch)), BLOOD, clot)


def collection(batch: Batch) -> Batch:
    """Blood under the skull: a short thick lens (epidural), or a long thin crescent (subdural)."""
    point = batch.point_in((batch.depth_mm > 0) * (batch.depth_mm < 2.5) * (batch.places_mm[1].abs() > 15))
    away = torch.hypot(*batch.offsets_mm(point))
    lens = batch.chance(0.55)
    reach = torch.lerp(batch.uniform(35, 110), batch.uniform(11, 42), lens)
    thickest = torch.lerp(batch.log_uniform(3, 13), reach * batch.uniform(0.17, 0.6) + 1.5, lens)
    thickness = thickest * (1 - (away / reach) ** 2) * (1 + 0.2 * (1 - lens) * batch.ripples(25))
    clot = ramp(thickness - batch.depth_mm, -1.2, 1.2) * torch.maximum(_one_side(batch, point), lens)
    pressed = _filled(batch, ramp(blurred(clot, 6), 0, 0.2) * (1 - batch.ventricles), batch.smooth.clamp(min=-4))
    density = torch.maximum(_clot(batch), batch.smooth)
    return _labelled(_filled(pressed, clot, density), BLOOD, clot)


def blood_in_fluid(batch: Batch) -> Batch:
    """Subarachnoid or ventricular blood: the fluid near a place turns bright."""
    spaces = torch.maximum(
        ramp(blurred(batch.smooth, 4) - batch.smooth, 3, 8) * ramp(batch.smooth, -4, -9), batch.fluid
    )
    point = batch.point_in(batch.fluid * (batch.depth_mm > 3) > 0.5)
    blood = spaces * ramp(batch.blob_mm(point, batch.log_uniform(8, 45)), -2, 2)
    return _labelled(_filled(batch, blood, _clot(batch).clamp(max=40)), BLOOD, blood)
