import numpy as np
import pytest

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cohort.choices import configured, rows_meeting
from medclust_gui.cohort.doubts import Kind, find_doubts
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.slips import find_slips
from medclust_gui.cohort.strength import strength_of
from medclust_gui.cohort.table import Role
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.formats.table.reader import read_table

RNG = np.random.default_rng(0)
AGES = RNG.integers(35, 91, 200)
EJECTED = 32, 41, 47, 52, 58, 66, 57.5, 62.5, 32.5, 45, 70, 22.5


def checked(values, name="x", **choices):
    settings = TableSettings(**choices)
    table = configured(table_from({name: values}), settings)
    return table.columns[0], find_doubts(table, settings)


@pytest.mark.parametrize(
    "levels",
    [
        ("<1", "1", "2", "3", ">3"),
        ("<65", ">=65"),
        ("≤7", ">7"),
        ("0", "1", "2", "3", "4", "5", "6", ">6"),
        ("<18", "18-39", "40–64", "65-100", "101+"),
        ("<1 year", "1-5 years", ">5 years"),
    ],
)
def test_bands_stay_apart_and_in_order(levels):
    codes = RNG.permutation(np.arange(120) % len(levels))
    column, doubts = checked(np.take(levels, codes))
    assert (column.role, column.levels, doubts) == (Role.CATEGORY, levels, [])
    np.testing.assert_array_equal(column.codes, codes)


def test_bands_of_time_are_ordered_across_their_units():
    levels = ("<2 weeks", "1-6 months", "6-12 months", "1-2 years", ">2 years")
    assert checked(levels[::-1] * 20)[0].levels == levels


def test_a_band_is_named_in_filters_rules_and_events():
    hours = ["<1", "1", "3", ">3"] * 10
    table = table_from({"hours": hours, "age": AGES[:40]})
    assert rows_meeting("hours=<1,>3", table).tolist() == [True, False, False, True] * 10
    assert checked(hours, missing=("x=>3",))[0].levels == ("<1", "1", "3")
    cohort = choose_cohort(table, TableSettings(target="hours", event=(">3",)))
    assert cohort.target.codes.tolist() == (cohort.rows % 4 == 3).tolist()


@pytest.mark.parametrize(
    ("name", "values", "role", "asked"),
    [
        ("Blood Group", RNG.integers(11, 19, 200), Role.CATEGORY, False),
        ("x", RNG.integers(11, 19, 200), Role.MEASURED, True),
        ("x", RNG.choice(np.arange(1, 9), 400, p=np.array([20, 2, 25, 3, 38, 3, 8, 1]) / 100), Role.MEASURED, True),
        ("x", RNG.choice([60, 70, 80, 90], 200), Role.MEASURED, False),
        ("RR (breaths/min)", RNG.choice([16, 18, 20, 22], 200), Role.MEASURED, False),
        ("x", RNG.choice([72, 74, 78], 200), Role.CATEGORY, True),
        ("x", RNG.choice([10, 20, 30], 200), Role.CATEGORY, False),
        ("x", RNG.poisson(3, 200), Role.MEASURED, False),
        ("x", RNG.binomial(14, 0.8, 200), Role.MEASURED, False),
        ("days in hospital", RNG.integers(1, 30, 200), Role.MEASURED, False),
        ("crp", [*RNG.integers(5, 200, 150), *["<5"] * 50], Role.MEASURED, False),
        ("x", RNG.integers(45000, 45600, 200), Role.DATE, False),
        ("x", [*RNG.integers(45000, 45600, 190), *["1.3.2024"] * 10], Role.DATE, False),
        ("x", RNG.integers(20240101, 20240129, 200), Role.DATE, False),
        ("x", RNG.integers(300, 500, 200) * 100, Role.MEASURED, False),
        ("x", np.repeat(RNG.integers(10**9, 10**10, 50), 4), Role.IDENTIFIER, False),
        ("x", np.repeat([f"555-01{n}" for n in range(10, 50)], 5), Role.IDENTIFIER, False),
        ("x", ["Ana", "Bo", "Cem", "Dov", "Eli"], Role.IDENTIFIER, False),
    ],
    ids=range(18),
)
def test_numbers_get_the_right_role_or_a_question(name, values, role, asked):
    column, doubts = checked(values, name)
    assert (column.role, [doubt.kind for doubt in doubts]) == (role, [Kind.ROLE] * asked)
    assert checked(values, name, role=(f"{name}={role}",))[1] == []


@pytest.mark.parametrize(
    ("name", "usual", "slips"),
    [
        ("x", RNG.normal(74, 8, 200).round(), [7]),
        ("x", RNG.lognormal(4.4, 0.3, 200).round(), [8100]),
        ("x", RNG.normal(7, 1.5, 200) / 3, [700 / 3, 650 / 3]),
        ("x", RNG.normal(170, 9, 200).round(), [1.62, 1.75] * 12),
        ("x", RNG.normal(37, 0.5, 200).round(1), [98.6]),
        ("Age (years)", AGES, [167]),
        ("NIHSS", RNG.poisson(8, 12), [55]),
        ("SpO2", RNG.integers(88, 101, 200), [109]),
        ("Hb", RNG.normal(12.5, 1.5, 200).round(1), [125]),
    ],
    ids=range(9),
)
def test_an_impossible_value_is_missing_and_provisional_until_it_is_settled(name, usual, slips):
    column, (doubt,) = checked([*slips, *usual], name)
    assert (doubt.kind, doubt.provisional, doubt.rows.tolist()) == (Kind.IMPOSSIBLE, True, list(range(len(slips))))
    assert column.n_unknown == len(slips)
    for setting, n_unknown in (("real", 0), ("missing", len(slips))):
        column, doubts = checked([*slips, *usual], name, **{setting: (doubt.rule,)})
        assert (column.n_unknown, doubts) == (n_unknown, [])


def test_skewed_but_true_values_are_left_alone():
    rng, flagged = np.random.default_rng(1), []
    for n in (30, 100, 1000) * 15:
        for values in (
            rng.lognormal(2, 0.4, n),
            rng.lognormal(2, 1.5, n),
            rng.exponential(9, n),
            rng.gamma(0.4, 50, n),
            rng.standard_t(4, n),
            np.maximum(rng.lognormal(0, 2, n), 1),
        ):
            flagged += [doubt.kind for doubt in checked(values.round(3))[1] if doubt.kind is not Kind.CODE]
    assert Kind.IMPOSSIBLE not in flagged
    assert len(flagged) <= 2  # of 270 columns


def test_no_published_table_has_a_slip_or_a_doubt_about_its_patients(real_data):
    for path in (real_data / "tables").rglob("*"):
        if path.suffix in (".csv", ".xlsx", ".data") or path.name == "participants.tsv":
            table = read_table(path).table
            kinds = {doubt.kind for doubt in find_doubts(configured(table, TableSettings()), TableSettings())}
            assert not kinds & {Kind.IMPOSSIBLE, Kind.FAR, Kind.ERROR}, path
            assert choose_cohort(table, TableSettings()).visits is None


@pytest.mark.parametrize(("error", "provisional"), [("#DIV/0!", True), ("#WERT!", True), ("#N/A", False)])
def test_formula_errors_are_counted(error, provisional):
    column, (doubt,) = checked([*[error] * 150, *AGES])
    assert (column.role, doubt.kind, len(doubt.rows), doubt.provisional) == (
        Role.MEASURED,
        Kind.ERROR,
        150,
        provisional,
    )
    assert checked([error, *AGES], missing=(doubt.rule,))[1] == []


@pytest.mark.parametrize("width", [1, 2, 8])
@pytest.mark.parametrize(("distance", "weak"), [(0, True), (9, False)])
def test_slices_of_one_cloud_are_weak_and_true_groups_are_not(width, distance, weak):
    space = np.random.default_rng(width).normal(size=(300, width))
    space[:, 0] += distance * (np.arange(300) % 3)
    strength = strength_of(space, fit_cmeans(space, ClusterSettings()).labels)
    assert strength.weak == weak == ("weak" in strength.sentence)


@pytest.mark.parametrize(
    "graded",
    [
        *("None,Mild,Moderate,Severe,unknown", "low risk,intermediate risk,high risk", "never,former,current"),
        *("I,II,II-III,III,IV,k.A.", "Under 18,18-64,65 or older", "0 - none,2 - some,10 - worst", "6 months,1 year"),
        *("Stage I,Stage IIA,Stage IIB,Stage IV,Stage IX", "none,grade 2,grade 10", "leicht,mittel,schwer"),
        *(
            "low,high",
            "neg,trace,1+,2+",
            "non-smoker,ex-smoker,smoker",
            "轻度,中度,重度",
            "no pain,mild pain,severe pain",
            "N,mild,Moderate,Severe",
        ),
    ],
)
def test_graded_words_keep_their_order(graded):
    levels = tuple(graded.split(","))
    assert table_from({"x": np.random.default_rng(0).choice(levels, 90)}).column("x").levels == levels


def test_words_of_no_one_scale_stay_alphabetical():
    assert table_from({"x": ["mild", "severe", "left"] * 9}).column("x").order == ()


def test_a_pressure_written_as_a_pair_is_two_measurements_and_other_pairs_are_not():
    rng = np.random.default_rng(0)
    upper, lower = rng.integers(100, 190, 60), rng.integers(55, 100, 60)
    pairs = [f"{a}/{b}" for a, b in zip(upper, lower, strict=True)]
    pairs[:4] = "120 / 80 mmHg", "", "refused", "1400/90"
    table = table_from({"BP (mmHg)": pairs, "acuity": [f"20/{n}" for n in lower], "case": [f"{n}/23" for n in upper]})
    assert table.names == ("BP (mmHg)", "BP systolic (mmHg)", "BP diastolic (mmHg)", "acuity", "case")
    assert [column.role for column in table.columns[:3]] == [Role.IGNORED, Role.MEASURED, Role.MEASURED]
    np.testing.assert_array_equal(table.columns[1].values, [120, np.nan, np.nan, 1400, *upper[4:]])
    np.testing.assert_array_equal(table.columns[2].values, [80, np.nan, np.nan, 90, *lower[4:]])
    assert find_slips(table.columns[1]).impossible.tolist() == [1400]


@pytest.mark.parametrize(
    ("name", "cells", "numbers"),
    [
        ("Na", "128 L,135,137,140,142,148 H,151*,~133", [128, 135, 137, 140, 142, 148, 151, 133]),
        ("CRP", "<5,7,12 ↑,40 (H),88 ↑,130 ↑", [5, 7, 12, 40, 88, 130]),
        ("age", "40y,51 yrs,62 Years,73,84 y,35y,6 months", [40, 51, 62, 73, 84, 35, np.nan]),
        ("age", "40,51,62,73,84,35,29,6 months", [40, 51, 62, 73, 84, 35, 29, np.nan]),
        ("EF", "32%,41,47%,52,58,66,55-60%,60 – 65,30 to 35%,~45,>70%,20-25,555-1234", [*EJECTED, np.nan]),
        ("share", "0.32,0.41,0.47,0.52,0.58,0.66,55-60%", [0.32, 0.41, 0.47, 0.52, 0.58, 0.66, 0.575]),
        ("GCS", "3/15,6/15,9/15,12/15,14/15,15/15", [3, 6, 9, 12, 14, 15]),
        ("gestation", "30+0,33+1,36,38+2,39w6d,41+0", [30, 33.14, 36, 38.29, 39.86, 41]),
        ("door to needle", "0:25,0:40,1:05,1:30,2:00:30,10:00", [25, 40, 65, 90, 120.5, 600]),
    ],
)
def test_a_number_with_something_added_is_still_a_measurement(name, cells, numbers):
    column = table_from({name: cells.split(",") * 4}).column(name)
    assert column.role is Role.MEASURED
    np.testing.assert_array_equal(column.values, numbers * 4)


@pytest.mark.parametrize(
    "cells", ["3+3,3+4,4+3,4+4,4+5,5+4", "1/9,2/12,0/7,3/20,4/9,5/8", "8:00,9:10,7:30,6:05,5:15,4:45"]
)
def test_what_only_looks_like_such_a_number_is_none(cells):
    assert np.isnan(table_from({"x": cells.split(",") * 4}).column("x").values).all()


def test_ranges_among_a_few_counts_remain_bands():
    levels = ("0", "1", "2", "3", "4", "5", "6-10", "11-20")
    assert table_from({"x": levels * 9}).column("x").levels == levels


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        ("mod,severe,Moderate,none,Moderate,mild", "Moderate,severe,Moderate,none,Moderate,mild"),
        ("1,1,1,yes,yes,TRUE,0,N", "yes,yes,yes,yes,yes,yes,N,N"),
        ("Dead,Dead,died,Deceased,alive,Discharged", "Dead,Dead,Dead,Dead,alive,Discharged"),
        ("1,2,yes,no", "1,2,yes,no"),
        ("0,1,N", "0,1,N"),
    ],
)
def test_the_spellings_of_a_grade_or_an_answer_are_one_level(cells, read):
    column = table_from({"x": cells.split(",") * 9}).column("x")
    assert [column.levels[code] for code in column.codes] == read.split(",") * 9


def test_a_date_of_death_keeps_the_length_of_stay_out_of_the_subgroups():
    deaths = [f"2021-03-{1 + row % 28:02}" if row % 3 else "" for row in range(200)]
    table = table_from({"age": AGES, "LOS": RNG.poisson(6, 200), "Date of death": deaths})
    assert [column.name for column in choose_cohort(table, TableSettings()).factors] == ["age"]


def test_age_and_sex_in_one_cell_are_two_columns_and_name_no_patient():
    table = table_from({"Age/Sex": [f"{age}/{'MF'[age % 2]}" for age in AGES]})
    np.testing.assert_array_equal(table.column("Age").values, AGES)
    np.testing.assert_array_equal(table.column("Sex").codes, 1 - AGES % 2)
    assert choose_cohort(table, TableSettings()).n_patients == len(AGES)


def test_a_blank_beside_ticks_is_an_answer_unless_patients_have_several_rows():
    columns = {"age": AGES, "htn": np.where(AGES > 60, "x", ""), "dead": np.where(AGES > 80, 1, np.nan)}
    cohort = choose_cohort(table_from(columns), TableSettings(target="dead"), need_target=True)
    assert cohort.factors[1].levels == ("blank", "x")
    assert (cohort.target.classes, cohort.target.codes.sum()) == (("blank", "1"), np.count_nonzero(AGES > 80))
    assert table_from({"patient": np.arange(200) // 2, **columns}).column("htn").levels == ("x",)


def test_a_key_in_the_heading_makes_a_category_and_labels_it():
    name, scale = "Cause (1=fall, 2=road, 3=sport, 4=work, 5=burn, 6=not known)", "Pain (0=none, 9=worst)"
    table = table_from({name: AGES % 6 + 1, scale: AGES % 10})
    assert [column.role for column in table.columns] == [Role.CATEGORY, Role.MEASURED]
    assert (table.labels[name], table.labels[f"{name}:6"]) == ("Cause", "not known")


def test_rows_pasted_twice_are_one_patient_and_rows_alike_by_chance_are_not():
    rng, settings = np.random.default_rng(0), TableSettings(target="dead")
    for spread, n_patients in ((30, 200), (1.5, 260)):
        columns = {name: rng.normal(90, spread, 200).round() for name in "abcd"} | {"dead": AGES % 2}
        table = table_from({name: np.append(values, values[:60]) for name, values in columns.items()})
        assert choose_cohort(table, settings, need_target=True).n_patients == n_patients
