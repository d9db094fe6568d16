"""Small cohorts with a known truth."""

import csv
from dataclasses import replace

import numpy as np

from medclust_gui.cohort.classes import Target
from medclust_gui.cohort.prediction.settings import PredictionSettings
from medclust_gui.cohort.prediction.validation import plan_validation
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Role

OUTCOME = TableSettings(target="outcome")
IST_BASELINE = "AGE,RDELAY,RSBP,SEX,RCONSC,RSLEEP,RATRIAL,RCT,RVISINF,RHEP24,RASP3,STYPE," + ",".join(
    f"RDEF{number}" for number in range(1, 9)
)
IST_OUTCOME = {"target": "OCCODE", "event": ("1", "2"), "exclude": ("0", "9")}


def stroke_columns(n=300, seed=0):
    """Age and smoking raise the odds; noise and ward do nothing."""
    rng = np.random.default_rng(seed)
    age, smoker = rng.normal(65, 12, n).round(), rng.random(n) < 0.4
    outcome = rng.logistic(size=n) < (age - 70) / 8 + 1.2 * smoker
    return {
        "age": age,
        "smoker": np.where(smoker, "yes", "no"),
        "noise": rng.normal(size=n).round(3),
        "ward": rng.choice(["east", "north", "west"], n, p=[0.25, 0.5, 0.25]),
        "outcome": np.where(outcome, "yes", "no"),
    }


def followed_columns(n=300, seed=0):
    """Age and smoking raise the hazard of death, and follow-up ends at random."""
    columns, rng = stroke_columns(n, seed), np.random.default_rng(seed + 1)
    death = rng.exponential(300 * np.exp(-(columns["age"] - 65) / 20 - 0.7 * (columns["smoker"] == "yes")))
    end = rng.uniform(20, 365, n)
    factors = {name: columns[name] for name in ("age", "smoker", "noise")}
    return factors | {"days": np.ceil(np.minimum(death, end)), "died": np.where(death < end, "yes", "no")}


def stroke_table(n=300, seed=0, **more):
    return table_from(stroke_columns(n, seed) | more)


def column_of(values, role=Role.MEASURED, name="x"):
    return replace(table_from({name: values}).columns[0], role=role)


def target_of(classes):
    classes = np.asarray(classes, int)
    return Target("outcome", tuple(map(str, range(classes.max() + 1))), classes)


def validation_of(classes, patients=None, **settings):
    patients = np.arange(len(classes)) if patients is None else patients
    return plan_validation(target_of(classes), patients, PredictionSettings(**settings))


def write_table(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path
