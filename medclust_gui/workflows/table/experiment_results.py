"""The stroke-subtype experiment in words and tables."""

from dataclasses import replace
from typing import Any

from medclust_gui.cohort.experiment import Experiment
from medclust_gui.cohort.labels import Labels
from medclust_gui.formats.table.export import Sheet


def labelled(experiment: Experiment, labels: Labels) -> Experiment:
    classes = tuple(labels.value(experiment.target, name) for name in experiment.classes)
    return replace(experiment, target=labels.column(experiment.target), classes=classes)


def headline(experiment: Experiment) -> str:
    return experiment.verdict


def details(experiment: Experiment) -> list[str]:
    return [f"{trial.treatment}, {trial.method}: {trial.score.overall:.1%}" for trial in experiment.trials]


def summary(experiment: Experiment) -> dict[str, Any]:
    scores: dict[str, dict[str, float]] = {}
    for trial in experiment.trials:
        scores.setdefault(trial.treatment, {})[trial.method] = trial.score.overall
    return {"experiment": scores}


def sheets(experiment: Experiment, labels: Labels) -> list[Sheet]:
    header = ["table", "algorithm", "fuzzifier", "accuracy", "majority_accuracy", "adjusted_rand"]
    rows = [
        [
            *(trial.treatment, trial.method, trial.fuzzifier),
            *(trial.score.overall, trial.score.majority, trial.score.adjusted_rand, *trial.score.per_class),
        ]
        for trial in experiment.trials
    ]
    steps = [
        (trial.treatment, trial.method, iteration, objective)
        for trial in experiment.trials
        for iteration, objective in enumerate(trial.history.tolist(), 1)
    ]
    return [
        Sheet.from_rows("experiment", [*header, *(f"accuracy: {name}" for name in experiment.classes)], rows),
        Sheet.from_rows("experiment-convergence", ["table", "algorithm", "iteration", "objective"], steps),
    ]


def texts(experiment: Experiment) -> dict[str, str]:
    return {}
