from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from medclust_gui.cohort.risk import models
from medclust_gui.cohort.risk.analysis import analyse_risk
from medclust_gui.cohort.risk.settings import RiskSettings
from medclust_gui.cohort.roles import table_from
from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress
from tests.cohort.prediction.builders import OUTCOME, stroke_columns, stroke_table

QUICK = RiskSettings(repeats=1)
EACH_ROW = replace(OUTCOME, per_patient="each")


def areas(analysis):
    return np.array([model.scores.auc.value for model in (*analysis.models, *analysis.single_factor_models)])


def test_the_true_factors_are_found_and_no_others():
    found = analyse_risk(stroke_table(2000), OUTCOME, QUICK)
    assert [each.factor for each in found.comparisons if each.differs] == ["age", "smoker"]
    assert found.measured_by_p == ["age", "noise"]
    age = found.odds[0].ratios[0].adjusted
    assert age.low < np.exp(10 / 8) < age.high
    assert all(model.scores.auc.low > 0.6 for model in found.models)
    alone = {model.inputs: model.scores.auc for model in found.single_factor_models if model.classifier == "MLP"}
    assert alone["noise"].low < 0.5 < alone["age"].low


def test_shuffled_targets_score_at_chance():
    columns, found = stroke_columns(120), []
    for seed in range(12):
        shuffled = np.random.default_rng(seed).permutation(columns["outcome"])
        found.append(analyse_risk(table_from(columns | {"outcome": shuffled}), OUTCOME, QUICK))
    assert np.mean([areas(each) for each in found], axis=0) == pytest.approx(0.5, abs=0.06)
    assert np.mean([model.scores.verdict.startswith("No better") for each in found for model in each.models]) > 0.85


def test_the_order_of_rows_changes_nothing():
    columns = stroke_columns(150)
    by_class = np.argsort(columns["outcome"], kind="stable")
    usual = analyse_risk(table_from(columns), OUTCOME, QUICK)
    ordered = analyse_risk(table_from({name: values[by_class] for name, values in columns.items()}), OUTCOME, QUICK)
    assert areas(ordered).tolist() == areas(usual).tolist()
    assert ordered.odds == usual.odds


def test_repeated_visits_cannot_vouch_for_each_other():
    rng = np.random.default_rng(0)
    visits = np.repeat(np.arange(80), 4)
    columns = {name: rng.normal(size=80)[visits] + rng.normal(0, 0.01, 320) for name in ("a", "b", "c")}
    columns["outcome"] = visits % 2
    unlinked = analyse_risk(table_from(columns), OUTCOME, QUICK)
    linked = analyse_risk(table_from(columns | {"patient id": [f"P{number}" for number in visits]}), EACH_ROW, QUICK)
    assert linked.models[1].scores.auc.value < 0.6 < 0.7 < unlinked.models[1].scores.auc.value
    assert (linked.n_rows, linked.sizes) == (320, (40, 40))


def test_repeated_visits_give_one_table_1_in_any_order():
    columns = stroke_columns(240) | {"patient id": np.arange(240) // 3}
    forward, backward = (
        analyse_risk(table_from({name: values[::step] for name, values in columns.items()}), EACH_ROW, QUICK)
        for step in (1, -1)
    )
    assert sum(forward.sizes) == 80
    assert forward.odds == backward.odds
    assert [each.test for each in forward.comparisons] == [each.test for each in backward.comparisons]


@pytest.mark.parametrize(("shared", "beside"), [("Surname", "no"), ("site id", "no"), ("Name", "Patient ID")])
def test_patients_who_share_a_name_or_a_site_stay_apart(shared, beside):
    table = stroke_table(100, **{shared: [f"N{row % 40}" for row in range(100)], beside: np.arange(100)})
    assert sum(analyse_risk(table, OUTCOME, QUICK).sizes) == 100


def test_zeros_that_may_be_gaps_make_a_result_provisional_until_they_are_settled():
    table = stroke_table(100, insulin=np.where(np.arange(100) % 4, 60 + np.arange(100) % 37, 0))
    assert analyse_risk(table, OUTCOME, QUICK).caveats.codes == ("insulin=0",)
    for settled in ({"missing": ("likely",)}, {"real": ("insulin=0",)}, {"ignore": ("insulin",)}):
        assert not analyse_risk(table, replace(OUTCOME, **settled), QUICK).caveats.preface


def test_a_held_out_row_has_no_part_in_what_is_learnt(monkeypatch):
    learnt = []
    make_fold = models.make_fold
    monkeypatch.setattr(models, "make_fold", lambda train, *rest: learnt.append(train) or make_fold(train, *rest))
    analyse_risk(stroke_table(100), replace(OUTCOME, columns=("age", "noise")), QUICK)
    assert len(learnt) == 20
    assert max(np.abs(train.mean(axis=0)).max() for train in learnt) < 1e-9  # centred on the training rows alone


@pytest.mark.parametrize("method", ["folds", "jackknife", "draws"])
def test_several_classes_and_rows_without_a_target(method):
    columns = stroke_columns(60)
    outcome = np.array(["young", "middle", "old"], object)[np.digitize(columns["age"] + 6 * columns["noise"], [60, 70])]
    outcome[:4] = None
    found = analyse_risk(table_from(columns | {"outcome": outcome}), OUTCOME, replace(QUICK, validation=method))
    assert "4 rows left out: outcome is missing." in found.notes
    assert [odds.event for odds in found.odds] == ["middle", "old", "young"]
    assert found.models[0].scores.auc.value > 0.8
    assert np.isnan(found.models[0].scores.sensitivity.value)


def test_reference_levels_are_chosen_by_name():
    found = analyse_risk(stroke_table(100), OUTCOME, replace(QUICK, reference=("ward=West",)))
    assert [ratio.contrast for ratio in found.odds[0].ratios[-2:]] == ["east vs west", "north vs west"]
    for rule, cause in [("ward=south", "no value"), ("age=60", "is measured")]:
        with pytest.raises(UserError, match=cause):
            analyse_risk(stroke_table(100), OUTCOME, replace(QUICK, reference=(rule,)))


def test_it_can_be_cancelled_while_models_are_fitted():
    stop = Event()
    progress = Progress(lambda done, _: done > 0.2 and stop.set(), stop)
    with pytest.raises(Cancelled):
        analyse_risk(stroke_table(), OUTCOME, RiskSettings(), progress)


def test_a_single_factor_is_scored_on_the_patients_who_have_it():
    events, rng = stroke_columns(400)["outcome"] == "yes", np.random.default_rng(1)
    drawn = rng.random(400) < 0.25
    marker = np.where(drawn, rng.normal(2.4 * events).round(2), np.nan)
    rare = np.where(events & (np.arange(400) < 40), rng.normal(size=400).round(2), np.nan)
    found = analyse_risk(stroke_table(400, marker=marker, rare=rare), OUTCOME, QUICK).single_factor_models
    alone = {model.inputs: model for model in found if model.classifier == "Logistic regression"}
    assert alone["marker"].scores.auc.value == pytest.approx(roc_auc_score(events[drawn], marker[drawn]), abs=0.02)
    assert (alone["marker"].n_patients, alone["age"].n_patients) == (drawn.sum(), 400)
    assert np.isnan(alone["rare"].scores.auc.value)  # known in one class only


def test_an_adjustment_set_and_units_equal_statsmodels_and_leave_table_1_alone():
    columns = stroke_columns()
    settings = replace(QUICK, baseline=("smoker", "noise"), adjust=("AGE",), unit=("age=5",))
    found = analyse_risk(table_from(columns), OUTCOME, settings)
    assert [each.factor for each in found.comparisons] == ["smoker", "noise"]
    ratios = {ratio.label: ratio.adjusted.value for ratio in found.odds[0].ratios}

    def peer(*terms):
        fit = sm.Logit(columns["outcome"] == "yes", sm.add_constant(np.column_stack(terms))).fit(disp=False)
        return pytest.approx(np.exp(fit.params[1]))

    age = columns["age"] / 5
    assert ratios == {
        "smoker, yes vs no": peer(columns["smoker"] == "yes", age),
        "noise, per 1": peer(columns["noise"], age),
        "age, per 5": peer(age),
    }
