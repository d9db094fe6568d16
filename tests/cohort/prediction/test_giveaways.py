import numpy as np
import pytest

from medclust_gui.cohort.prediction.baseline import baseline_cohort
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.formats.table.reader import read_table
from tests.cohort.prediction.builders import IST_BASELINE, IST_OUTCOME, OUTCOME, stroke_columns, stroke_table

N = 600
EVENT = stroke_columns(N)["outcome"] == "yes"
LUCK = np.random.default_rng(1).random(N)
OUTCOMES = {
    "status": np.where(EVENT ^ (LUCK < 0.005), "dependent", "home"),
    "days in care": np.where(EVENT, (90 * LUCK).round(), np.nan),
    "follow-up": (200 * LUCK + np.where(EVENT, 0, 80)).round(),
}
DIED = EVENT & (LUCK < 0.4)


def flags(table, choices=OUTCOME, baseline=()):
    cohort, _, caveats = baseline_cohort(table, choices, baseline)
    giveaways = caveats.giveaways
    used = {column.name for column in cohort.factors}
    assert all(each.left_out != (each.column in used) for each in giveaways)
    return {each.column: each.left_out for each in giveaways}


@pytest.mark.parametrize("name", OUTCOMES)
def test_an_outcome_under_another_name_is_left_out_unless_it_is_named(name):
    table = stroke_table(N, **{name: OUTCOMES[name]})
    assert flags(table) == {name: True}
    assert flags(table, TableSettings(target="outcome", columns=("age", name))) == {name: False}
    assert flags(table, baseline=("age", name)) == {name: False}


def test_what_may_be_a_true_marker_is_flagged_but_kept():
    assert flags(stroke_table(N, troponin=EVENT * 5 + LUCK)) == {"troponin": False}
    assert flags(stroke_table(N, coma=DIED * 1)) == {"coma": False}
    assert flags(stroke_table(N, biopsy=(EVENT ^ (LUCK < 0.03)) * 1)) == {"biopsy": False}
    assert flags(stroke_table(N, grade=np.where(EVENT, 3, 0) + (3 * LUCK).astype(int))) == {"grade": False}


def test_a_true_marker_stays_when_a_copy_of_the_target_goes():
    table = stroke_table(N, status=OUTCOMES["status"], troponin=EVENT * 5 + LUCK)
    assert flags(table) == {"status": True, "troponin": False}


def test_from_a_follow_up_form_the_columns_tied_to_outcomes_go_too():
    discharged = ~DIED & (np.random.default_rng(2).random(N) < 0.6)
    form = OUTCOMES | {"died": DIED * 1, "discharged": discharged * 1}
    form |= {name: np.where(DIED, (scale * LUCK).round(), np.nan) for name, scale in (("day", 200), ("cause", 9))}
    assert flags(stroke_table(N, **form)) == dict.fromkeys(form, True)


def test_the_only_column_is_never_taken_away():
    assert flags(table_from({"status": OUTCOMES["status"], "outcome": EVENT * 1})) == {"status": False}


@pytest.mark.parametrize("n", [20, 44, 300, 5000])
def test_honest_columns_are_not_flagged(n):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        many = rng.choice([f"site {letter}" for letter in "abcdefghijklmno"], n)
        assert flags(stroke_table(n, seed, site=many, time=rng.exponential(4, n).round(1))) == {}


def test_the_stroke_trial_loses_its_outcomes_and_no_baseline_column(real_data):
    found = flags(read_table(real_data / "tables" / "IST.csv").table, TableSettings(**IST_OUTCOME))
    assert all(found[name] for name in ("FDEAD", "FDENNIS", "FRECOVER", "DIED", "DDEAD", "DALIVE", "TD", "DEAD1"))
    assert all(found[name] for name in ("ONDRUG", "DASPLT", "DRSISC", "CMPLASP", "STRK14"))
    assert not set(found) & set(IST_BASELINE.split(","))


def test_a_follow_up_form_goes_whole_and_what_stands_after_it_stays():
    rng = np.random.default_rng(3)
    form = {"DASP": rng.integers(0, 2, N), "DPE": rng.integers(0, 2, N), "DDEAD": DIED * 1}
    form |= {name: np.where(DIED, (9 * rng.random(N)).round(), np.nan) for name in ("DWHEN", "DWHY", "DWHERE")}
    table = stroke_table(N, **form, SODIUM=rng.normal(140, 3, N), DBP=rng.normal(80, 9, N))
    assert flags(table) == dict.fromkeys(form, True)


@pytest.mark.parametrize(
    "name",
    [
        *("los", "LOS_days", "icuLOS", "Length of stay (d)", "hospital_days", "DaysInICU", "vent_free_days"),
        *("duration of ventilation", "Verweildauer", "durée de séjour", "días de estancia", "住院天数"),
        *("NIHSS at discharge", "discharge_destination", "mRS_90d", "mrs3m", "30-day mortality"),
        *("ONDRUG", "days on treatment", "cycles_completed", "postop_delirium", "fu_sbp", "EF at 6 months"),
    ],
)
def test_a_stay_and_its_like_are_left_out_however_weakly_they_predict(name):
    assert flags(stroke_table(N, **{name: (20 * LUCK + EVENT).round()})) == {name: True}


@pytest.mark.parametrize(
    "name",
    [
        *(
            "weight loss",
            "on treatment",
            "post_operative",
            "5-FU dose",
            "alcohol withdrawal score",
            "blood_loss",
            "prothrombin time",
            "onset to hospital time",
            "duration of diabetes",
        ),
        *(
            "nipple discharge",
            "pre-stroke mRS",
            "previous hospital days",
            "predicted 30 day mortality",
            "cigarettes/day",
        ),
    ],
)
def test_a_baseline_column_of_a_like_name_stays(name):
    assert flags(stroke_table(N, **{name: (20 * LUCK + 5 * EVENT + 10).round()})) == {}


def test_the_first_stay_is_baseline_for_a_readmission():
    table = table_from({"los": (20 * LUCK).round(), "readmitted": EVENT * 1})
    assert flags(table, TableSettings(target="readmitted")) == {}


def test_days_that_the_event_cuts_short_are_flagged_under_any_name_until_vouched_for():
    table = stroke_table(N, v7=np.where(EVENT, 200 * LUCK**2, 60 + 240 * LUCK).round())
    assert flags(table) == {"v7": False}
    assert flags(table, baseline=("age", "v7")) == {}


def test_another_outcome_is_no_risk_factor_unless_it_is_named():
    table = stroke_table(N, readmitted=(LUCK < 0.2 + 0.1 * EVENT) * 1)
    assert flags(table) == {"readmitted": True}
    assert flags(table, baseline=("age", "readmitted")) == {}
