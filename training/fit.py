"""The training loop."""

import time
from dataclasses import replace

import torch

from training.batch import Batch
from training.examples import Examples
from training.loss import loss_of
from training.network import Network
from training.sampling import Sampler

PEAK_RATE, WEIGHT_DECAY = 0.004, 0.1
CROP = 16  # rows left off at each end
REPORTS = 10


def fit(network: Network, examples: Examples, steps: int, batch_size: int, rate: float = PEAK_RATE) -> None:
    """Train in place, on a GPU if there is one."""
    on_gpu = torch.cuda.is_available()
    torch.backends.cuda.matmul.allow_tf32 = True
    device = torch.device("cuda" if on_gpu else "cpu")
    network.to(device, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY, fused=on_gpu)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=max(steps, 20), pct_start=0.15)
    batches = Sampler(examples, device).batches(batch_size, at_once=16)
    forward = torch.compile(network) if on_gpu else network
    recent, began = [], time.monotonic()
    for step, drawn in zip(range(1, steps + 1), batches, strict=False):
        batch = _cropped(drawn)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            logits = forward(torch.cat([batch.excess, batch.share], 1))
        loss = loss_of(logits, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        recent.append(loss.detach())
        if step % max(steps // REPORTS, 1) == 0:
            print(f"step {step}: loss {torch.stack(recent).mean():.3f}, {time.monotonic() - began:.0f} s", flush=True)
            recent.clear()
    network.to("cpu", memory_format=torch.contiguous_format).eval()


def _cropped(batch: Batch) -> Batch:
    """The finder cuts each slab close around its brain, so the network must not rely on a margin."""
    maps = ("excess", "share", "depth_mm", "near", "truth")
    return replace(batch, **{name: getattr(batch, name)[:, :, CROP:-CROP] for name in maps})
