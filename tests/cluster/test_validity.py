import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import davies_bouldin_score, silhouette_score

from medclust_gui.cluster.advice import advise
from medclust_gui.cluster.agreement import count_table
from medclust_gui.cluster.cloud import Cloud
from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.comparison import dissent, matched_numbers, scores, timed_fits
from medclust_gui.cluster.distinct import distinct_items
from medclust_gui.cluster.elbow import knees
from medclust_gui.cluster.example_sets import OUTLIER, outlier_sets, simulated_sets
from medclust_gui.cluster.indices import davies_bouldin, xie_beni
from medclust_gui.cluster.settings import ALGORITHMS, ClusterSettings
from medclust_gui.cluster.stability import bootstrap_stability
from medclust_gui.cluster.sweep import growing_sweep, sweep
from medclust_gui.jobs.errors import UserError
from tests.cluster.builders import SEVEN, binary_table, blobs, fit_seven


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [("hcm", (0.3002, 0.0426)), ("fcm", (0.2704, 0.0296)), ("rcm", (0.3000, 0.0316)), ("rfcm", (0.2993, 0.0313))],
)
def test_indices_of_the_worked_example(algorithm, expected):
    cloud, fitted = Cloud.of(distinct_items(SEVEN)), fit_seven(algorithm)
    assert (davies_bouldin(cloud, fitted), xie_beni(cloud, fitted)) == pytest.approx(expected, abs=5e-5)


def test_indices_of_one_cluster_are_undefined():
    (found,) = scores(SEVEN, [fit_cmeans(SEVEN, ClusterSettings(clusters=1))])
    assert np.isnan([found.davies_bouldin, found.xie_beni, found.silhouette.score]).all()


@pytest.mark.parametrize(
    ("within", "expected"),
    [([100, 50, 40, 30, 12, 10, 9, 8], (2, 5)), ([100, 80, 60, 40, 20], ()), ([5, 5, 5], ()), ([9, 1], ())],
)
def test_knees(within, expected):
    assert knees(within) == expected


@pytest.mark.parametrize(("name", "count", "silhouette"), [(1, 2, 0.78), (2, 3, 0.77), (3, 3, 0.78), (4, 5, 0.785)])
def test_the_sweep_finds_the_simulated_counts(name, count, silhouette):
    found = sweep(simulated_sets()[f"Set {name}"].points, ClusterSettings("hcm"))
    advice = advise(found)
    assert advice.choices["elbow"] == advice.choices["silhouette"] == count
    assert found.at(count).silhouette_score == pytest.approx(silhouette, abs=0.02)
    assert advice.headline == (
        f"The indices agree on {count} clusters." if count > 2 else "The indices offer only 2 clusters."
    )


def test_a_sweep_grows_point_by_point_into_the_clusterings_of_single_fits():
    items, _ = blobs(3500, 4, 4, apart=2)
    stages = list(growing_sweep(items, ClusterSettings(), most=5))
    assert [(len(stage.points), stage.complete) for stage in stages] == [(n, False) for n in (1, 2, 3, 4)] + [(4, True)]
    point, single = stages[-1].at(4), fit_cmeans(items, ClusterSettings(clusters=4))
    assert_array_equal(point.clustering.centres, single.centres)
    assert_array_equal(point.clustering.labels, single.labels)
    assert point.silhouette_score == pytest.approx(silhouette_score(items, single.labels))
    assert stages[-1].within[0] == pytest.approx(items.var(axis=0).sum() * len(items))


@pytest.mark.parametrize("seed", range(5))
def test_the_elbow_never_rises_even_from_one_poor_start(seed):
    items = np.random.default_rng(seed).normal(size=(40, 6))
    assert (np.diff(sweep(items, ClusterSettings("hcm", restarts=1), most=20).within) < 0).all()


def test_a_sweep_ends_where_the_items_do():
    assert [point.clusters for point in sweep(np.array([1, 2, 8, 9, 20]), ClusterSettings()).points] == [2, 3, 4]


@pytest.mark.parametrize(("items", "cause"), [([3, 3, 3], "same value"), ([1, 2], "At least 3"), ([1, np.nan], "NaN")])
def test_a_sweep_of_unusable_items_says_why(items, cause):
    with pytest.raises(UserError, match=cause):
        sweep(np.array(items), ClusterSettings())


def test_advice_on_noise_says_that_the_indices_disagree_and_the_groups_are_weak():
    advice = advise(sweep(np.random.default_rng(0).normal(size=(300, 10)), ClusterSettings("hcm")))
    assert advice.headline.startswith("The indices disagree")
    assert "blend into one another" in advice.text


def test_collapsed_clusterings_are_never_advised():
    advice = advise(sweep(binary_table()[:400], ClusterSettings("fcm", fuzzifier=2), most=4))
    assert set(advice.choices) <= {"elbow"}
    assert "With 2, 3 and 4 clusters the centres ran together" in advice.text


def test_true_clusters_are_stable_and_cuts_through_a_round_cloud_are_not():
    rng = np.random.default_rng(0)
    items = np.vstack([rng.normal(size=(200, 6)), rng.normal(30, 0.2, (60, 6))])
    settings = ClusterSettings("hcm", 5, restarts=2)
    found = bootstrap_stability(items, fit_cmeans(items, settings), settings, draws=20)
    assert found.jaccard[-1] == 1
    assert found.verdicts[-1] == "stable"
    assert "stable" not in found.verdicts[:-1]
    assert 0.3 < found.adjusted_rand < 0.8


def test_a_cluster_that_rests_on_one_emphasised_item_is_not_stable():
    items, settings = np.vstack([blobs(100, 2, 1)[0], [[60, 60]]]), ClusterSettings("hcm", 2)
    weights = np.append(np.ones(100), 50)
    fitted = fit_cmeans(items, settings, weights)
    assert bootstrap_stability(items, fitted, settings, weights).jaccard[1] == 1
    assert bootstrap_stability(items, fitted, settings, weights, weights_are_counts=False).jaccard[1] < 0.9


def test_stability_copes_with_draws_that_cannot_fill_every_cluster():
    items, settings = np.array([0, 5, 9]), ClusterSettings()
    assert 0.5 < bootstrap_stability(items, fit_cmeans(items, settings), settings).jaccard.mean() < 1


def test_stability_of_very_many_items_comes_from_a_sample(monkeypatch):
    monkeypatch.setattr("medclust_gui.cluster.stability.LARGEST_SAMPLE", 300)
    items, settings = blobs(2000, 3, 3, seed=3)[0], ClusterSettings()
    found = bootstrap_stability(items, fit_cmeans(items, settings), settings, draws=5)
    assert (found.sampled, found.verdicts) == (True, ("stable",) * 3)


def test_the_four_algorithms_equal_single_fits_and_are_scored_as_scikit_learn_does():
    items, _ = blobs(900, 3, 4, apart=1.5)
    fits = [fitted for fitted, _ in timed_fits(items, ClusterSettings())]
    for algorithm, fitted, found in zip(ALGORITHMS, fits, scores(items, fits), strict=True):
        assert_array_equal(fitted.centres, fit_cmeans(items, ClusterSettings(algorithm)).centres)
        assert found.davies_bouldin == pytest.approx(davies_bouldin_score(items, fitted.labels))
        assert found.silhouette.score == pytest.approx(silhouette_score(items, fitted.labels))


def test_matching_and_dissent():
    reference, labels = np.array([0, 0, 0, 1, 1]), np.array([2, 2, 1, 0, 0])
    numbers = matched_numbers(count_table(labels, reference))
    assert numbers.tolist() == [1, 2, 0]
    assert dissent([reference, numbers[labels], np.array([0, 1, 1, 1, 1])]).tolist() == [0, 1, 2, 0, 0]


@pytest.mark.parametrize(
    ("name", "size", "biases"),
    [
        ("X-32", 32, (0.786, 0.566, 0.949, 1.016, 0.109)),
        ("X-32b", 32, (0.667, 0.772, 0.800, 0.663, 0.663)),
        ("X-45", 45, (0.499, 0.345, 0.570, 0.692, 0.116)),
        ("X-70", 70, (0.410, 0.479, 0.481, 0.607, 0.543)),
    ],
)
def test_prototype_bias(name, size, biases):
    example = outlier_sets()[name]
    trials = [*map(ClusterSettings, ALGORITHMS), ClusterSettings("rfcm", w_low=0.99)]
    assert len(example.points) == size
    assert_allclose([example.prototype_bias(example.fit_from_truth(trial)) for trial in trials], biases, atol=6e-4)


@pytest.mark.parametrize("name", ["X-32", "X-45"])
def test_rough_methods_doubt_the_outliers_in_between(name):
    example = outlier_sets()[name]
    assert example.fit_from_truth(ClusterSettings("rfcm")).boundary[example.classes == OUTLIER].all()
