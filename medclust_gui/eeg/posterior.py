"""The posterior dominant rhythm: a spectral peak at the back of the head that is larger there than at the front."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from medclust_gui.eeg.derivations import Trace, Wiring
from medclust_gui.eeg.features import window_spectra
from medclust_gui.eeg.montage import read_traces
from medclust_gui.eeg.recording import Recording, Stretch
from medclust_gui.jobs.wording import capitalised

EPOCH_S, MAX_EPOCHS, MIN_EPOCHS = 4.0, 100, 4
BEST_SHARE = 0.3  # of the epochs, by the power in its band: the rhythm shows only while the eyes are closed
PEAK_HZ, FITTED_HZ = (5.0, 13.5), (2.0, 22.0)  # a small child's lies below alpha
STANDS_OUT, DOMINANT = 3.5, 1.3  # in power, over the 1/f line and over the front
# Once one side has it clearly, less is enough on the other, so that no near miss reads as an asymmetry.
SEEN, SAME_HZ = 2.0, 1.5
LEADS = {
    "left": ((("P7", "O1"), ("P3", "O1")), (("F7", "T7"), ("F3", "C3"))),
    "right": ((("P8", "O2"), ("P4", "O2")), (("F8", "T8"), ("F4", "C4"))),
}


@dataclass(frozen=True)
class PosteriorRhythm:
    side: str
    trace: str
    hertz: float | None  # None if there is no such peak
    microvolts: float | None = None  # peak to peak


def posterior_rhythms(recording: Recording, recorded: Sequence[Trace], avoided: ArrayLike) -> list[PosteriorRhythm]:
    """For each side that has an occipital electrode. `avoided` has rows of start and end, such as of seizures."""
    epochs = recording.windows(EPOCH_S, MAX_EPOCHS, avoided)
    wiring, found = Wiring(recording, recorded), []
    clear_hertz = []
    for side, (behind, ahead) in LEADS.items():
        backs, fronts = ([wiring.between(*pair) for pair in pairs] for pairs in (behind, ahead))
        backs += [trace for trace in recorded if behind[0][1] in trace.sites]
        back, front = (next((each for each in traces if each and each.analysed), None) for traces in (backs, fronts))
        if back and len(epochs) >= MIN_EPOCHS:
            is_comparable = front and front.rate == back.rate and len(back.sites) == 2
            hertz, microvolts, clear = _peak(recording, [back, front] if front and is_comparable else [back], epochs)
            found.append(PosteriorRhythm(side, back.name, hertz, microvolts))
            if hertz and clear:
                clear_hertz.append(hertz)
    return [
        each
        if any(abs((each.hertz or 0) - hertz) <= SAME_HZ for hertz in clear_hertz)
        else PosteriorRhythm(each.side, each.trace, None)
        for each in found
    ]


def in_words(rhythms: Sequence[PosteriorRhythm]) -> str:
    if not rhythms:
        return f"Not measured: that needs an occipital electrode and {MIN_EPOCHS * EPOCH_S:g} s without an event."
    if not any(each.hertz for each in rhythms):
        traces = " or ".join(each.trace for each in rhythms)
        return f"None was found on {traces}. It is expected only while the patient is awake with closed eyes."
    parts = [
        (f"{each.hertz:.1f} Hz, about {each.microvolts:.0f} µV" if each.hertz else "no clear peak")
        + f" on the {each.side} ({each.trace})"
        for each in rhythms
    ]
    return capitalised("; ".join(parts)) + "."


def _peak(recording: Recording, traces: list[Trace], epochs: list[Stretch]) -> tuple[float | None, float | None, bool]:
    """Its frequency and size, and whether it is clear and larger than at the front."""
    rate = traces[0].rate
    firsts, length = [epoch.samples(rate).start for epoch in epochs], int(EPOCH_S * rate) - 1
    samples = np.stack([read_traces(recording, traces, first, first + length) for first in firsts], axis=1)
    frequencies, power = window_spectra(samples.reshape(-1, length), rate)
    fitted = (frequencies >= FITTED_HZ[0]) & (frequencies <= FITTED_HZ[1])
    frequencies, power = frequencies[fitted], power[:, fitted].reshape(len(traces), len(epochs), -1) + 1e-9
    band = (frequencies >= PEAK_HZ[0]) & (frequencies <= PEAK_HZ[1])
    share = power[0][:, band].sum(axis=1) / power[0].sum(axis=1)
    best = np.argsort(-share)[: max(round(BEST_SHARE * len(epochs)), MIN_EPOCHS)]
    back, *front = (np.convolve(each, np.ones(5) / 5, "same") for each in power[:, best].mean(axis=1))
    beside = ~band & (frequencies > frequencies[1]) & (frequencies < frequencies[-2])
    line = np.exp(np.polyval(np.polyfit(np.log(frequencies[beside]), np.log(back[beside]), 1), np.log(frequencies)))
    at = int(np.argmax((back - line) * band))
    if not (band[at - 1] and band[at + 1] and back[at] >= SEEN * line[at]):
        return None, None, False
    is_clear = bool(back[at] >= STANDS_OUT * line[at] and all(back[at] >= DOMINANT * each[at] for each in front))
    near = np.abs(frequencies - frequencies[at]) <= 1.25
    excess = (back - line).clip(0)[near]
    hertz, microvolts = np.average(frequencies[near], weights=excess), np.sqrt(8 * back[near].sum())
    return round(float(hertz), 1), round(float(microvolts)), is_clear
