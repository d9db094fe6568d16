"""Print the agreement with the public expert masks, alone and with a simulated reader: see docs/accuracy.md."""

from dataclasses import replace
from functools import partial

import numpy as np

from medclust_gui.ct.analysis import asymmetry_of
from medclust_gui.ct.geometry import regular_geometry
from medclust_gui.jobs.cache import StageCache
from tests.ct import variants
from tests.ct.finder.public_slices import public_slices
from tests.ct.finder.simulated_expert import findings_mask, review
from tests.ct.heads import DEFAULTS, analyse, dice, with_voxels
from tests.real_data import FOLDER

SOURCES = ("aisd", "cpaisd")


def rescaled(volume, factor):
    return replace(volume, geometry=regular_geometry(1, 5, volume.geometry.pixel_mm[0] * factor))


# Each with whether it moves the mask too.
CHANGES = {
    "As published": (lambda volume: volume, False),
    "Mirrored": (variants.mirrored, True),
    "Turned 15°": (partial(variants.turned, degrees=15), True),
    "Turned -25°": (partial(variants.turned, degrees=-25), True),
    "3 HU brighter": (partial(variants.brighter, hu=3), False),
    "4 HU more noise": (partial(variants.noisier, hu=4), False),
    "Head 10% smaller": (partial(rescaled, factor=0.9), False),
    "Head 10% larger": (partial(rescaled, factor=1.1), False),
}


def row(title, cases, scores):
    means = (
        np.mean([score for case, score in zip(cases, scores, strict=True) if case.source == name]) for name in SOURCES
    )
    healthy = [score for case, score in zip(cases, scores, strict=True) if case.source not in SOURCES]
    alarms = f"{sum(healthy)} of {len(healthy)}" if healthy else ""
    print(f"| {title} |", " | ".join(f"{mean:.2f}" for mean in means), f"| {alarms} |", flush=True)


def automatic(case, change, moves_mask):
    """The Dice, or for a slice without infarct whether it was flagged."""
    found = findings_mask(case.infarct.shape, analyse(change(case.volume)).infarcts)
    truth = change(with_voxels(case.volume, 100 * case.infarct)).voxels > 50 if moves_mask else case.infarct
    return dice(found, truth) if truth.any() else found.any()


def reviewed(case):
    analysis = analyse(case.volume)
    return review(asymmetry_of(case.volume, analysis, DEFAULTS, StageCache()), analysis.infarcts, case.infarct)


def main():
    cases = list(public_slices(FOLDER / "ct-slices"))
    print("| Slices | Dice, AISD | Dice, CPAISD | Flagged without infarct |\n|---|--:|--:|--:|")
    for title, (change, moves_mask) in CHANGES.items():
        row(title, cases, [automatic(case, change, moves_mask) for case in cases])
    ill = [case for case in cases if case.source in SOURCES]
    row("As published, after three actions", ill, [reviewed(case) for case in ill])


if __name__ == "__main__":
    main()
