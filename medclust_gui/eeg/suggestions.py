"""A description to suggest for each cluster. Whether it is a seizure or a spike is for the expert to say.

"Background" takes a cluster out of sight, so it is what remains when nothing else is seen, and never what is commonest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.agreement import count_table
from medclust_gui.eeg.asymmetry import mirrored_pairs
from medclust_gui.eeg.features import COLUMN, ratio
from medclust_gui.eeg.montage import Trace
from medclust_gui.eeg.names import AFTER_A_RUN, BACKGROUND, BAND_EDGES, DETAIL, band_of
from medclust_gui.eeg.profiles import Profile, profile, spread_sample
from medclust_gui.eeg.runs import RhythmicRun, during_and_after, rhythm_name
from medclust_gui.eeg.scaling import PROMINENT
from medclust_gui.eeg.segments import Segments

# Tuned on four children's seizures and two resting adults. Amplitudes are peak to peak.
FLAT_UV, LOW_UV = 1.0, 25.0
HIGH_UV, HIGH_BIPOLAR_UV = 220.0, 130.0  # above which nothing is background
SLOW_HZ = 4.5  # mean frequency
LEVEL_S, QUIET = 5.0, 0.15  # the whole head's level is taken over this time, against this quantile of the recording
RAISED, LARGE = 1.6, 1.8  # times the quiet level, and times the usual amplitude
MOSTLY, OFTEN = 0.45, 0.25  # of a cluster's time
RUN_SHARE = 0.15  # three channels of twenty
MUSCLE_HZ, MUSCLE_SIZE = 14.0, 1.3  # Hjorth mobility, and times the usual amplitude
STEADY_HZ, LEAST_SEGMENTS = 2.0, 20  # between the quartiles of the segments' peaks
ONE_SIDED = 4.0  # times the other side's amplitude × seconds, channel for channel


@dataclass(frozen=True)
class _Description:
    name: str
    details: tuple[str, ...]  # what may tell it from a namesake, the most telling first


def suggest_names(
    segments: Segments,
    traces: Sequence[Trace],
    prominence: np.ndarray,
    runs: Sequence[RhythmicRun],
    labels: np.ndarray,
    count: int,
) -> tuple[str, ...]:
    describer = _Describer(segments, traces, prominence, runs)
    found = [describer.describe(np.flatnonzero(labels == at)) for at in range(count)]
    names = [each.name for each in found]
    for name in set(names):
        alike = [at for at, each in enumerate(found) if each.name == name]
        if len(alike) == 1:
            continue
        choices: list[Sequence[object]] = [
            *zip(*(found[at].details for at in alike), strict=False),
            range(1, len(alike) + 1),
        ]
        if name == BACKGROUND:
            company = _company(segments, labels, [each.name for each in found])
            choices.insert(0, [company[at] for at in alike])
        details = next(each for each in choices if len(set(each)) == len(alike))
        for at, detail in zip(alike, details, strict=True):
            names[at] = f"{name}{DETAIL}{detail}" if detail else name
    return tuple(names)


def rhythm_hertz(segments: Segments, members: np.ndarray) -> float | None:
    """The frequency at which these repeat, if they mostly do. Harmonics put their mean frequency far above it."""
    if not segments.rhythm:
        return None
    some = spread_sample(members)
    notable = segments.rhythm.notable[some]
    if np.average(notable, weights=segments.duration[some] + 1e-9) < MOSTLY:
        return None
    return float(np.quantile(segments.rhythm.hertz[some[notable]], 0.5, method="nearest"))


def _company(segments: Segments, labels: np.ndarray, names: Sequence[str]) -> list[str]:
    """What other channels show in each cluster's seconds. Often nothing else sets one background apart."""
    seconds = segments.middle.astype(int)
    counts = count_table(seconds, labels, shape=(seconds.max() + 1, len(names)))
    together = counts.T.astype(float) @ counts
    shares = ratio(together, together.sum(axis=1, keepdims=True)) * (np.array(names) != BACKGROUND)
    return [f"beside {names[row.argmax()].lower()}" if row.max() >= RUN_SHARE else "" for row in shares]


def _raised(segments: Segments) -> np.ndarray:
    """Whether, around each segment, the whole head is well above the level of the recording's quietest part."""
    spread = segments.features[:, COLUMN["variability"]]
    period, live = (segments.middle / LEVEL_S).astype(int), segments.duration * (spread > FLAT_UV / 4)
    seconds = np.bincount(period, live)
    level = ratio(np.bincount(period, live * np.log(spread + FLAT_UV)), seconds)
    quiet = np.quantile(level[seconds > 0], QUIET) if seconds.any() else 0
    raised: np.ndarray = (level > quiet + np.log(RAISED))[period]
    return raised


class _Describer:
    def __init__(
        self, segments: Segments, traces: Sequence[Trace], prominence: np.ndarray, runs: Sequence[RhythmicRun]
    ) -> None:
        self._segments, self._traces, self._prominence = segments, traces, prominence
        self._rhythm = segments.known_rhythm
        self._raised = _raised(segments)
        self._evolving, self._after = during_and_after(segments, runs)
        self._usual = profile(segments, np.flatnonzero(~self._raised))
        self._high = HIGH_BIPOLAR_UV if any(len(each.sites) > 1 for each in traces) else HIGH_UV
        self._at_forehead = np.array([any(site.startswith(("FP", "AF")) for site in each.sites) for each in traces])

    def describe(self, members: np.ndarray) -> _Description:
        if not len(members):
            return _Description(BACKGROUND, ())
        some = spread_sample(members)
        found, side = profile(self._segments, some), self._side(members)
        size = f"{found.amplitude:.0f} µV"
        if found.amplitude < FLAT_UV:
            return _Description("Flat", (size,))
        if found.amplitude >= LOW_UV / 2 and (hertz := rhythm_hertz(self._segments, some)):
            if hertz < SLOW_HZ and self._follows_a_run(some):
                return _Description(f"{side} {AFTER_A_RUN}".strip().capitalize(), (size,))
            words = rhythm_name(side, self._share(some, self._evolving) >= MOSTLY, hertz)
            has_muscle = band_of(hertz) != "beta" and self._is_muscle(some, found)
            return _Description(f"{words} with muscle" if has_muscle else words, (size,))
        name = self._name_by_shape(some, found, side)
        # A name that holds a band gets no frequency beside it, which could be taken to say otherwise.
        pace = f"{found.frequency:.0f} Hz"
        return _Description(name, (pace, size, f"{size}, {pace}") if name in (BACKGROUND, "Muscle") else (size,))

    def _name_by_shape(self, some: np.ndarray, found: Profile, side: str) -> str:
        segments, prominence = self._segments, self._prominence
        size = found.amplitude / max(self._usual.amplitude, FLAT_UV)
        frontal = self._at_forehead[segments.trace[some]].mean() >= max(
            0.4, 2 * self._at_forehead[list(segments.rows)].mean()
        )
        # A cluster can hold quiet channels of an event's time too, which must not make it pass for background.
        prominent = some[prominence[some] >= PROMINENT]
        is_run = (
            len(prominent) >= RUN_SHARE * len(some) and profile(segments, prominent).amplitude > self._usual.amplitude
        )
        stirred = self._share(some, self._rhythm.notable) >= OFTEN
        is_alpha = found.shares["alpha"] > MOSTLY and not stirred and not (is_run and size > 3)
        band = band_of(found.frequency)
        if found.shares[band] <= MOSTLY:
            band = "slow waves" if band in ("delta", "theta") else "waves"
        is_slow = found.frequency < SLOW_HZ or found.shares["theta"] > MOSTLY
        rules = (
            (f"{side} rhythmic beta", self._is_fast_rhythm(some, found)),
            ("Eye", frontal and found.shares["delta"] > 0.5 and size > 1.5 and not stirred),
            ("Muscle", self._is_muscle(some, found)),
            ("Alpha", is_alpha),
            (f"{side} {AFTER_A_RUN}", is_slow and self._follows_a_run(some)),
            (f"{side or 'Prominent'} run", is_run),
            ("Low voltage", found.amplitude < LOW_UV and size < 0.5),
            (f"{side or 'Irregular'} {band}", is_slow),
            (f"{side} large {band}", found.amplitude > self._high or size > LARGE),
            ("Partly rhythmic", stirred),
            ("Beside large waves", self._share(some, self._raised) >= MOSTLY),
        )
        return next((name.strip().capitalize() for name, holds in rules if holds), BACKGROUND)

    def _share(self, some: np.ndarray, holds: np.ndarray) -> float:
        return float(np.average(holds[some], weights=self._segments.duration[some] + 1e-9))

    def _follows_a_run(self, some: np.ndarray) -> bool:
        return self._share(some, self._after) > 0.5

    def _is_fast_rhythm(self, some: np.ndarray, found: Profile) -> bool:
        """Its segments peak at one frequency, which those of muscle and noise do not."""
        low, high = np.quantile(self._segments.features[some, COLUMN["peak_frequency"]], [0.25, 0.75])
        is_steady = len(some) >= LEAST_SEGMENTS and low >= BAND_EDGES["alpha"] and high - low < STEADY_HZ
        return bool(is_steady and found.shares["beta"] > MOSTLY and found.amplitude >= LOW_UV)

    def _is_muscle(self, some: np.ndarray, found: Profile) -> bool:
        """Its power lies above the bands of the EEG, which the mobility sees even where slow waves lie beneath."""
        mobility = np.median(self._segments.features[some, COLUMN["hjorth_mobility"]]) / (2 * np.pi)
        is_large = found.amplitude > min(MUSCLE_SIZE * self._usual.amplitude, self._high)
        return bool(mobility > MUSCLE_HZ and found.shares["beta"] > found.shares["alpha"] and is_large)

    def _side(self, members: np.ndarray) -> str:
        """The side of the patient that holds nearly all of it, if the sides can be compared."""
        segments, traces = self._segments, self._traces
        if not mirrored_pairs(traces):
            return ""
        amount = segments.features[members, COLUMN["variability"]] * segments.duration[members]
        per_trace = np.bincount(segments.trace[members], amount, len(traces))
        left, right = (
            per_trace[[at for at in segments.rows if traces[at].side == each]].mean() for each in ("left", "right")
        )
        return "Left" if left > ONE_SIDED * right else "Right" if right > ONE_SIDED * left else ""
