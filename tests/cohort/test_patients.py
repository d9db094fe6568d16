import numpy as np
import pandas as pd
import pytest

from medclust_gui.cohort.dates import days_of
from medclust_gui.cohort.patients import PatientInDoubt
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.jobs.errors import UserError

RNG = np.random.default_rng(0)
WHO = np.repeat(np.arange(40), 3)
LABS = {"sodium": RNG.normal(140, 3, 120).round(), "glucose": RNG.normal(7, 1, 120).round(1)}
STRANGERS = {"age": RNG.integers(40, 90, 120), "sex": RNG.choice(["F", "M"], 120), **LABS}
RETURNING = {"age": RNG.integers(40, 90, 40)[WHO], "sex": RNG.choice(["F", "M"], 40)[WHO], **LABS}
SERIAL = np.arange(1, 121)
NAMES = [f"Name{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(120)]


def cohort_of(columns, **choices):
    return choose_cohort(table_from(columns), TableSettings(**choices), need_target="target" in choices)


def by_patient(cohort, name):
    column = next(column for column in cohort.factors if column.name == name)
    return column.values[np.argsort(cohort.rows)]


@pytest.mark.parametrize(
    ("columns", "n_patients"),
    [
        ({"id": SERIAL, "hospital_id": RNG.integers(1, 16, 120), **STRANGERS}, 120),
        ({"id": SERIAL, "hospital_id": RNG.integers(1, 16, 120), **LABS}, 120),
        ({"case no": WHO + 500, "patient": np.take(NAMES, WHO % 36), **RETURNING}, 40),
        ({"case no": SERIAL // 2 + WHO * 100, "patient": np.take(NAMES, WHO), **RETURNING}, 40),
        ({"hospital_id": RNG.integers(1, 16, 120), **STRANGERS}, 120),
        ({"record_id": SERIAL, "name_first": np.take(NAMES, SERIAL % 110), **LABS}, 120),
        ({"record_id": SERIAL, "name": np.take(NAMES, SERIAL % 110), **STRANGERS}, 120),
        ({"patient no": SERIAL % 30, "centre": (SERIAL - 1) // 30, **STRANGERS}, 120),
        ({"id": [*SERIAL[:-1], 1], **STRANGERS, "sex": ["F"] * 60 + ["M"] * 60}, 120),
        ({"age": np.sort(STRANGERS["age"]), "over 65": np.sort(STRANGERS["age"]) > 65.5, **LABS}, 120),
        ({"no": SERIAL, "patient_id": WHO, **LABS}, 40),
        ({"id": WHO, **LABS}, 40),
        ({"admission id": SERIAL, "hospital no": WHO * 7, **RETURNING}, 40),
        ({"name": np.take(NAMES, WHO), **RETURNING}, 40),
        ({"Пациент": WHO + 500, **LABS}, 40),
        ({"matched set": WHO + 1, **RETURNING}, 120),
        ({"isim": np.take(NAMES, WHO), **RETURNING}, 40),
        ({"complaint": np.take(NAMES, SERIAL % 115), **LABS}, 120),
        ({"Kennung": [f"K{n}" for n in WHO], **RETURNING}, 40),
        ({"patient id": [n if at % 3 == 0 else None for at, n in enumerate(WHO)], **RETURNING}, 40),
    ],
    ids=range(20),
)
def test_patients_are_counted(columns, n_patients):
    cohort = cohort_of({name: np.asarray(v, int) if name == "over 65" else v for name, v in columns.items()})
    assert (cohort.n_patients, len(cohort.rows), cohort.n_rows) == (n_patients, n_patients, 120)


@pytest.mark.parametrize(
    ("columns", "choices"),
    [
        ({"hospital_id": WHO, **LABS}, {"hospital_id": 40}),
        ({"PID": SERIAL % 4, **STRANGERS}, {"PID": 4}),
        ({"Lfd": WHO + 1, "Größe": RNG.integers(150, 195, 40)[WHO], **LABS}, {"Lfd": 40}),
        ({"case_id": WHO, "record_id": SERIAL // 2, **LABS}, {"case_id": 40, "record_id": 61}),
    ],
)
def test_a_patient_column_in_real_doubt_is_asked_for(columns, choices):
    with pytest.raises(PatientInDoubt, match="--patient") as raised:
        cohort_of(columns)
    assert raised.value.choices == choices
    assert [cohort_of(columns, patient=name).n_patients for name in (*choices, "none")] == [*choices.values(), 120]


@pytest.mark.parametrize(("how", "peer"), [("first", "first"), ("last", "last"), ("mean", "mean"), ("worst", "max")])
def test_a_patients_value_is_that_of_pandas_in_the_order_of_the_dates(how, peer):
    days = RNG.permutation(400)[:120] + np.datetime64("2023-01-01")
    crp = np.where(RNG.random(120) < 0.5, np.nan, RNG.lognormal(3, 0.5, 120).round(1))
    frame = pd.DataFrame({"patient": WHO, "drawn": days.astype(str), "crp": crp, **LABS})
    cohort = cohort_of(frame.to_dict("list"), per_patient=how, take=("sodium=lowest",))
    grouped = frame.sort_values("drawn").groupby("patient")
    np.testing.assert_allclose(by_patient(cohort, "crp"), grouped.crp.agg(peer))
    np.testing.assert_allclose(by_patient(cohort, "sodium"), grouped.sodium.min())
    np.testing.assert_array_equal(WHO[cohort.rows[cohort.items_by_row(120)]], WHO)


def test_the_event_counts_if_any_row_has_it():
    died = (WHO < 10) & (SERIAL % 3 == 0)
    cohort = cohort_of({"patient": WHO, "died": died.astype(int), **LABS}, target="died")
    assert sorted(WHO[cohort.rows[cohort.target.codes == 1]]) == list(range(10))
    assert any("changes between the rows of 10 patients" in note for note in cohort.notes)


def test_redcaps_forms_are_joined_and_a_filter_on_one_form_keeps_the_others():
    first = SERIAL % 3 == 1
    columns = {
        "study_id": WHO + 100,
        "redcap_repeat_instrument": np.where(first, "", "vitals"),
        "redcap_repeat_instance": np.where(first, np.nan, (SERIAL - 1) % 3),
        "smoker": np.where(first, WHO % 2, np.nan),
        "poor": np.where(first, WHO < 20, np.nan),
        "sbp": np.where(first, np.nan, 100 + SERIAL),
        "vitals_complete": np.where(first, np.nan, SERIAL % 2 * 2),
    }
    cohort = cohort_of(columns, target="poor", where=("smoker=1",))
    assert [column.name for column in cohort.factors] == ["sbp"]
    assert by_patient(cohort, "sbp").tolist() == list(range(105, 220, 6))
    assert np.bincount(cohort.target.codes).tolist() == [10, 10]


@pytest.mark.parametrize(
    ("name", "values", "clustered"),
    [
        ("DEATH_EVENT", [0, 1], False),
        ("mRS 90 days", [0, 1, 2, 6], False),
        ("Исход", [0, 1], False),
        ("status", ["Alive", "Dead"], False),
        ("family history of sudden death", [0, 1], True),
        ("NYHA class", [1, 2, 3, 4], True),
        ("pre-stroke mRS", [0, 1, 2], True),
    ],
)
def test_a_plain_outcome_is_not_clustered_unless_it_is_asked_for(name, values, clustered):
    columns = {name: values * (120 // len(values)), **LABS}
    assert (name in [column.name for column in cohort_of(columns).factors]) == clustered
    assert name in [column.name for column in cohort_of(columns, role=(f"{name}=category",)).factors]


def test_having_a_date_may_be_the_event():
    dates = [f"2024-03-{n % 28 + 1:02}" if n % 4 == 0 else None for n in range(120)]
    target = cohort_of({"date of death": dates, **LABS}, target="date of death").target
    assert (target.classes, np.bincount(target.codes).tolist()) == (("no date", "has a date"), [90, 30])


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-01-31", "2024-03-02 00:00"],
        ["31/01/2024", "02/03/2024"],
        ["1/31/24", "3/2/24 12:00 AM"],
        ["31 Jan 2024", "March 2, 2024"],
        [45322, "02.03.2024"],
        [20240131, 20240302],
    ],
)
def test_dates_become_excels_days(dates):
    np.testing.assert_equal(days_of(table_from({"x": [*dates, None]}).columns[0]), [45322, 45353, np.nan])


def test_dates_that_read_two_ways_are_refused():
    with pytest.raises(UserError, match="day or the month"):
        days_of(table_from({"x": ["01/02/2024", "03/04/2024"]}).columns[0])


def test_case_numbers_under_an_unknown_heading_are_no_measurement():
    table = table_from({"NHC": RNG.integers(100_000, 999_999, 40), "Fläche": RNG.normal(50_000, 6_000, 40).round()})
    assert [column.role.value for column in table.columns] == ["identifier", "measured"]


def test_a_length_of_stay_in_any_known_language_is_not_clustered_beside_an_outcome():
    columns = {"Liegedauer": RNG.integers(1, 40, 120), **LABS}
    assert len(cohort_of(columns).factors) == 3
    assert [each.name for each in cohort_of({"Éxitus": SERIAL % 2, **columns}).factors] == [*LABS]


@pytest.mark.parametrize(
    ("no", "yes"), [("Нет", "Да"), ("なし", "あり"), ("ne", "ano"), ("nee", "ja"), ("生存", "死亡")]
)
def test_no_is_not_the_event_in_any_language(no, yes):
    assert cohort_of({"x": [yes, no] * 60, **LABS}, target="x").target.classes == (no, yes)


def test_short_and_long_spellings_of_an_answer_are_one_level():
    table = table_from(
        {"dead": ["Y", "yes", "yes", "N", "N", "no"] * 5, "grade": ["M", "male", "F", "X", "X", "F"] * 5}
    )
    assert (table.column("dead").levels, table.column("dead").codes[:6].tolist()) == (("N", "yes"), [1, 1, 1, 0, 0, 0])
    assert table.column("grade").n_levels == 4


def test_dates_of_birth_as_day_numbers_are_dates():
    days = RNG.integers(12_000, 33_000, 120)
    assert [each.role.value for each in table_from({"Fecha nac": days, "Geburtsdatum": days}).columns] == ["date"] * 2


def test_a_code_that_restates_an_outcome_is_not_clustered_but_a_strong_marker_is():
    state = np.arange(120) % 4
    columns = {"occ": state, "died": (state == 1) * 1, "shock": ((state == 1) ^ (SERIAL % 20 == 0)) * 1, **LABS}
    assert [each.name for each in cohort_of(columns).factors] == ["shock", *LABS]
