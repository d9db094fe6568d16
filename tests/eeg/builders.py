"""Recordings with known content, in memory and as files."""

import edfio
import numpy as np

from medclust_gui.eeg.channels import Stated, describe_channels
from medclust_gui.eeg.recording import Recording, Stretch
from medclust_gui.eeg.survey import surveyed
from medclust_gui.review.project import Origin
from medclust_gui.review.state import State
from medclust_gui.workflows.eeg.kind import KIND
from medclust_gui.workflows.study import Study

TEN_TWENTY = ("Fp1", "Fp2", "F3", "F4", "F7", "F8", "T3", "T4", "C3", "C4", "T5", "T6", "P3", "P4", "O1", "O2")
TEN_TWENTY += ("Fz", "Cz", "Pz")


def noise(channels, seconds, rate=128, seed=0, sd=15.0):
    """Stronger at low frequencies, as EEG is."""
    white = np.random.default_rng(seed).standard_normal((channels, round(seconds * rate)), np.float32)
    spectrum = np.fft.rfft(white) / np.sqrt(1 + np.fft.rfftfreq(white.shape[1], 1 / rate), dtype=np.float32)
    samples = np.fft.irfft(spectrum, white.shape[1])
    return samples * np.float32(sd / samples.std())


def sine(amplitude, frequency, seconds, rate=128):
    return amplitude * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate)


def recording_of(samples, labels=TEN_TWENTY, rate=128.0, stretches=None):
    samples = np.asarray(samples, np.float32)
    channels = describe_channels([Stated(label, float(rate), "uV") for label in labels])
    stretches = stretches or (Stretch(0.0, samples.shape[1] / rate, 0.0),)
    return surveyed(Recording(channels, stretches, lambda rows, first, end: samples[list(rows), first:end]))


def study_of(recording, **settings):
    origin = Origin("eeg", None, KIND.options_type(), "0" * 64, "eeg")
    return Study(KIND, recording, origin, State(KIND.settings_type(**settings), KIND.edits_type())).analysed()


def write_edf(path, samples, labels=TEN_TWENTY, rates=128, units="uV", **header):
    """BDF if the path ends so. `rates` and `units` are one for all channels, or one for each."""
    file_type, signal_type = (edfio.Bdf, edfio.BdfSignal) if path.suffix == ".bdf" else (edfio.Edf, edfio.EdfSignal)
    rates, units = (np.broadcast_to(each, len(samples)).tolist() for each in (rates, units))
    signals = [
        signal_type(np.asarray(row, float), rate, label=label, physical_dimension=unit)
        for row, label, rate, unit in zip(samples, labels, rates, units, strict=True)
    ]
    file_type(signals, **header).write(path)
    return path


def patched(path, old, new):
    """Overwrite the first occurrence, keeping the file's length."""
    data = path.read_bytes()
    assert old in data
    assert len(old) == len(new)
    path.write_bytes(data.replace(old, new, 1))
    return path


def with_pause(path, samples, labels):
    """Nine one-second records, with a pause from 4 s to 5 s."""
    write_edf(path, samples, labels, annotations=[edfio.EdfAnnotation(0.5, None, "start")])
    for second in range(8, 3, -1):
        patched(path, b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 1))
    return patched(path, path.suffix[1:].upper().encode() + b"+C", path.suffix[1:].upper().encode() + b"+D")
