"""Which rows are held out together. The rows of one patient always are."""

import numpy as np


def stratified_folds(classes: np.ndarray, patients: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """The fold of each row. Patients are dealt out like cards, class by class, so each fold gets its share of each."""
    _, patient = np.unique(patients, return_inverse=True)
    dealt = rng.permutation(patient.max() + 1)
    dealt = dealt[np.argsort(rarest_class(classes, patient)[dealt], kind="stable")]
    fold = np.empty(len(dealt), np.intp)
    fold[dealt] = np.arange(len(dealt)) % n_folds
    return fold[patient]


def rarest_class(classes: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """One class for each patient (numbered from 0): the rarest among their rows, which is the one folds may lack."""
    by_rarity = np.argsort(np.bincount(classes), kind="stable")
    rank = np.full(patients.max() + 1, len(by_rarity) - 1)
    np.minimum.at(rank, patients, np.argsort(by_rarity)[classes])
    return by_rarity[rank]
