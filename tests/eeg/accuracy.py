"""Accuracy on the public recordings. `python -m tests.eeg.accuracy` prints the figures of docs/eeg-method.md."""

import csv
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np

from medclust_gui.eeg.electrodes import canonical
from medclust_gui.eeg.names import event_name, reassures
from medclust_gui.eeg.unusual import SHARP
from medclust_gui.formats.eeg.recordings import read_recording
from medclust_gui.workflows.eeg.review import review_of
from tests.eeg.builders import TEN_TWENTY, recording_of, study_of
from tests.eeg.seizures import FIELDS, PATTERNS, Seizure
from tests.real_data import FOLDER

TUNED, SET_ASIDE = ("chb01", "chb03", "chb08", "chb19"), ("chb05", "chb10", "chb22")  # for names and rhythmicity
HOUR_S, ONSET_S, SEIZURE_S = 3600, 1800, 20
LEFT_TEMPORAL = {"F7": 0.8, "T3": 1.0, "T5": 0.8, "C3": 0.5}


def seconds_within(segments, onset, end):
    return np.clip(np.minimum(segments.end, end) - np.maximum(segments.start, onset), 0, None)


def seizure_separation(**settings):
    """For each clip, the balanced accuracy by time if every cluster got the name that suits it best."""
    scores = []
    with (FOLDER / "eeg/seizures/CASES.tsv").open(newline="") as index:
        for case in csv.DictReader(index, delimiter="\t"):
            study = study_of(read_recording(FOLDER / "eeg/seizures" / case["file"]), **settings)
            segments = study.run.prepared.segments
            inside = seconds_within(segments, float(case["onset_s"]), float(case["end_s"]))
            seizure, other = (
                np.bincount(study.partition.labels, part) for part in (inside, segments.duration - inside)
            )
            scores.append(np.maximum(seizure / seizure.sum(), other / other.sum()).sum() / 2)
    return np.array(scores)


def suggested_shares(study, seconds):
    """The share of these seconds, one value for each segment, that bears each name."""
    review, shares = review_of(study), Counter()
    for name, share in zip(review.names, np.bincount(review.segment_codes, seconds) / seconds.sum(), strict=False):
        shares[event_name(name)] += share
    return shares


def share_of(shares, *words):
    return sum(share for name, share in shares.items() if any(word in name for word in words))


def suggested_in_clips(patients):
    """For each clip: the shares of the seizure's channel-time that are suggested as Background and as evolving, that of
    the time after it that is suggested as evolving, the evolving runs, and the events that naming the clusters gives.
    """
    found = []
    for path in sorted(path for patient in patients for path in (FOLDER / "eeg/seizures").glob(f"{patient}_*.edf")):
        study = study_of(read_recording(path))
        segments, end = study.run.prepared.segments, study.source.annotations[0].duration
        inside = seconds_within(segments, 0, end)
        during, after = (suggested_shares(study, part) for part in (inside, segments.duration - inside))
        mostly = np.bincount(study.partition.labels, 2 * inside - segments.duration) > 0
        named = study.named({int(at): "Seizure" for at in np.flatnonzero(mostly)})
        evolving = [share_of(each, "Evolving", "evolving") for each in (during, after)]
        runs = sum(run.evolves for run in study.run.prepared.runs)
        found.append([during["Background"], *evolving, runs, len(review_of(named).events)])
    return np.array(found)


def resting_background(name):
    """The share of a resting recording that is suggested as Background or Alpha, and its rhythmic runs."""
    study = study_of(read_recording(FOLDER / f"eeg/resting/{name}.edf"))
    shares = suggested_shares(study, study.run.prepared.sizes)
    return shares["Background"] + shares["Alpha"], len(study.run.prepared.runs)


def reassured(study, seizure):
    """The share of a generated seizure, where it is largest, whose name reassures, and the runs listed for it."""
    segments = study.run.prepared.segments
    seconds = seconds_within(segments, seizure.onset, seizure.end) * (seizure.field[segments.trace] >= 0.7)
    runs = [
        each
        for each in study.run.prepared.unusual
        if each.reason != SHARP and min(each.end, seizure.end) - max(each.start, seizure.onset) > 2
    ]
    return sum(share for name, share in suggested_shares(study, seconds).items() if reassures(name)), len(runs)


def generated_seizures(person, seeds):
    """`reassured` for every pattern at every place, in one person's four minutes of rest and arithmetic."""
    (first, rate), (second, _) = (resting(f"{person}_{part}") for part in (1, 2))
    samples, found = np.hstack([first, second]), []
    for seed, (number, (pattern, place)) in product(seeds, enumerate(product(PATTERNS, FIELDS))):
        rng = np.random.default_rng([seed, number])
        seizure = Seizure.drawn(pattern, place, samples.shape[1] / rate, rng)
        found.append(reassured(study_of(recording_of(seizure.added_to(samples, rate, rng), rate=rate)), seizure))
    return np.array(found)


def resting(name):
    """The 19 usual channels of a resting recording, and their rate."""
    recording = read_recording(FOLDER / f"eeg/resting/{name}.edf")
    electrodes, rate = [channel.label.electrode for channel in recording.channels], recording.channels[0].rate
    rows = [electrodes.index(canonical(label)) for label in TEN_TWENTY]
    return recording.read(rows, 0, round(recording.duration * rate)), rate


def lengthened(samples, rate, seconds, rng):
    """Repeated, with a little fresh noise so that no two segments are equal."""
    long = np.tile(samples, int(seconds * rate) // samples.shape[1] + 1)[:, : int(seconds * rate)]
    return long + 0.5 * rng.standard_normal(long.shape, np.float32)


@dataclass(frozen=True)
class Insertion:
    purity: float  # of the cluster that is most purely seizure
    coverage: float  # of the seizure on its own channels, by clusters that are mostly seizure
    quiet: float  # of the other channels in the same seconds, by those clusters
    seizure_rank: int
    spikes_in_first_50: int


def inserted_hour(name, focal, size=100.0, seed=0):
    """Ten spikes of 70 ms and `size` µV, each on a random channel, and a seizure of about that size."""
    rng = np.random.default_rng(seed)
    samples, rate = resting(name)
    samples = lengthened(samples, rate, HOUR_S, rng)
    time = np.arange(round(SEIZURE_S * rate)) / rate
    if focal:
        field = np.array([LEFT_TEMPORAL.get(label, 0) for label in TEN_TWENTY])
        wave = 0.8 * np.minimum(1, 0.4 + time / 10) * np.sin(2 * np.pi * (7 * time - 0.08 * time**2))
    else:
        field = np.ones(len(TEN_TWENTY))
        wave = 0.8 * np.sin(2 * np.pi * 3 * time) - 1.2 * np.exp(-0.5 * ((3 * time % 1 - 0.5) / 0.045) ** 2)
    samples[:, round(ONSET_S * rate) :][:, : len(time)] += size * np.outer(field, wave)
    spikes = 100 + 330 * np.arange(10) + rng.uniform(0, 30, 10)
    spike = size * np.bartlett(round(0.07 * rate) | 1)
    for at in spikes:
        samples[rng.integers(len(samples)), round(at * rate) - len(spike) // 2 :][: len(spike)] -= spike

    study = study_of(recording_of(samples, rate=rate))
    segments, unusual = study.run.prepared.segments, study.run.prepared.unusual
    inside = seconds_within(segments, ONSET_S, ONSET_S + SEIZURE_S)
    purity = np.bincount(study.partition.labels, inside) / np.bincount(study.partition.labels, segments.duration)
    involved = inside * (field[segments.trace] > 0)
    return Insertion(
        purity.max(),
        involved[purity[study.partition.labels] > 0.5].sum() / involved.sum(),
        (inside - involved)[purity[study.partition.labels] > 0.5].sum() / max((inside - involved).sum(), 1),
        next(rank for rank, event in enumerate(unusual, 1) if event.start < ONSET_S + SEIZURE_S / 2 < event.end),
        sum(any(event.start - 0.04 < at < event.end + 0.04 for event in unusual[:50]) for at in spikes),
    )


def alpha_cluster():
    """Eyes open and then closed: the shares of the most occipital "Alpha" cluster that are closed, and occipital."""
    (opened, rate), (closed, _) = resting("S001R01"), resting("S001R02")
    study = study_of(recording_of(np.hstack([opened, closed]), rate=rate))
    segments = study.run.prepared.segments
    occipital = np.isin(TEN_TWENTY, ["O1", "O2"])[segments.trace]
    shares = [
        [
            np.average(holds, weights=segments.duration * (study.partition.labels == at))
            for holds in (occipital, segments.start > 61)
        ]
        for at, cluster in enumerate(study.partition.clusters)
        if cluster.suggested.startswith("Alpha")
    ]
    return max(shares)


if __name__ == "__main__":
    algorithms = [{"algorithm": name} for name in ("rfcm", "hcm", "fcm", "rcm")]
    for changes in (*algorithms, {"in_plane": True}, {"scaling": "paper", "algorithm": "hcm"}):
        print(changes, f"{(found := seizure_separation(**changes)).mean():.3f}, lowest {found.min():.2f}")
    for patients in (TUNED, SET_ASIDE):
        found = suggested_in_clips(patients)
        print(patients, "Background, evolving, and afterwards, runs, events:", found.mean(0), "most", found.max(0))
    for path in sorted((FOLDER / "eeg/resting").glob("*.edf")):
        print(path.stem, "{:.0%} Background or Alpha, {} runs".format(*resting_background(path.stem)))
    shares, runs = generated_seizures("Subject01", (12, 13)).T
    print(
        f"generated: {shares.mean():.1%} reassures, {sum(shares > 0.5)} over half; runs", np.bincount(runs.astype(int))
    )
    for background, microvolts in (("Subject00_1", 100), ("Subject01_1", 100), ("S001R01", 250), ("S001R01", 150)):
        for is_focal in (False, True):
            print(background, "focal" if is_focal else "generalised", inserted_hour(background, is_focal, microvolts))
    print("alpha cluster: {:.0%} occipital, {:.0%} with eyes closed".format(*alpha_cluster()))
