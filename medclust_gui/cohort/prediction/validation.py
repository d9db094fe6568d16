"""The trials of a validation: who is held out in each."""

from dataclasses import dataclass

import numpy as np

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.folds import rarest_class, stratified_folds
from medclust_gui.cohort.prediction.settings import PredictionSettings
from medclust_gui.jobs.errors import UserError

MAX_REPEATS = 10
ENOUGH_PREDICTIONS = 20_000  # with this many, the luck of the folds is far smaller than the interval
MAX_JACKKNIFE = 1_000  # patients, each of whom costs a fit of every model
DRAWS, DRAWN = 5, 10


@dataclass(frozen=True, eq=False)
class Validation:
    classes: np.ndarray  # per row
    patients: np.ndarray  # per row, numbered from 0
    held_out: tuple[np.ndarray, ...]  # the rows that each trial tests
    # Repeats, each a list of blocks, each the trials whose predictions are ranked against each other for the AUC.
    repeats: list[list[list[int]]]
    description: str

    @property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1

    def training(self, trial: int) -> np.ndarray:
        return np.delete(np.arange(len(self.classes)), self.held_out[trial])


def plan_validation(target: Target, patients: np.ndarray, settings: PredictionSettings) -> Validation:
    classes, rng = target.codes, np.random.default_rng(settings.fold_seed)
    n_patients = int(patients.max()) + 1
    per_class = [len(np.unique(patients[classes == code])) for code in range(len(target.classes))]
    if min(per_class) < 2:
        raise UserError(
            f'Only one patient has {target.name} = "{target.classes[np.argmin(per_class)]}", so that class cannot be '
            "both learnt and tested. Exclude it or group it with another: under Classes, or by --exclude or --group."
        )
    if settings.validation == "jackknife":
        if n_patients > MAX_JACKKNIFE:
            raise UserError(f"Leave-one-out is for up to {MAX_JACKKNIFE:,} patients. Choose cross-validation.")
        held_out = [np.flatnonzero(patients == patient) for patient in range(n_patients)]
        repeats, description = [[list(range(n_patients))]], "leave-one-out"
    elif settings.validation == "draws":
        if n_patients < 2 * DRAWN:
            raise UserError(f"Draws of ten need at least {2 * DRAWN} patients. Choose cross-validation.")
        strata = rarest_class(classes, patients)
        held_out = [np.flatnonzero(np.isin(patients, _draw(strata, rng))) for _ in range(DRAWS)]
        repeats, description = [[[draw] for draw in range(DRAWS)]], "five stratified draws of ten patients"
    else:
        n_folds = min(settings.folds, *per_class)
        n_repeats = settings.repeats or min(max(ENOUGH_PREDICTIONS // len(classes), 1), MAX_REPEATS)
        dealt = [stratified_folds(classes, patients, n_folds, rng) for _ in range(n_repeats)]
        held_out = [np.flatnonzero(folds == fold) for folds in dealt for fold in range(n_folds)]
        repeats = np.arange(len(held_out)).reshape(n_repeats, n_folds, 1).tolist()
        description = f"stratified {n_folds}-fold cross-validation" + (
            f", repeated {n_repeats} times" * (n_repeats > 1)
        )
    return Validation(classes, patients, tuple(held_out), repeats, description)


def _draw(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ten patients in the proportions of the classes, with one of the rarest so that there is something to rank."""
    shuffled = rng.permutation(len(strata))
    by_rarity = shuffled[np.lexsort((strata[shuffled], np.bincount(strata)[strata[shuffled]]))]
    return by_rarity[np.linspace(0, len(strata) - 1, DRAWN).round().astype(int)]
