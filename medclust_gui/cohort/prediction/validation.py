"""The trials of a validation: who is held out in each."""

from dataclasses import dataclass, replace

import numpy as np

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.folds import rarest_class, stratified_folds
from medclust_gui.cohort.prediction.settings import PredictionSettings
from medclust_gui.jobs.errors import UserError

MAX_REPEATS = 10
ENOUGH_PREDICTIONS = 20_000  # with this many, the luck of the folds is far smaller than the interval
MOST_CELLS = 10_000_000  # rows x factors x repeats, so that thousands of factors take seconds and not minutes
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


def plan_validation(
    target: Target, patients: np.ndarray, settings: PredictionSettings, n_factors: int = 1
) -> Validation:
    classes, rng = target.codes, np.random.default_rng(settings.fold_seed)
    n_patients = int(patients.max()) + 1
    per_class = [len(np.unique(patients[classes == code])) for code in range(len(target.classes))]
    if min(per_class) < 2:
        error = UserError(
            f'Only one patient has {target.name} = "{target.classes[np.argmin(per_class)]}", so that class cannot be '
            "both learnt and tested. Exclude it or group it with another."
        )
        error.add_note("Use --exclude or --group.")
        raise error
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
        affordable = min(ENOUGH_PREDICTIONS, MOST_CELLS // n_factors) // len(classes)
        n_repeats = settings.repeats or min(max(affordable, 1), MAX_REPEATS)
        dealt = [stratified_folds(classes, patients, n_folds, rng) for _ in range(n_repeats)]
        held_out = [np.flatnonzero(folds == fold) for folds in dealt for fold in range(n_folds)]
        repeats = np.arange(len(held_out)).reshape(n_repeats, n_folds, 1).tolist()
        description = f"stratified {n_folds}-fold cross-validation"
        if n_repeats > 1:
            description += f", repeated {n_repeats} times"
    return Validation(classes, patients, tuple(held_out), repeats, description)


def plan_among(
    validation: Validation, known: np.ndarray, settings: PredictionSettings
) -> tuple[np.ndarray, Validation] | None:
    """A like plan for the rows of a mask, and those rows. A class that is left with one patient is dropped.

    None if too few remain to test anything.
    """
    classes, patients = validation.classes, validation.patients
    sizes = np.array([len(np.unique(patients[known & (classes == code)])) for code in range(validation.n_classes)])
    rows = np.flatnonzero(known & (sizes > 1)[classes])
    present, codes = np.unique(classes[rows], return_inverse=True)
    distinct, numbers = np.unique(patients[rows], return_inverse=True)
    if len(present) < 2 or (settings.validation == "draws" and len(distinct) < 2 * DRAWN):
        return None
    settings = replace(settings, repeats=len(validation.repeats))
    return rows, plan_validation(Target("", tuple(map(str, present)), codes), numbers, settings)


def _draw(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ten patients in the proportions of the classes, with one of the rarest so that there is something to rank."""
    shuffled = rng.permutation(len(strata))
    by_rarity = shuffled[np.lexsort((strata[shuffled], np.bincount(strata)[strata[shuffled]]))]
    return by_rarity[np.linspace(0, len(strata) - 1, DRAWN).round().astype(int)]
