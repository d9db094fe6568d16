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
        *("Stage I,Stage IIA,Stage IIB,Stage IV,Stage IX", "none,grade 2,grade 10", "leicht,mittel,schwer"),
        *(
            "low,high",
            "neg,trace,+,++",
            "non-smoker,ex-smoker,smoker",
            "轻度,中度,重度",
            "no pain,mild pain,severe pain",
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
