"""Pairs of generated cases with known content: one to review, and one to receive its names."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from medclust_gui.ct.labels import Label
from medclust_gui.ct.phantom.head import make_phantom
from tests.eeg.builders import TEN_TWENTY, noise, write_edf
from tests.formats.ct.dicom_builder import write_series

CHANNELS, RATE, SECONDS = TEN_TWENTY[:6], 128, 80
GROUPS = {"Young": (40, 5.0), "Old": (80, 5.0), "Diabetic": (60, 14.0)}  # age and glucose


def write_head(folder, seed, case="fresh"):
    return write_series(make_phantom(case, slices=10, size=128, seed=seed).volume, folder, seed=f"{case} {seed}")


def head_with_patches(seed, darker_hu=7):
    """A head whose deep white matter is darker in front and behind, and the voxels of either place."""
    phantom = make_phantom("healthy", slices=14, size=160, seed=seed)
    deep = np.array([ndimage.binary_opening(plane, iterations=2) for plane in phantom.truth == Label.WHITE_MATTER])
    deep[:7] = deep[11:] = False
    rows = np.arange(160)[:, None]
    front, back = deep & (abs(rows - 58) < 8), deep & (abs(rows - 106) < 8)
    voxels = phantom.volume.voxels - np.int16(darker_hu) * (front | back)
    return replace(phantom.volume, voxels=voxels), front, back


def write_recording(path, seed, seizure=None, muscle=None):
    """Each of the two is a start and an end."""
    samples = noise(len(CHANNELS), SECONDS, seed=seed)
    for span, amplitude, hertz in ((seizure, 120, 6), (muscle, 100, 30)):
        if span:
            time = np.arange((span[1] - span[0]) * RATE) / RATE
            slowing = hertz * (1 - time / time[-1] / 2)
            wave = amplitude * (1 + 0.4 * np.sin(1.3 * time)) * np.sin(2 * np.pi * np.cumsum(slowing) / RATE)
            samples[:, span[0] * RATE : span[1] * RATE] += wave
    return write_edf(path, samples, CHANNELS)


def write_cohort(path, seed, groups=GROUPS, each=40):
    """Returns the group of each row."""
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(list(groups), each))
    rows = [
        f"Person{seed}x{at},{groups[name][0] + random.normal(0, 3):.1f},{groups[name][1] + random.normal(0, 0.6):.2f}"
        for at, name in enumerate(truth)
    ]
    path.write_text("\n".join(["name,age,glucose", *rows]) + "\n")
    return truth


def names_by_row(study):
    names = np.array([cluster.name for cluster in study.partition.clusters])[study.partition.labels]
    return names[np.argsort(study.run.prepared.cohort.rows)]


def true_names(study, truth):
    """The commonest group in each cluster."""
    groups = truth[study.run.prepared.cohort.rows]
    members = [groups[study.partition.labels == at].tolist() for at in range(len(study.partition.clusters))]
    return {at: max(set(own), key=own.count) for at, own in enumerate(members)}
