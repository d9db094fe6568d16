from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from medclust_gui.cohort.prediction.estimate import Estimate
from medclust_gui.cohort.risk.odds import Odds, odds_ratio
from medclust_gui.cohort.risk.ratios import ratio_table
from medclust_gui.cohort.risk.terms import terms_of, usual_unit
from medclust_gui.cohort.roles import table_from
from medclust_gui.jobs.progress import SILENT
from medclust_gui.workflows.table.prediction.wording import spell_ratio
from tests.cohort.prediction.builders import stroke_columns

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def odds_of(columns, references=None):
    columns = dict(columns)
    events = columns.pop("outcome") == "yes"
    terms = [terms_of(column, (references or {}).get(column.name)) for column in table_from(columns).columns]
    table = ratio_table(Odds(events, SILENT), "yes", terms, [], SILENT)
    return table, {ratio.label: ratio for ratio in table.ratios}


def statsmodels_ratios(columns, formula):
    frame = pd.DataFrame(columns).assign(y=columns["outcome"] == "yes").astype({"y": int})
    fit = smf.logit(f"y ~ {formula}", frame).fit(disp=False)
    return pd.concat([np.exp(fit.params), np.exp(fit.conf_int()), fit.pvalues], axis=1).to_numpy()[1:]


def test_the_lowest_band_is_the_reference_unless_it_is_rare():
    for n_lowest, reference in ((20, "<1"), (3, ">3")):
        hours = table_from({"hours": ["<1"] * n_lowest + ["1-3"] * 30 + [">3"] * 50}).column("hours")
        assert terms_of(hours).reference == reference


def test_worked_example():
    assert odds_ratio(14, 8, 6, 16)[0].spelled(".4g") == "4.667 (1.299 to 16.76)"


def test_an_empty_cell_adds_a_half_to_each():
    assert odds_ratio(5, 0, 3, 7)[0].value == pytest.approx(5.5 * 7.5 / (0.5 * 3.5))
    assert np.isnan(odds_ratio(0, 4, 0, 7)[0].value)


def test_crude_and_adjusted_equal_statsmodels():
    columns = stroke_columns(400)
    columns["noise"][:40] = np.nan
    table, ratios = odds_of(columns)
    terms = {
        "C(ward, Treatment('north'))": ["ward, east vs north", "ward, west vs north"],
        "smoker": ["smoker, yes vs no"],
        "I(age / 10)": ["age, per 10"],
        "noise": ["noise, per 1"],
    }
    for term, labels in terms.items():
        crude = [(*astuple(ratios[label].crude), ratios[label].crude_p) for label in labels]
        np.testing.assert_allclose(crude, statsmodels_ratios(columns, term), rtol=1e-4)
    labels = [label for own in terms.values() for label in own]
    adjusted = [(*astuple(ratios[label].adjusted), ratios[label].adjusted_p) for label in labels]
    np.testing.assert_allclose(adjusted, statsmodels_ratios(columns, " + ".join(terms)), rtol=1e-4)
    assert "360 of 400" in table.basis
    assert not table.warnings


def test_another_reference_level_turns_the_ratio_over():
    usual, turned = odds_of(stroke_columns())[1], odds_of(stroke_columns(), {"smoker": 1})[1]
    assert turned["smoker, no vs yes"].adjusted.value == pytest.approx(1 / usual["smoker, yes vs no"].adjusted.value)


def test_a_level_that_says_no_is_the_reference_however_rare():
    columns = stroke_columns()
    columns["ward"] = np.where(columns["ward"] == "west", "None", columns["ward"])
    assert "ward, north vs None" in odds_of(columns)[1]


def test_few_events_bring_a_warning_and_very_few_no_adjusted_ratio():
    table, ratios = odds_of(stroke_columns(60))
    assert "10 per term are advised" in table.warnings[0]
    assert np.isfinite(ratios["age, per 10"].adjusted.value)
    table, ratios = odds_of(stroke_columns(14))
    assert "Too few events for adjusted" in table.warnings[0]
    assert np.isnan([ratio.adjusted.value for ratio in ratios.values()]).all()


@pytest.mark.parametrize("n", [300, 20_000])
def test_a_level_of_one_class_is_not_estimable_and_spoils_no_other(n):
    columns = stroke_columns(n)
    coma = np.isin(np.arange(n), np.flatnonzero(columns["outcome"] == "yes")[:3])
    table, ratios = odds_of(columns | {"coma": coma * 1})
    rest = odds_of({name: values[~coma] for name, values in columns.items()})[1]
    assert np.isnan(ratios["coma, 1 vs 0"].adjusted.value)
    assert astuple(ratios["age, per 10"].adjusted) == pytest.approx(astuple(rest["age, per 10"].adjusted), rel=1e-4)
    assert "Not estimable" in table.basis


def test_complete_separation_gives_no_number():
    columns = stroke_columns()
    ratios = odds_of(columns | {"marker": (columns["outcome"] == "yes") * 9 + columns["noise"]})[1]
    assert np.isnan(next(ratio for ratio in ratios.values() if ratio.factor == "marker").crude.value)
    assert np.isnan([ratio.adjusted.value for ratio in ratios.values()]).all()


def test_neither_of_two_copies_is_given_the_effect():
    columns = stroke_columns()
    ratios = odds_of(columns | {"months": columns["age"] * 12})[1]
    assert np.isnan([ratios["age, per 10"].adjusted.value, ratios["months, per 100"].adjusted.value]).all()
    label = "smoker, yes vs no"
    assert ratios[label].adjusted.value == pytest.approx(odds_of(columns)[1][label].adjusted.value)


def test_a_factor_that_is_mostly_missing_does_not_shrink_the_adjusted_model():
    columns = stroke_columns()
    columns["noise"][:200] = np.nan
    table, ratios = odds_of(columns)
    assert "all 300" in table.basis
    assert "Too often missing to adjust for: noise" in table.basis
    assert ratios["noise, per 1"].n == 100


@pytest.mark.parametrize("slip", [1, 100, 1e6])
def test_a_wild_value_does_not_choose_the_unit(slip):
    sodium = np.random.default_rng(0).normal(140, 3, 200).round(1)
    troponin = np.where(np.arange(200) % 5, 0.01, 0.01 + sodium / 1000)
    sodium[0] *= slip
    troponin[0] *= slip
    assert (usual_unit(sodium), usual_unit(troponin)) == (1, 0.1)


@pytest.mark.parametrize(
    ("ratio", "text"),
    [
        ((1.5, 0.98, 12.34), "1.50 (0.98–12.3)"),
        ((1.004, 1.001, 1.008), "1.004 (1.001–1.008)"),
        ((9.9e135, 420, 1e200), ">999 (420–>999)"),
        ((0.02, 1e-9, 0.3), "0.020 (<0.001–0.300)"),
    ],
)
def test_a_ratio_is_printed_without_powers_of_ten(ratio, text):
    assert spell_ratio(Estimate(*ratio)) == text
