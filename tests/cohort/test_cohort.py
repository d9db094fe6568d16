import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from medclust_gui.cohort.encoding import fit_encoding
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.jobs.errors import UserError

TABLE = table_from(
    {
        "patient id": ["a", "a", "b", "c", "d", "e", "f", "g"],
        "age": [50, 51, 62.5, 70, 81, None, 45, 66],
        "ward": ["North, old", "South", "South", "East", "North, old", None, "East", "South"],
        "dose<=5": [0, 1, 0, 1, 1, None, 0, 1],
        "site": ["X"] * 8,
        "code": [1, 2, 3, 4, 9, 1, None, 2],
    }
)


def cohort_of(need_target=False, **choices):
    return choose_cohort(TABLE, TableSettings(**{"target": "code", "per_patient": "each"} | choices), need_target)


def classes_by_row(cohort):
    return {row: cohort.target.classes[code] for row, code in zip(cohort.rows, cohort.target.codes, strict=True)}


def test_identifiers_the_target_constants_and_empty_rows_stay_out_and_are_announced():
    cohort = cohort_of(columns=("patient id", "code", "AGE", "ward", "site"))
    assert [factor.name for factor in cohort.factors] == ["age", "ward"]
    assert sorted(cohort.rows) == [0, 1, 2, 3, 4, 6, 7]
    notes = " ".join(cohort.notes)
    assert all(part in notes for part in ("1 row left out: no data", "do not vary: site", "patient id is left out"))


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (("age>=66",), [3, 4, 7]),
        (("ward=North, old,east",), [0, 3, 4, 6]),
        (("ward!=South",), [0, 3, 4, 6]),
        (("dose<=5=1.0", "age<80"), [1, 3, 7]),
        (("code!=",), [0, 1, 2, 3, 4, 7]),
    ],
)
def test_rows_are_filtered(where, rows):
    assert sorted(cohort_of(where=where).rows) == rows


@pytest.mark.parametrize(
    ("choices", "classes"),
    [
        ({"event": ("1", "2")}, ("3, 4", "1, 2")),
        ({"group": ("poor=1,2", "good=3,4"), "event": ("poor",)}, ("good", "poor")),
        ({"group": ("poor=1,2", "good=3,4"), "event": ("1,2",)}, ("good", "poor")),
    ],
)
def test_target_values_are_grouped_and_the_event_comes_second(choices, classes):
    cohort = cohort_of(True, exclude=("9",), **choices)
    other, event = classes
    assert cohort.target.classes == classes
    assert classes_by_row(cohort) == {0: event, 1: event, 2: other, 3: other, 7: event}
    assert {"1 row left out: code is 9.", "1 row left out: code is missing."} <= set(cohort.notes)


@pytest.mark.parametrize("classes", [("0", "1"), ("No", "Yes"), ("Normal", "Cad"), ("control", "case")])
def test_of_two_classes_the_event_is_the_one_a_reader_expects(classes):
    table = table_from({"x": [1.5, 2.5], "y": classes})
    assert choose_cohort(table, TableSettings(target="y")).target.classes == classes


def test_rows_of_one_patient_share_a_number():
    cohort = cohort_of()
    patient = dict(zip(cohort.rows, cohort.patients, strict=True))
    assert patient[0] == patient[1]
    assert len(set(patient.values())) == 6


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"target": "kode"}, "Did you mean code"),
        ({"target": ""}, "for example, --target"),
        ({"target": "site"}, "one class only"),
        ({"event": ("7",)}, 'no value "7"'),
        ({"where": ("age>200",)}, "No rows are left"),
        ({"where": ("ward>3",)}, "needs numbers"),
        ({"where": ("patient id=a",)}, "is an identifier"),
        ({"where": ("age",)}, "should be a column"),
        ({"role": ("ward=measured",)}, "holds no numbers"),
        ({"role": ("ward=big",)}, "must be one of"),
        ({"columns": ("site",)}, "No measured or category column varies"),
    ],
)
def test_a_choice_that_cannot_work_says_why(choices, message):
    with pytest.raises(UserError, match=message):
        cohort_of(True, **choices)


def test_encoding_learns_from_the_given_rows_alone():
    values = np.random.default_rng(0).normal(60, 9, 40)
    values[[3, 35]] = np.nan
    columns, train, test = table_from({"x": values}).columns, np.arange(30), np.arange(30, 40)
    expected = StandardScaler().fit(values[train, None]).transform(values[test, None])
    np.testing.assert_allclose(fit_encoding(columns, train).apply(columns, test), np.nan_to_num(expected))


@pytest.mark.parametrize("levels", ["ab", "abcd"])
def test_any_two_levels_are_equally_far_apart_and_missing_is_the_average(levels):
    columns = table_from({"x": [*levels, "a", "a", None]}).columns
    matrix = fit_encoding(columns).apply(columns)
    np.testing.assert_allclose(((matrix[1 : len(levels)] - matrix[0]) ** 2).sum(axis=1), 2)
    np.testing.assert_allclose(matrix[-1], matrix[:-1].mean(axis=0), atol=1e-12)


@pytest.mark.parametrize(
    "classes", [("well", "sick"), ("Discharged", "Died"), ("non-diabetic", "diabetic"), ("A", "B")]
)
def test_the_event_is_the_class_that_a_clinician_would_take_for_it(classes):
    table = table_from({"age": [50, 61, 72, 83], "end": [*classes, *classes]})
    assert choose_cohort(table, TableSettings(target="end")).target.classes == classes


def test_a_measured_target_is_split_at_a_cut_off():
    stay = np.arange(80) / 4
    table = table_from({"age": 40 + np.arange(80) % 33, "stay": [*stay[:-1], "transferred"]})
    cohort = choose_cohort(table, TableSettings(target="stay", event=(">7",)), need_target=True)
    assert cohort.target.classes == ("at most 7", "over 7")
    assert cohort.target.codes.tolist() == (stay[cohort.rows] > 7).tolist()
    assert cohort.notes == ("1 row left out: stay is not a number.",)


def test_naming_a_column_overrules_a_guess_from_its_values_but_not_from_its_name():
    table = table_from({"dose": np.arange(40), "patient id": np.arange(40), "sex": ["F", "M"] * 20})
    assert [column.name for column in choose_cohort(table, TableSettings()).factors] == ["sex"]
    named = choose_cohort(table, TableSettings(columns=("dose", "patient id")))
    assert [column.name for column in named.factors] == ["dose"]
