"""Changes that leave a slab's labels true: other heads, other scanners and their artefacts."""

from dataclasses import replace

import torch
from torch.nn import functional

from medclust_gui.ct.finder.cells import CELL_MM
from training.batch import Batch, blurred, ramp
from training.cases import RECENT
from training.lesions import atrophied

TOP_HU = 72.0  # above the tissue level, where `cells.RANGE_HU` cuts bone


def warped(batch: Batch) -> Batch:
    """Flipped, scaled and bent, about a midline that is now and then badly placed."""
    rows, columns = batch.places_mm
    misplaced = 1 + 4 * batch.chance(0.08)
    turn, shift = batch.uniform(-0.045, 0.045) * misplaced, batch.uniform(-1.5, 1.5) * misplaced
    scale, flip = batch.log_uniform(0.8, 1.22), 2 * batch.chance(0.5) - 1
    down = (rows + batch.uniform(-12, 12)) * scale * batch.uniform(0.92, 1.08)
    across = (columns + shift) * scale * flip
    down, across = down * turn.cos() + across * turn.sin(), across * turn.cos() - down * turn.sin()
    down, across = (axis + batch.uniform(0, 3) * batch.ripples(45) for axis in (down, across))
    height, width = (cells * CELL_MM / 2 for cells in batch.excess.shape[2:])
    grid = torch.stack([across[:, 0] / width, down[:, 0] / height], dim=-1)
    # Bicubic, since a second linear blend would leave training slabs smoother than any scan's.
    excess = functional.grid_sample(batch.excess, grid, "bicubic", align_corners=False)
    maps = torch.cat([batch.share, batch.depth_mm, batch.near, batch.truth], 1)
    maps = functional.grid_sample(maps, grid, align_corners=False)
    return Batch(excess, maps[:, :1], maps[:, 1:2] / scale, maps[:, 2:3], maps[:, 3:], batch.known)


def blended(batch: Batch, others: Batch) -> Batch:
    """A share of another, sound head, so that a patient cannot be learnt by heart."""
    share = batch.uniform(0, 0.3) * batch.chance(0.6) * ramp(torch.minimum(batch.depth_mm, others.depth_mm), 2, 6)
    return replace(batch, excess=torch.lerp(batch.excess, others.excess.clamp(-25, 15), share))


def faded(batch: Batch) -> Batch:
    """Real infarcts made fainter, as in their first hours, or a little darker."""
    lesion = batch.truth[:, RECENT : RECENT + 1] * (1 - batch.fluid)
    darkness = -(batch.smooth * lesion).sum((2, 3), keepdim=True) / lesion.sum((2, 3), keepdim=True).clamp(min=1)
    lift = (darkness - 2).clamp(min=0) * batch.uniform(-0.2, 0.65) * batch.chance(0.25)
    return replace(batch, excess=batch.excess + lift * blurred(lesion, 1.8) * ramp(batch.smooth, 4, -4) * batch.share)


def aged(batch: Batch) -> Batch:
    """Atrophy on one side or both, and dark white matter around both ventricles. Neither is an infarct."""
    where = torch.maximum(ramp(batch.ripples(60), -0.2, 0.5), batch.chance(0.3))
    batch = atrophied(batch, where * batch.chance(0.25))
    around = ramp(blurred(batch.ventricles, 7) * batch.uniform(0.7, 2), 0.05, 0.3)
    white = ramp(batch.smooth, 1, -3) * (1 - batch.fluid) * (1 + 0.3 * batch.ripples(12))
    darker = (around + around.flip(3)) / 2 * white * batch.uniform(2, 8) * batch.chance(0.15)
    return replace(batch, excess=batch.excess - darker * batch.share)


def brightened(batch: Batch) -> Batch:
    """A patch that is a little too bright makes no infarct of its mirror image, and calcium is no blood."""
    point = batch.point_in(batch.depth_mm > 14)
    patch = ramp(batch.blob_mm(point, batch.uniform(12, 30)), -2, 2) * batch.uniform(4, 10) * batch.chance(0.06)
    calcium = ramp(batch.blob_mm(point, batch.log_uniform(2, 7)), -1, 1) * batch.uniform(70, 120) * batch.chance(0.05)
    return replace(batch, excess=batch.excess + patch * batch.share * (1 - batch.fluid) + calcium)


def streaked(batch: Batch) -> Batch:
    """Bright and dark rays from metal in the head or just outside it."""
    outside = batch.chance(0.6)
    inner, outer = batch.point_in(batch.share), (batch.uniform(-130, 130), batch.uniform(-100, 100))
    along, across = batch.offsets_mm((torch.lerp(inner[0], outer[0], outside), torch.lerp(inner[1], outer[1], outside)))
    angle, away = torch.atan2(across, along), torch.hypot(along, across)
    rays = sum(torch.sin(2 * batch.log_uniform(2, 30).round() * angle + batch.uniform(0, 7)) for _ in range(4))
    rays = rays * abs(rays) * batch.log_uniform(3, 30) * 12 / (away + 8) + 300 * ramp(away - batch.uniform(2, 5), 1, -1)
    return replace(batch, excess=batch.excess + rays * batch.chance(0.06))


def hardened(batch: Batch) -> Batch:
    """The skull base: dark bands run out from thick bone, and bone in the next slab brightens one side."""
    point = batch.point_in(batch.jutting_bone)
    darker = torch.zeros_like(batch.excess)
    for _ in range(2):
        along, across = batch.offsets_mm(point)
        width, length = batch.uniform(1.5, 5) + 0.05 * along.abs(), batch.uniform(15, 45)
        darker += batch.uniform(3, 14) * (-((across / width) ** 2) - (along / length) ** 2).exp()
    glow = ramp(batch.blob_mm(point, batch.uniform(20, 45)), -8, 8) * ramp(batch.places_mm[1] * point[1].sign(), 0, 15)
    change = glow * batch.uniform(2, 9) * batch.chance(0.35) - darker * batch.chance(0.5)
    return replace(batch, excess=batch.excess + change * batch.share * batch.at_skull_base)


def rescanned(batch: Batch) -> Batch:
    """Another kernel, dose, calibration and window, or a scan whose skull was removed."""
    excess = torch.lerp(batch.excess, blurred(batch.excess, 1.1), batch.uniform(-0.5, 1) * batch.chance(0.6))
    soft = ramp(excess, 60, 30)
    excess = excess * (1 + (batch.log_uniform(0.72, 1.35) - 1) * soft) + batch.uniform(-2.5, 2.5)
    excess = excess + batch.uniform(0, 0.5) * batch.ripples(70) + batch.uniform(-3, 6) * (-batch.depth_mm / 7).exp()
    white = torch.randn_like(excess)
    noise = torch.lerp(white, 2.5 * blurred(white, 1), batch.uniform(0, 1))
    excess = excess + noise * batch.uniform(0, 2) ** 2 * batch.chance(0.35)
    # An 8-bit copy shows whatever passed its window as bone.
    saturated = ramp(excess - batch.uniform(42, 60), 0, 6) * batch.chance(0.2)
    excess = torch.lerp(excess, torch.full_like(excess, TOP_HU), saturated)
    excess = torch.lerp(excess, torch.full_like(excess, -45), (1 - batch.share) * batch.chance(0.05))
    return replace(batch, excess=excess.clamp(-50, TOP_HU) * batch.near)
