"""How predictions are put to the test. Shared by the risk models and the tree."""

from dataclasses import dataclass

from medclust_gui.jobs.settings import Settings, setting

VALIDATIONS = {
    "folds": "Cross-validation",
    "jackknife": "Jackknife: leave one out",
    "draws": "Jackknife: five draws of ten",
}


@dataclass(frozen=True)
class PredictionSettings(Settings):
    baseline: tuple[str, ...] = setting(
        (),
        "Known at baseline",
        "The columns known before the outcome. Only they are used, even one that seems to give the target away.",
        in_form=False,
        metavar="A,B",
    )
    validation: str = setting(
        "folds",
        "Validation",
        "How patients are held out to test the predictions. Cross-validation is the most dependable.",
        choices=VALIDATIONS,
    )
    folds: int = setting(
        5, "Folds", "The parts that cross-validation holds out in turn.", within=(2, 20), advanced=True
    )
    repeats: int | None = setting(
        None,
        "Repeats",
        "How often cross-validation is repeated. Automatic is 10, and fewer past 2,000 rows or a million cells.",
        within=(1, 100),
        advanced=True,
    )
    fold_seed: int = setting(
        0, "Seed", "The same seed holds out the same patients.", within=(0, 2**31 - 1), advanced=True
    )
    threshold: float | None = setting(
        None,
        "Threshold",
        "The risk from which a patient is called positive. Automatic is the event's rate in the cohort.",
        within=(0.001, 0.999),
        in_form=False,
        metavar="RISK",
    )
