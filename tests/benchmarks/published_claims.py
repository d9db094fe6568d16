"""Prints the tables of docs/published-claims.md: `python -m tests.benchmarks.published_claims`."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from medclust_gui.cluster.advice import ELBOW, SILHOUETTE, advise
from medclust_gui.cluster.agreement import count_table, jaccard, matched_accuracy
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.example_sets import outlier_sets, simulated_sets
from medclust_gui.cluster.pca import principal_components
from medclust_gui.cluster.settings import ALGORITHMS, ClusterSettings
from medclust_gui.cluster.sweep import sweep
from medclust_gui.cohort.table_denoising import arrange
from medclust_gui.ct.analysis import analyse_head
from medclust_gui.ct.corrections import Corrections
from medclust_gui.ct.labels import FIRST_FREE_LABEL, Label
from medclust_gui.ct.phantom.head import make_phantom
from medclust_gui.ct.settings import CtSettings
from medclust_gui.eeg.scaling import PAPER
from medclust_gui.jobs.cache import StageCache
from medclust_gui.wavelets import DenoiseSettings, denoise_image, denoise_signal, measure_regularity
from medclust_gui.wavelets.fbm import noisy_fbm
from medclust_gui.wavelets.settings import NONE, WAVELET_DENOISERS
from medclust_gui.workflows.opening import open_study
from tests.real_data import FOLDER

NAMES = [algorithm.upper() for algorithm in ALGORITHMS]


def outliers():
    yield ["Bias", *NAMES, "RFCM, `w_low` 0.99"]
    trials = [*(ClusterSettings(algorithm) for algorithm in ALGORITHMS), ClusterSettings("rfcm", w_low=0.99)]
    for name, example in outlier_sets().items():
        yield [name, *(f"{example.prototype_bias(example.fit_from_truth(trial)):.2f}" for trial in trials)]


def whole_image():
    yield ["Dice (speckle)", *NAMES]
    for denoiser, case in product((NONE, CtSettings.denoiser), ("fresh", "chronic", "subtle")):
        settings = CtSettings(clusters=6, whole_image=True, denoiser=denoiser)
        phantom = make_phantom(case)
        analysis = analyse_head(phantom.volume, settings, Corrections(), StageCache())
        infarct, brain = phantom.truth == Label.INFARCT, analysis.brain_mask()
        cells = []
        for algorithm in ALGORITHMS:
            fitted = fit_cmeans(analysis.space, replace(settings, algorithm=algorithm), analysis.weights)
            labels = fitted.labels[analysis.codes - FIRST_FREE_LABEL]
            overlap = jaccard(count_table(infarct.ravel().astype(int), labels.ravel()))[1].max()
            speckle = (np.diff(labels) != 0)[brain[..., 1:]].mean()
            cells.append(f"{2 * overlap / (1 + overlap):.2f} ({speckle:.0%})")
        yield [case.capitalize() + ", denoised" * (denoiser != NONE), *cells]


def simulated():
    yield ["Clusters", "True", "Elbow", "Silhouette"]
    for name, example in simulated_sets().items():
        choices = advise(sweep(example.points, ClusterSettings("hcm"))).choices
        yield [name, len(example.centres), choices[ELBOW], choices[SILHOUETTE]]


def seizure_recordings():
    silhouettes, knees = [], []
    for path in sorted((FOLDER / "eeg" / "seizures").glob("*.edf")):
        run = open_study(path).with_settings(scaling=PAPER, algorithm="hcm").analysed().run
        swept = sweep(run.prepared.space, run.settings)
        silhouettes.append(advise(swept).choices[SILHOUETTE])
        knees.append(len(swept.knees))
    yield ["On seizure recordings", "Recordings"]
    for what, values in (("Silhouette chooses", silhouettes), ("Bends in the elbow:", knees)):
        yield from ([f"{what} {value}", count] for value, count in sorted(Counter(values).items()))


def fbm():
    clean, noisy = np.array([noisy_fbm(seed=seed) for seed in range(30)]).transpose(1, 0, 2)
    yield ["Denoiser", "RMS error", "Median Hölder exponent"]
    yield ["The clean signal", "0", f"{measure_regularity(clean, axis=1).median:.2f}"]
    for denoiser, name in {NONE: "Untreated", **WAVELET_DENOISERS}.items():
        signals = denoise_signal(noisy, DenoiseSettings(denoiser))
        error = np.sqrt(np.mean((signals - clean) ** 2, axis=1)).mean()
        yield [name, f"{error:.3f}", f"{measure_regularity(signals, axis=1).median:.2f}"]


def row_order():
    rng = np.random.default_rng(0)
    classes = np.sort(rng.integers(7, size=2204))
    table = (rng.random((2204, 23)) < rng.uniform(0.25, 0.75, (7, 23))[classes]).astype(float)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    bayesian = DenoiseSettings("bayesian")

    def accuracy(values, rows):
        labels = fit_cmeans(values, ClusterSettings("hcm", clusters=7)).labels
        return f"{matched_accuracy(count_table(classes[rows], labels)).overall:.1%}"

    yield ["Rows", "Untreated", "Denoised as an image", "Denoised column by column"]
    for name, rows in [
        ("Sorted by class", np.arange(len(classes))),
        ("Shuffled", rng.permutation(len(classes))),
        ("In MedClust's order", arrange(table, [f"{column:02}" for column in range(23)]).rows),
    ]:
        treated = (table[rows], denoise_image(table[rows], bayesian), denoise_signal(table[rows].T, bayesian).T)
        yield [name, *(accuracy(values, rows) for values in treated)]


def neighbours_on_noise():
    classes, model = np.arange(44) % 2, KNeighborsClassifier(5)
    draws = np.random.default_rng(0).normal(size=(200, 44, 7))
    own = np.array([model.fit(draw, classes).score(draw, classes) for draw in draws])
    held_out = np.array([cross_val_score(model, draw, classes, cv=LeaveOneOut()).mean() for draw in draws])
    yield ["k-NN on random numbers", "Mean accuracy", "Draws that reach 68.2%"]
    for name, scores in (("Scored on its training set", own), ("Leave-one-out", held_out)):
        yield [name, f"{scores.mean():.1%}", f"{np.mean(scores > 29.5 / 44):.0%}"]


def units_in_pca():
    factors = pd.read_csv(FOLDER / "tables" / "pima_diabetes.csv").drop(columns="Outcome")
    yield ["First component", "Share of variance", "Largest loading"]
    for name, table in (("As recorded", factors), ("Z-scored", (factors - factors.mean()) / factors.std())):
        components = principal_components(table.to_numpy(float))
        largest = components.axes[0].argmax()
        yield [name, f"{components.shares[0]:.0%}", f"{factors.columns[largest]}, {components.axes[0, largest]:.2f}"]


def main():
    tables = [outliers, whole_image, simulated, fbm, row_order, neighbours_on_noise]
    for table in tables + [seizure_recordings, units_in_pca] * FOLDER.is_dir():
        header, *rows = table()
        for cells in (header, ["---"] * len(header), *rows):
            print(f"| {' | '.join(map(str, cells))} |")
        print(flush=True)


if __name__ == "__main__":
    main()
