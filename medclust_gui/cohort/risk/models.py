"""Tests the classifiers on all factors, on principal components and on each factor alone.

Everything that is learnt from data, the encoding and the components too, is learnt from a trial's training rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from medclust_gui.cluster.blas import one_blas_thread
from medclust_gui.cluster.pca import principal_components
from medclust_gui.cohort.encoding import fit_encoding
from medclust_gui.cohort.prediction.scores import Prediction, Scorer, Scores
from medclust_gui.cohort.prediction.validation import Validation, plan_among
from medclust_gui.cohort.risk.findings import ALL_FACTORS, CLASSIFIERS, COMPONENTS, Model
from medclust_gui.cohort.risk.fold import Fold, make_fold
from medclust_gui.cohort.risk.neighbours import vote
from medclust_gui.cohort.risk.network import LOGISTIC, MLP
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.table import Column
from medclust_gui.jobs.parallel import thread_map
from medclust_gui.jobs.progress import Progress

MAX_LEARNT = 20_000  # distinct rows for k-NN and the MLP, which keeps their time linear in a table's length
_ITEMS_PER_BATCH = 16_000  # few enough for a batch's signals to stay in the processor's cache
_ROWS_PER_BATCH = 1_000_000


@dataclass(frozen=True, eq=False)
class _Inputs:
    name: str
    columns: Sequence[Column]
    components: int = 0


def score_models(
    factors: Sequence[Column], validation: Validation, settings: RiskSettings, progress: Progress
) -> tuple[tuple[Model, ...], tuple[Model, ...]]:
    """The models that use every factor, and those that use one."""
    scorer = Scorer(validation, settings.fold_seed)

    def predict(inputs: _Inputs, plan: Validation, trials: range) -> list[tuple[Prediction, ...]]:
        folds = [_fold(inputs, plan, trial) for trial in trials]
        samples = [fold.sample(MAX_LEARNT) for fold in folds]
        logistic = LOGISTIC.predict(folds, settings.fold_seed, progress.quiet)
        neighbours = [vote(sample, settings.neighbours, progress.quiet) for sample in samples]
        return list(zip(logistic, neighbours, MLP.predict(samples, settings.fold_seed, progress.quiet), strict=True))

    def scored(inputs: _Inputs, batches: list[list[tuple[Prediction, ...]]]) -> list[Model]:
        return [Model(name, inputs.name, scorer(own)) for name, own in _by_classifier(batches)]

    def alone(column: Column) -> list[Model]:
        """On the rows that have the factor: filled blanks would drag its score towards chance."""
        plan, own_scorer = validation, scorer
        if not column.known.all():
            if (found := plan_among(validation, column.known, settings)) is None:
                n_known = len(np.unique(validation.patients[column.known]))
                return [Model(name, column.name, Scores.unknown(), n_known) for name in CLASSIFIERS]
            column, plan = column.take(found[0]), found[1]
            own_scorer = Scorer(plan, settings.fold_seed)
        inputs, n_patients = _Inputs(column.name, [column]), int(plan.patients.max()) + 1
        batches = [predict(inputs, plan, trials) for trials in _batches(inputs, plan)]
        return [
            Model(name, column.name, own_scorer(own, calibrated=False), n_patients)
            for name, own in _by_classifier(batches)
        ]

    joint = [_Inputs(ALL_FACTORS, factors), _Inputs(COMPONENTS, factors, settings.components)]
    batches = _batches(joint[0], validation)
    with one_blas_thread():
        work = [(inputs, validation, trials) for inputs in joint for trials in batches]
        done = thread_map(lambda piece: predict(*piece), work, progress.part(0, 0.7), "Testing the models")
        together = scored(joint[0], done[: len(batches)]) + scored(joint[1], done[len(batches) :])
        singly = thread_map(alone, factors, progress.part(0.7, 1), "Testing each factor alone")
    return tuple(together), tuple(model for models in singly for model in models)


def _by_classifier(batches: list[list[tuple[Prediction, ...]]]) -> Iterator[tuple[str, Sequence[Prediction]]]:
    return zip(CLASSIFIERS, zip(*(trial for batch in batches for trial in batch), strict=True), strict=True)


def _batches(inputs: _Inputs, validation: Validation) -> list[range]:
    n_rows, n_trials = len(validation.classes), len(validation.held_out)
    n_items = min(inputs.columns[0].n_levels + 1, n_rows) if len(inputs.columns) == 1 else n_rows
    size = max(min(_ITEMS_PER_BATCH // n_items, _ROWS_PER_BATCH // n_rows), 1)
    return [range(start, min(start + size, n_trials)) for start in range(0, n_trials, size)]


def _fold(inputs: _Inputs, validation: Validation, trial: int) -> Fold:
    train, test = validation.training(trial), validation.held_out[trial]
    encoding = fit_encoding(inputs.columns, train)
    X_train, X_test = encoding.apply(inputs.columns, train), encoding.apply(inputs.columns, test)
    if inputs.components:
        components = principal_components(X_train, min(inputs.components, X_train.shape[1]))
        X_train, X_test = components.project(X_train), components.project(X_test)
    return make_fold(X_train, validation.classes[train], validation.n_classes, X_test)
