"""Left against right: band power of mirrored channels, and steady one-sided slowing or attenuation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from medclust_gui.eeg.electrodes import mirrored
from medclust_gui.eeg.features import window_spectra
from medclust_gui.eeg.montage import Trace, read_traces
from medclust_gui.eeg.recording import Recording, Stretch, by_rate
from medclust_gui.jobs.wording import some_of

BANDS = {"Delta": (1.0, 4.0), "Theta": (4.0, 8.0), "Alpha": (8.0, 13.0), "Beta": (13.0, 30.0)}
EPOCH_S, MAX_EPOCHS, MIN_EPOCHS = 4.0, 120, 5
ALPHA = list(BANDS).index("Alpha")
MIN_AVERAGED_PAIRS = 4
ATTENUATED = 0.6  # amplitude against the other side
DISCONNECTED = 1e-4  # of its mirror's power: no brain is so quiet through the skull
SLOWED = 2.0  # power below 8 Hz against the other side, both in itself and as a share of the faster power
STEADY = 0.8  # the share of epochs in which the difference points the same way
SLOWING, ATTENUATION = "slowing", "attenuation"


@dataclass(frozen=True)
class Flag:
    pattern: str
    side: str  # of the patient
    channels: tuple[str, ...]

    def __str__(self) -> str:
        doubt = " One channel only: check its electrode." if len(self.channels) == 1 else ""
        return f"Steady {self.pattern} on the {self.side}: {some_of(self.channels, 8)}.{doubt}"


@dataclass(frozen=True, eq=False)
class Asymmetry:
    left: tuple[str, ...]  # the channels of each mirrored pair
    right: tuple[str, ...]
    power: np.ndarray  # (left and right, pairs, bands): the median over the epochs, in µV²
    flags: tuple[Flag, ...] | None  # None where they are withheld from a reader who works unaided

    @property
    def decibels(self) -> np.ndarray:
        """(pairs, bands), positive where the left is stronger."""
        return 10 * np.log10(self.power[0] / self.power[1])

    @property
    def statements(self) -> tuple[str, ...]:
        if self.flags is None:
            return ("The software's comparison of left and right is withheld.",)
        if not self.left:
            needs = f"calibrated, mirrored channels with no one-sided reference, and {MIN_EPOCHS * EPOCH_S:g} s"
            needs += " of background"
            return (f"Left and right could not be compared: that needs {needs}.",)
        return tuple(map(str, self.flags)) or ("No steady one-sided slowing or attenuation was flagged.",)


def mirrored_pairs(traces: Sequence[Trace]) -> list[tuple[Trace, Trace]]:
    """Left and right. References must mirror too: against the left ear, the left side always looks attenuated."""
    by_sites: dict[frozenset[str], Trace] = {}
    for trace in traces:
        if trace.analysed:
            by_sites.setdefault(frozenset({*trace.sites, trace.reference}), trace)
    pairs = [(trace, by_sites.get(frozenset(map(mirrored, sites)))) for sites, trace in by_sites.items()]
    return [(left, right) for left, right in pairs if left.side == "left" and right is not None]


def _on_one_scale(recording: Recording, pair: tuple[Trace, Trace]) -> bool:
    """A size that is only assumed cannot be set against one that is known."""
    left, right = (recording.channels[trace.channels[0]] for trace in pair)
    in_doubt = [(each.unit, each.off_scale) if each.microvolts is None else None for each in (left, right)]
    return left.calibrated and right.calibrated and in_doubt[0] == in_doubt[1]


def compare_sides(recording: Recording, traces: Sequence[Trace], avoided: ArrayLike = ()) -> Asymmetry:
    """From epochs spread over the whole recording, so that only what lasts shows, but not from the `avoided` times.

    The traces are those recorded: a bipolar pair made from them would cancel whatever its two electrodes share.
    """
    pairs = [pair for pair in mirrored_pairs(traces) if _on_one_scale(recording, pair)]
    epochs = recording.windows(EPOCH_S, MAX_EPOCHS, avoided)
    if not pairs or len(epochs) < MIN_EPOCHS:
        return Asymmetry((), (), np.empty((2, 0, len(BANDS))), ())
    sides = list(zip(*pairs, strict=True))
    power, averaged = _band_power(recording, [*sides[0], *sides[1]], epochs).reshape(2, 2, len(pairs), len(epochs), -1)
    is_referential = np.array([len(left.sites) == 1 for left, _ in pairs])
    slow, fast = power[..., :2].sum(axis=-1), power[..., 2:].sum(axis=-1)
    connected = np.median((slow + fast).min(axis=0) / (slow + fast).max(axis=0), axis=1) > DISCONNECTED
    flags = []
    for this, name in enumerate(("left", "right")):
        other = 1 - this
        slowed = _steady(slow[this] / slow[other], SLOWED)
        slowed &= _steady((slow / fast)[this] / (slow / fast)[other], SLOWED)
        slowed &= np.median(slow[this] / fast[this], axis=1) > 1  # or a weak mirror would make good alpha look slow
        # Slow waves on one side would make the other look attenuated, so the faster activity must be lower too.
        attenuated = _steady((slow + fast)[other] / (slow + fast)[this], ATTENUATED**-2)
        attenuated &= _steady(fast[other] / fast[this], ATTENUATED**-2)
        attenuated &= _steady(power[other, ..., ALPHA] / power[this, ..., ALPHA], ATTENUATED**-2)  # and muscle would
        if attenuated.sum() == 1 and is_referential.all() and len(pairs) >= MIN_AVERAGED_PAIRS:
            # The electrode next to the reference is always small, but not against the average.
            attenuated &= _steady(averaged[other, ..., ALPHA] / averaged[this, ..., ALPHA], ATTENUATED**-1)
        for pattern, found in ((SLOWING, slowed), (ATTENUATION, attenuated)):
            if channels := tuple(sides[this][pair].name for pair in np.flatnonzero(found & connected)):
                flags.append(Flag(pattern, name, channels))
    left, right = (tuple(trace.name for trace in side) for side in sides)
    return Asymmetry(left, right, np.median(power, axis=2), tuple(flags))


def _band_power(recording: Recording, traces: list[Trace], epochs: list[Stretch]) -> np.ndarray:
    """(as recorded and against their average, traces, epochs, bands)"""
    power = np.empty((2, len(traces), len(epochs), len(BANDS)))
    for rate, group in by_rate([trace.rate for trace in traces]).items():
        for number, epoch in enumerate(epochs):
            span = epoch.samples(rate)
            samples = read_traces(recording, [traces[index] for index in group], span.start, span.stop)
            frequencies, spectra = window_spectra(np.vstack([samples, samples - samples.mean(axis=0)]), rate)
            edges = np.searchsorted(frequencies, [BANDS["Delta"][0], *(high for _, high in BANDS.values())])
            bands = np.add.reduceat(spectra[:, : edges[-1]], edges[:-1].clip(0, edges[-1] - 1), axis=1)
            power[:, group, number] = bands.reshape(2, len(group), -1)
    return power + 1e-6  # an epoch with no signal on either side then counts as even


def _steady(ratios: np.ndarray, at_least: float) -> np.ndarray:
    return (np.median(ratios, axis=1) >= at_least) & ((ratios > 1).mean(axis=1) >= STEADY)
