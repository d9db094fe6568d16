"""`medclust` as whole processes: start-up, one head, a long series, and a batch."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import skfuzzy

from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.formats.scans import read_scan
from tests.benchmarks.harness import Ratio, seconds
from tests.cli.shell import MEDCLUST
from tests.formats.ct.dicom_builder import write_series
from tests.real_data import FOLDER

BATCH = 16
# A child's peak starts from that of its parent, so the parent must be a small process.
PEAK_KB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(*arguments, repeats=3, cores=None):
    def pin():
        os.sched_setaffinity(0, cores)

    command = [MEDCLUST, *arguments]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True, preexec_fn=cores and pin), repeats)


def real_head(folder):
    series = FOLDER / "ct" / "ge-tilted"
    if series.exists():
        ours = timed("ct", series, "-o", folder / "real", repeats=5)
        voxels = read_scan(series).volume.voxels.reshape(1, -1)
        peer = seconds(lambda: skfuzzy.cmeans(voxels, 5, 2, 0, 10, seed=0), repeats=1)
        yield Ratio("`medclust ct` on ge-tilted, whole process", "10 iterations of scikit-fuzzy, c = 5", ours, peer, 20)


def long_series(folder, usual):
    thin = write_series(make_phantom(slices=300).volume, folder / "thin")
    usual_s, thin_s = (timed("ct", series, "-o", folder / "out") for series in (usual, thin))
    yield Ratio("`medclust ct` on 512 × 512 × 300", "12 times 28 slices", thin_s, 12 * usual_s, 1)
    peak_kb = subprocess.check_output([sys.executable, "-c", PEAK_KB, MEDCLUST, "ct", thin, "-o", folder / "out"])
    yield Ratio("`medclust ct` on 512 × 512 × 300: peak memory", "1.5 GB", int(peak_kb) * 1024 / 1e9, 1.5, 1, "GB")


def batch(folder, usual):
    heads = [shutil.copytree(usual, folder / f"head-{number}", copy_function=os.link) for number in range(BATCH)]
    cores = sorted(os.sched_getaffinity(0))[:2]
    arguments = ("ct", *heads, "-o", folder / "batch", "--again")
    ours, job = timed(*arguments, repeats=2, cores=cores), f"A batch of {BATCH} heads on {len(cores)} cores"
    yield Ratio(job, "one core", ours, timed(*arguments, repeats=1, cores=cores[:1]), 0.8 * len(cores))
    singly = BATCH * timed("ct", usual, "-o", folder / "out", cores=cores)
    yield Ratio(job, "one command for each", ours, singly, 1.5)


def measure():
    yield Ratio("`medclust --help`", "0.2 s", timed("--help", repeats=5), 0.2, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from real_head(folder)
        usual = write_series(make_phantom().volume, folder / "usual")
        yield from long_series(folder, usual)
        yield from batch(folder, usual)
