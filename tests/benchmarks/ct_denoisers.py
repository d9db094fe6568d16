"""Print the table of denoisers in docs/ct-method.md: `python -m tests.benchmarks.ct_denoisers`."""

import numpy as np

from medclust_gui.ct.brain.mask import find_brain
from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.settings import CtSettings
from medclust_gui.ct.tissue.denoise import denoise
from medclust_gui.jobs.settings import declared
from tests.ct.heads import analyse, depth_mm, dice, label_map

NOISE_HU = 5.0
TISSUES = (Label.CSF, Label.WHITE_MATTER, Label.GREY_MATTER)


def main():
    head, clean = make_phantom(noise_hu=NOISE_HU), make_phantom(noise_hu=0).volume.voxels
    brain = find_brain(head.volume)
    inner = depth_mm(brain, head.volume) > 2
    print("| Denoiser | Error, HU | CSF | White | Grey |\n|---|--:|--:|--:|--:|")
    choices = next(entry.spec.choices for entry in declared(CtSettings) if entry.name == "denoiser")
    for denoiser, title in choices.items():
        settings = CtSettings(denoiser=denoiser)
        error = np.sqrt(np.mean((denoise(head.volume, brain, settings) - clean)[inner] ** 2))
        labels = label_map(analyse(head.volume, settings))
        overlaps = " | ".join(f"{dice(labels == label, head.truth == label):.2f}" for label in TISSUES)
        print(f"| {title} | {error:.1f} | {overlaps} |", flush=True)


if __name__ == "__main__":
    main()
