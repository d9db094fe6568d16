"""The stroke-subtype experiment of Karaca et al. (2018): does denoising a table help clusters to find known classes?"""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cluster.agreement import MatchedAccuracy, count_table, matched_accuracy
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.subgroups import Patients, SubgroupSettings
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import MULTIFRACTAL, NONE

TREATMENTS = {NONE: "Untreated", **MULTIFRACTAL}
METHODS = {"hcm": "k-means", "fcm": "FCM"}
MAX_ITERATIONS = 1000
MESH_ROWS = 48


@dataclass(frozen=True, eq=False)
class Trial:
    treatment: str
    method: str
    score: MatchedAccuracy
    history: np.ndarray  # the objective from one random start; the best of the restarts begins all but converged
    fuzzifier: float | None


@dataclass(frozen=True, eq=False)
class Experiment:
    target: str
    classes: tuple[str, ...]
    trials: tuple[Trial, ...]
    meshes: dict[str, np.ndarray]  # per treatment: evenly spaced rows of the table, in the order that was denoised

    @property
    def verdict(self) -> str:
        def best(untreated: bool) -> Trial:
            trials = [trial for trial in self.trials if (trial.treatment == TREATMENTS[NONE]) == untreated]
            return max(trials, key=lambda trial: trial.score.overall)

        plain, treated = best(True), best(False)
        return (
            f"Untreated, clusters match {self.target} in {plain.score.overall:.1%} of rows ({plain.method}); the best "
            f"of the denoised tables gives {treated.score.overall:.1%} ({treated.treatment}, {treated.method}). "
            f"Always guessing the largest class gives {plain.score.majority:.1%}."
        )


def score_against(target: Target, labels: np.ndarray, n_clusters: int) -> MatchedAccuracy:
    """On the rows whose class is known."""
    known = target.codes >= 0
    return matched_accuracy(count_table(target.codes[known], labels[known], shape=(len(target.classes), n_clusters)))


def run_experiment(patients: Patients, settings: SubgroupSettings, progress: Progress = SILENT) -> Experiment:
    """As many clusters as the target has classes. The target takes no other part."""
    from medclust_gui.cohort.table_denoising import arrange, denoise_table

    target = patients.cohort.target
    if target is None or len(target.classes) < 2:
        raise UserError("The experiment needs a target with at least two classes, such as the stroke subtype.")
    settings = replace(settings, clusters=len(target.classes), max_iter=MAX_ITERATIONS)
    arrangement = arrange(patients.untreated, patients.encoding.names)
    shown = arrangement.rows[np.linspace(0, len(target.codes) - 1, min(MESH_ROWS, len(target.codes))).astype(int)]
    start_rows = np.random.default_rng(settings.seed).permutation(len(target.codes))[: settings.clusters]
    trials: list[Trial] = []
    meshes, n_trials = {}, len(TREATMENTS) * len(METHODS)
    for denoiser, treatment in TREATMENTS.items():
        progress(len(trials) / n_trials, treatment)
        table = patients.untreated
        if denoiser != NONE:
            table = denoise_table(table, arrangement, replace(settings, denoiser=denoiser))
        meshes[treatment] = table[shown][:, arrangement.columns]
        for algorithm, method in METHODS.items():
            part = progress.nth(len(trials), n_trials)
            fitted = fit_cmeans(table, replace(settings, algorithm=algorithm), progress=part)
            score = score_against(target, fitted.labels, fitted.n_clusters)
            fuzzifier = fitted.fuzzifier if fitted.rule.fuzzy else None
            once = replace(settings, algorithm=algorithm, fuzzifier=fuzzifier)
            history = fit_cmeans(table, once, start=table[start_rows], progress=part.part(1, 1)).history
            trials.append(Trial(treatment, method, score, history, fuzzifier))
    return Experiment(target.name, target.classes, tuple(trials), meshes)
