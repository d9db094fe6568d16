"""EEG from file to clusters, against the script that a user would write, and a day's recording against its budgets."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from medclust_gui.eeg.demo import POSITIONS, demo_recording
from medclust_gui.eeg.trends import compute_trends
from medclust_gui.workflows.eeg.measures import trend_sides
from medclust_gui.workflows.opening import open_study
from tests.benchmarks import eeg_peer
from tests.benchmarks.harness import Ratio, seconds
from tests.eeg.builders import noise, write_edf

RATE = 256
DAY_LABELS = (*POSITIONS, "FT9", "FT10", "A1", "A2")
OURS = """
import sys, time
from medclust_gui.workflows.opening import open_study
study = open_study(sys.argv[1])
began = time.process_time()
study.analysed()
print(time.process_time() - began, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def run(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def demo_samples():
    return demo_recording().read(range(len(POSITIONS)), 0, 600 * RATE)


def write_hours(path, hours):
    """The demo over and over, each time a little changed, without holding the whole in memory."""
    data = write_edf(path, demo_samples()[np.arange(len(DAY_LABELS)) % 19], DAY_LABELS, RATE).read_bytes()
    size = 256 * (len(DAY_LABELS) + 1)
    samples = np.frombuffer(data[size:], "<i2") // 2
    jitter = np.random.default_rng(0).integers(-200, 200, len(samples), np.int16)
    with path.open("wb") as file:
        file.write(data[:236] + str(hours * 3600).ljust(8).encode() + data[244:size])
        for piece in range(hours * 6):
            file.write((samples + np.roll(jitter, 7919 * piece)).tobytes())
    return path


def half_an_hour(folder):
    path = write_edf(
        folder / "half-hour.edf", np.tile(demo_samples(), 3) + noise(19, 1800, RATE, sd=3), list(POSITIONS), RATE
    )
    job, against = "EEG, 30 min × 19 channels, file to clusters", "MNE, SciPy and KMeans"
    ours, peer = seconds(lambda: run("-c", OURS, path)), seconds(lambda: run(eeg_peer.__file__, path), 2)
    yield Ratio(f"{job}, whole process", against, ours, peer, 2)
    ours, peer = seconds(lambda: open_study(path).analysed()), seconds(lambda: eeg_peer.cluster(path), 2)
    yield Ratio(f"{job}, once imported", against, ours, peer, 2)


def in_the_window(day):
    first_page, busy_paging, paging = map(float, run("-m", "tests.benchmarks.eeg_window", day).split())
    yield Ratio("EEG, 24 h × 23 channels: from Open to the first page", "2 s", first_page, 2, 1)
    yield Ratio("EEG, 24 h × 23 channels: a page during the analysis", "two frames", busy_paging, 2 / 60, 1)
    yield Ratio("EEG, 24 h × 23 channels: a page coloured by cluster", "two frames", paging, 2 / 60, 1)


def a_day(folder):
    day = write_hours(folder / "day.edf", 24)
    yield from in_the_window(day)
    study = open_study(day)
    for job, glance, budget in (("at a glance", True, 1), ("from every sample", False, 5)):
        took = seconds(partial(compute_trends, study.source, trend_sides(study), 600, glance))
        yield Ratio(f"EEG, 24 h × 23 channels: trends {job}", f"{budget} s", took, budget, 1)
    took = seconds(partial(compute_trends, study.source, trend_sides(study), 600, span=(36_000, 39_600)))
    yield Ratio("EEG, 24 h × 23 channels: trends zoomed to an hour", "0.5 s", took, 0.5, 1)
    short_s, _ = map(float, run("-c", OURS, write_hours(folder / "short.edf", 3)).split())
    day_s, peak_kb = map(float, run("-c", OURS, day).split())
    yield Ratio("EEG, 24 h × 23 channels: peak memory", "3 GB", peak_kb * 1024 / 1e9, 3, 1, "GB")
    yield Ratio("EEG, 24 h × 23 channels: processor time", "8 times that of 3 h, and a quarter", day_s, 10 * short_s, 1)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from half_an_hour(Path(folder))
        yield from a_day(Path(folder))
