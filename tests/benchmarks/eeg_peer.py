"""What a capable user would write instead: MNE, the same 24 features on 1 s epochs, and k-means with ten starts."""

import sys

import mne
import numpy as np
from scipy.signal import periodogram
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

EDGES = (0.5, 2, 4, 6, 8, 10.5, 13, 18, 30)


def features(x, rate):
    x = x - x.mean(axis=1, keepdims=True)
    slope = np.diff(x) * rate
    turn = np.diff(slope) * rate
    frequencies, power = periodogram(x, rate, "hann", 4 * rate, detrend=False)
    bins = np.searchsorted(frequencies, EDGES)
    bands = np.add.reduceat(power[:, : bins[-1]], bins[:-1], axis=1)
    frequencies, power = frequencies[bins[0] : bins[-1]], power[:, bins[0] : bins[-1]]
    spread, slope_spread = x.std(axis=1), slope.std(axis=1)
    steep, sharp = np.abs(slope), np.abs(turn)
    return np.column_stack(
        [
            *(spread, x.max(axis=1), -x.min(axis=1), np.sqrt(bands)),
            *(steep.max(axis=1), sharp.max(axis=1), steep.mean(axis=1), sharp.mean(axis=1)),
            *(power @ frequencies / power.sum(axis=1), frequencies[power.argmax(axis=1)]),
            *(spread**2, slope_spread / spread, turn.std(axis=1) * spread / slope_spread**2, steep.sum(axis=1) / rate),
            (x[:, 1:-1] ** 2 - x[:, :-2] * x[:, 2:]).mean(axis=1),
            np.diff(x >= 0).sum(axis=1),
            ((slope[:, :-1] > 0) & (slope[:, 1:] <= 0)).sum(axis=1),
        ]
    )


def cluster(path):
    raw = mne.io.read_raw_edf(path, preload=True, verbose="error").filter(0.5, 40, verbose="error")
    rate = int(raw.info["sfreq"])
    table = np.vstack([features(channel.reshape(-1, rate), rate) for channel in raw.get_data(units="uV")])
    return KMeans(8, n_init=10, random_state=0).fit_predict(StandardScaler().fit_transform(table))


if __name__ == "__main__":
    cluster(sys.argv[1])
