import numpy as np
import pytest

from medclust_gui.cohort.cells import parse_number, parse_numbers
from medclust_gui.cohort.choices import configured
from medclust_gui.cohort.doubts import find_doubts
from medclust_gui.cohort.missing_codes import likely_missing_codes
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.table import Role
from medclust_gui.formats.table.reader import read_table

RNG = np.random.default_rng(0)
AGES = RNG.integers(35, 91, 200).tolist()


def column_of(values, name="x"):
    return table_from({name: values}).columns[0]


@pytest.mark.parametrize(
    ("text", "number"),
    {
        **{"89+": 89, ">89": 89, "<0.01": 0.01, ".7": 0.7, "1e3": 1000, "−4": -4, "(2.5)": -2.5, "12%": 12},
        **{"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "12,5": 12.5},
        **dict.fromkeys(["inf", "nan", "1_000", "120/80", "1.2.2024", "10²", "3-5", "1234567890123456789"], np.nan),
    }.items(),
)
def test_numbers_are_read_as_people_read_them(text, number):
    np.testing.assert_equal([parse_number(text), *parse_numbers(["1", text, "2"])], [number, 1, number, 2])


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("age", AGES, Role.MEASURED),
        ("age", [*AGES, "unknown", "89+"], Role.MEASURED),
        ("age", [61, 45, 70], Role.MEASURED),
        ("mRS", RNG.integers(0, 7, 200), Role.MEASURED),
        ("platelets", RNG.permutation(300_000)[:200] + 100_000, Role.MEASURED),
        ("lipid", RNG.normal(size=200), Role.MEASURED),
        ("chest pain", RNG.integers(1, 5, 200), Role.CATEGORY),
        ("ID14", RNG.integers(0, 2, 200), Role.CATEGORY),
        ("stage", RNG.choice(["1", "2a", "2b", "3"], 200), Role.CATEGORY),
        ("PatientID", np.repeat(np.arange(100), 2) * 37, Role.IDENTIFIER),
        ("x", RNG.permutation(200) + 1, Role.IDENTIFIER),
        ("x", [f"sub-{number}" for number in range(200)], Role.IDENTIFIER),
        ("Last name", [f"N{number % 30}" for number in range(200)], Role.IDENTIFIER),
        ("seen", [f"{day}/03/2024" for day in range(1, 29)], Role.DATE),
        ("seen", [f"2024-03-{day:02} 10:30" for day in range(1, 29)], Role.DATE),
        ("admission_date", RNG.integers(45000, 45400, 200), Role.DATE),
        ("remark", [f"note {number % 120}" for number in range(200)], Role.IGNORED),
        ("x", [None, "n/a"], Role.IGNORED),
    ],
)
def test_roles_are_guessed(name, values, role):
    assert column_of(values, name).role is role


def test_spellings_of_one_category_are_joined_but_genotypes_and_signs_are_not():
    assert column_of(["Yes", "yes", "Yes", "NO", "No.", "NO", "1", "1.0"]).levels == ("1", "NO", "Yes")
    assert column_of(["AA", "Aa", "aa"]).n_levels == 3
    assert column_of(["+", "-", "-"]).known.all()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, 999], ["999"]),
        ([*AGES, 0, 0, 0], ["0"]),
        ([*AGES, -1], ["-1"]),
        ([*range(24), 99, 99, 999], ["99", "999"]),
        ([1, 2, 1, 2, 9, 1, 2, 9] * 5, ["9"]),
        (["Yes", "No", "Unknown"] * 5, ["Unknown"]),
        ([*range(60, 100), 99], []),
        (RNG.poisson(4, 300), []),
        ([0, 1] * 20, []),
    ],
)
def test_missing_codes_are_raised_only_when_they_stand_apart(values, codes):
    assert likely_missing_codes(column_of(values)) == codes


def test_pimas_zeros_are_raised_except_for_pregnancies(real_data):
    table = read_table(real_data / "tables" / "pima_diabetes.csv").table
    raised = {doubt.column: len(doubt.rows) for doubt in find_doubts(table, TableSettings())}
    assert raised == {"Glucose": 5, "BloodPressure": 35, "SkinThickness": 227, "Insulin": 374, "BMI": 11}


@pytest.mark.parametrize(
    ("choice", "value", "open_doubts"),
    [
        ({}, np.nan, 1),
        ({"missing": ("age=999",)}, np.nan, 0),
        ({"missing": ("likely",)}, np.nan, 0),
        ({"real": ("age=999",)}, 999, 0),
        ({"missing": ("likely",), "real": ("age=999",)}, 999, 0),
    ],
)
def test_an_unmistakable_code_is_raised_and_counts_as_missing_until_it_is_settled(choice, value, open_doubts):
    settings = TableSettings(**choice)
    table = configured(table_from({"age": [999, *AGES]}), settings)
    np.testing.assert_equal(table.column("age").values[0], value)
    assert len(find_doubts(table, settings)) == open_doubts


def test_a_stray_word_is_pointed_out_by_cell_and_stays_in_the_table():
    table = table_from({"age": [*AGES[:4], "see notes", *AGES, "89+"]})
    (doubt,) = find_doubts(table, TableSettings())
    column = table.column("age")
    assert doubt.in_words(quote_strays=True).startswith('age, row 5: not a number ("see notes")')
    assert "see notes" not in doubt.in_words(quote_strays=False)
    assert (column.texts[column.cells[4]], column.known[4], column.values[-1]) == ("see notes", False, 89)


@pytest.mark.parametrize(("exclude", "raised"), [((), ["died=9"]), (("9",), [])])
def test_a_code_in_the_target_is_raised_unless_it_is_excluded(exclude, raised):
    settings = TableSettings(target="died", exclude=exclude)
    table = configured(table_from({"died": [0, 1, 0, 9] * 5}), settings)
    assert [doubt.rule for doubt in find_doubts(table, settings)] == raised
