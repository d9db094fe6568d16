from dataclasses import astuple, replace

import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg

from medclust_gui.cohort.risk.analysis import analyse_risk
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.jobs.errors import UserError
from tests.cohort.prediction.builders import followed_columns
from tests.cohort.survival.test_kaplan_meier import PLACEBO, TREATED

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

QUICK = RiskSettings(repeats=1, folds=2)
COLUMNS = followed_columns()
DIED = COLUMNS["died"] == "yes"


def survival(columns, time=("days",), target="died", **settings):
    return analyse_risk(
        table_from(columns), TableSettings(target=target, time=time), replace(QUICK, **settings)
    ).survival


def adjusted(found):
    return np.array([(*astuple(each.adjusted), each.adjusted_p) for each in found.hazards.ratios])


def peer(*terms, ties="efron"):
    fit = PHReg(COLUMNS["days"], np.column_stack(terms), DIED, ties=ties).fit()
    return np.column_stack([np.exp(fit.params), np.exp(fit.conf_int()), fit.pvalues])


@pytest.mark.parametrize(("ties", "ratio"), [("efron", 4.817), ("breslow", 4.523)])
def test_the_leukaemia_trial_gives_its_textbook_hazard_ratio(ties, ratio):
    weeks = np.array(TREATED + PLACEBO)
    found = survival({"placebo": np.repeat([0, 1], 21), "days": abs(weeks), "died": (weeks > 0) * 1}, ties=ties)
    assert found.hazards.ratios[0].crude.value == pytest.approx(ratio, abs=0.001)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_crude_and_adjusted_equal_statsmodels(ties):
    found = survival(COLUMNS, ties=ties)
    terms = [COLUMNS["age"] / 10, COLUMNS["smoker"] == "yes", COLUMNS["noise"]]
    assert [each.label for each in found.hazards.ratios] == ["age, per 10", "smoker, yes vs no", "noise, per 1"]
    np.testing.assert_allclose(adjusted(found), peer(*terms, ties=ties), rtol=1e-5)
    crude = [(*astuple(each.crude), each.crude_p) for each in found.hazards.ratios]
    np.testing.assert_allclose(crude, [peer(term * 1.0, ties=ties)[0] for term in terms], rtol=1e-5)
    assert not found.hazards.warnings


def test_a_level_without_events_has_no_ratio_and_spoils_no_other():
    spared = np.isin(np.arange(len(DIED)), np.flatnonzero(~DIED)[:8])
    found = adjusted(survival(COLUMNS | {"spared": spared * 1}))
    rest = adjusted(survival({name: values[~spared] for name, values in COLUMNS.items()}))
    assert np.isnan(found[3]).all()
    np.testing.assert_allclose(found[:3], rest, rtol=1e-3)


def test_a_wild_value_does_not_derail_the_fit():
    marker = np.exp(2.5 * COLUMNS["age"] / 12 + COLUMNS["noise"]).round()
    ratio = survival(COLUMNS | {"marker": marker}, unit=("marker=1e7",)).hazards.ratios[-1].crude
    model = PHReg(COLUMNS["days"], marker[:, None] / 1e7, DIED, ties="efron")
    best, near, far = (model.loglike(np.log([ratio.value]) * factor) for factor in (1, 0.99, 1.01))
    assert best > max(near, far)


def test_an_effect_that_turns_round_is_called_not_proportional():
    early = np.where(DIED, COLUMNS["days"] < np.median(COLUMNS["days"][DIED]), COLUMNS["noise"] > 0)
    (warning,) = survival(COLUMNS | {"surgery": (early ^ (COLUMNS["noise"] > 1.2)) * 1}).hazards.warnings
    assert "not proportional for surgery (" in warning


def dated():
    start = np.datetime64("2020-01-01") + np.arange(len(DIED))
    end = start + COLUMNS["days"].astype(int)
    factors = {name: COLUMNS[name] for name in ("age", "smoker", "noise")}
    return factors | {"admitted": start.astype(str)}, end.astype(str)


def test_dates_give_what_their_differences_give():
    (columns, end), expected = dated(), adjusted(survival(COLUMNS))
    both = columns | {"last seen": end, "died": COLUMNS["died"]}
    np.testing.assert_allclose(adjusted(survival(both, ("admitted", "last seen"))), expected)
    apart = columns | {"last seen": np.where(DIED, "", end), "date of death": np.where(DIED, end, "")}
    np.testing.assert_allclose(adjusted(survival(apart, ("admitted,last seen",), "date of death")), expected)
    closed = survival(apart, ("admitted", "2030-01-01"), "date of death").follow_up.everyone
    assert (closed.n, closed.n_events) == (len(DIED), DIED.sum())
    assert closed.steps[0, -1] > 3600


def test_survivors_without_an_end_of_follow_up_are_not_silently_dropped():
    columns, end = dated()
    with pytest.raises(UserError, match=r"Only 0 of the .* without the event"):
        survival(columns | {"date of death": np.where(DIED, end, "")}, ("admitted",), "date of death")


def test_unusable_times_are_counted():
    days = COLUMNS["days"].copy()
    days[:3], days[3] = np.nan, -4
    found = survival(COLUMNS | {"days": days}).follow_up
    assert found.everyone.n == len(days) - 4
    assert sum(int(note.split()[0]) for note in found.notes) == 4


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"time": ("smoker",)}, "holds no lengths"),
        ({"time": ("died",)}, "holds no lengths"),
        ({"time": ("dys",)}, "Did you mean days"),
        ({"target": "ward"}, "two classes"),
        ({"curves": ("days",)}, "no survival curves"),
    ],
)
def test_what_cannot_be_followed_is_refused(choices, cause):
    with pytest.raises(UserError, match=cause):
        survival(COLUMNS | {"ward": np.resize([*"abc"], len(DIED))}, **choices)
