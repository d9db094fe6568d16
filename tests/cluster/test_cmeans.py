import subprocess
import sys
import tracemalloc
from threading import Event

import numpy as np
import pytest
import skfuzzy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

from medclust_gui.cluster.cmeans import COLLAPSED, fit_cmeans
from medclust_gui.cluster.settings import ALGORITHMS, ClusterSettings
from medclust_gui.jobs.errors import Cancelled, UserError
from medclust_gui.jobs.progress import Progress
from tests.cluster.builders import SEVEN, SEVEN_WEIGHTS, binary_table, blobs, fit_seven

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


@pytest.mark.parametrize(
    ("algorithm", "one_step", "final", "weighted"),
    [
        ("hcm", (1.95, 9), (1.95, 9), (1.4, 9.1429)),
        ("fcm", (1.3513, 8.7325), (1.3950, 8.7475), (1.0300, 9.0224)),
        ("rcm", (1.38, 8.58), (1.38, 8.58), (1.23, 8.7086)),
        ("rfcm", (1.3753, 8.5847), (1.3903, 8.5682), (1.2359, 8.7024)),
    ],
)
def test_worked_example(algorithm, one_step, final, weighted):
    assert_allclose(fit_seven(algorithm, max_iter=1).centres[:, 0], one_step, atol=5e-5)
    assert_allclose(fit_seven(algorithm, SEVEN_WEIGHTS).centres[:, 0], weighted, atol=5e-5)
    fitted = fit_seven(algorithm)
    assert_allclose(fitted.centres[:, 0], final, atol=5e-5)
    assert SEVEN[fitted.boundary].tolist() == ([4.8] if algorithm.startswith("r") else [])
    assert fitted.stop_reason == "converged"


def test_approximations_and_memberships_of_the_worked_example():
    fitted = fit_seven("rcm")
    assert SEVEN[fitted.lower(0)].tolist() == [0, 1, 2]
    assert SEVEN[fitted.upper(1)].tolist() == [4.8, 8, 9, 10]
    assert fitted.memberships(SEVEN)[:, 0].tolist() == [1, 1, 1, 0.5, 0, 0, 0]
    assert_allclose(fitted.thresholds, [4.98])
    on_the_start = fit_cmeans(np.array([1, 9]), ClusterSettings("fcm", 2))
    assert_allclose(on_the_start.memberships(SEVEN)[:, 0], [0.9878, 1, 0.98, 0.5499, 0.02, 0, 0.0122], atol=5e-5)


@pytest.mark.parametrize("fuzzifier", [1.3, 2, 3])
@pytest.mark.parametrize("width", [1, 5])
def test_fcm_agrees_with_scikit_fuzzy(width, fuzzifier):
    items, _ = blobs(5000, width, 3, apart=8, seed=4)
    fitted = fit_cmeans(items, ClusterSettings("fcm", 3, fuzzifier), tol=1e-10)
    centres, memberships, _, _, objective, *_ = skfuzzy.cmeans(items.T, 3, fuzzifier, 1e-9, 1000, seed=0)
    order = centres[:, 0].argsort()
    assert_allclose(fitted.centres, centres[order], atol=1e-6)
    assert_allclose(fitted.memberships(items), memberships[order].T, atol=1e-6)
    assert fitted.history[-1] == pytest.approx(objective[-1])


def test_fcm_on_a_large_table_still_ends_in_double_precision():
    items, _ = blobs(17_000, 24, 4, apart=2)
    centres = skfuzzy.cmeans(items.T, 4, 2, 1e-11, 200, seed=0)[0]
    fitted = fit_cmeans(items, ClusterSettings("fcm", 4), tol=1e-12)
    assert_allclose(fitted.centres, centres[centres[:, 0].argsort()], rtol=0, atol=1e-9)
    counted = fit_cmeans(items, ClusterSettings("fcm", 4, max_iter=20), tol=0)
    assert counted.n_iter == 20
    assert_allclose(counted.centres, fitted.centres, rtol=0, atol=1e-7)


@pytest.mark.parametrize("width", [1, 6])
def test_hcm_agrees_with_kmeans_from_the_same_start(width):
    items, _ = blobs(6000, width, 7, apart=1.5)
    weights = np.random.default_rng(0).integers(1, 5, len(items))
    fitted = fit_cmeans(items, ClusterSettings("hcm"), weights, start=items[:4], tol=1e-12)
    peer = KMeans(4, init=items[:4], n_init=1, tol=0).fit(items, sample_weight=weights)
    assert_allclose(fitted.centres, peer.cluster_centers_[peer.cluster_centers_[:, 0].argsort()], atol=1e-9)
    assert fitted.history[-1] == pytest.approx(peer.inertia_)


@pytest.mark.parametrize("seed", range(3))
def test_starts_chosen_on_a_sample_do_as_well_as_kmeans_on_everything(seed):
    items, _ = blobs(12_000, 10, 12, apart=1.5, seed=seed)
    ours = fit_cmeans(items, ClusterSettings("hcm", 8)).history[-1]
    with threadpool_limits(1):  # its threads wait for each other by spinning, which crawls on a busy machine
        assert ours < 1.01 * KMeans(8, n_init=10, random_state=0).fit(items).inertia_


def test_a_rare_far_group_gets_its_cluster():
    items, _ = blobs(60_000, 8, 3)
    items[:12] += 150
    labels = fit_cmeans(items.astype(np.float32), ClusterSettings("hcm", 4)).labels
    assert np.flatnonzero(labels == labels[0]).tolist() == list(range(12))


@each_algorithm
@pytest.mark.parametrize(("width", "dtype"), [(1, np.int16), (1, np.float64), (3, np.float64), (7, np.float32)])
def test_row_order_and_repetition_change_nothing(algorithm, width, dtype):
    rng = np.random.default_rng(1)
    items = (blobs(4000, width, 5, apart=2)[0] * 10).astype(dtype)
    counts = rng.integers(0, 4, len(items))
    picks = rng.permutation(np.repeat(np.arange(len(items)), counts))
    settings = ClusterSettings(algorithm, 4)
    weighted, repeated = fit_cmeans(items, settings, counts), fit_cmeans(np.asfortranarray(items[picks]), settings)
    assert_array_equal(weighted.centres, repeated.centres)
    assert_array_equal(weighted.labels[picks], repeated.labels)
    assert_array_equal(weighted.boundary[picks], repeated.boundary)


def test_rows_that_differ_far_below_their_largest_value_stay_distinct():
    items = np.array([[1e15, 0], [1e15, 1e-3], [1e15, 0], [1e15, 1e-3]])
    assert fit_cmeans(items, ClusterSettings("hcm", 2)).labels.tolist() == [0, 1, 0, 1]


def test_thread_count_changes_nothing(monkeypatch):
    items = blobs(140_000, 6, 5, apart=2)[0].astype(np.float32)
    fits = []
    for threads in (1, 3):
        monkeypatch.setattr("os.cpu_count", lambda count=threads: count)
        with threadpool_limits(threads):
            before = threadpool_info()
            fits.append(fit_cmeans(items, ClusterSettings("rfcm", 4, max_iter=5)))
            assert threadpool_info() == before
    assert_array_equal(fits[0].centres, fits[1].centres)
    assert_array_equal(fits[0].labels, fits[1].labels)


def test_single_precision_items_are_copied_once_at_most():
    items = blobs(100_000, 48, 4)[0].astype(np.float32)
    tracemalloc.start()
    fit_cmeans(items, ClusterSettings("rfcm", 4))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.7 * items.nbytes


def test_rcm_without_a_boundary_is_hcm():
    items, _ = blobs(500, 3, 4, apart=1)
    rough = fit_cmeans(items, ClusterSettings("rcm", 4, delta=0))
    assert_allclose(rough.centres, fit_cmeans(items, ClusterSettings("hcm", 4)).centres, atol=1e-12)


def test_a_cycle_ends_in_its_best_state():
    fitted = fit_cmeans(np.array([0, 1, 2, 3, 8, 13]), ClusterSettings("rfcm"), start=np.array([0, 3, 13]))
    assert fitted.stop_reason == "cycle"
    assert_allclose(fitted.centres[:, 0], [0.640, 3.09, 12.5], atol=3e-3)
    assert_allclose(sorted(fitted.history[-2:]), [22.24, 22.65], atol=5e-3)


def test_no_tolerance_runs_every_iteration_and_the_objective_never_rises():
    fitted = fit_cmeans(blobs(800, 2, 6, apart=2)[0], ClusterSettings("fcm", 4, max_iter=7), tol=0)
    assert (fitted.n_iter, fitted.stop_reason) == (7, "limit")
    assert (np.diff(fitted.history) < 0).all()


@pytest.mark.parametrize("algorithm", ["hcm", "rcm", "rfcm"])
def test_an_empty_cluster_moves_to_the_farthest_item(algorithm):
    fitted = fit_cmeans(np.array([0, 1, 10, 11, 30]), ClusterSettings(algorithm), start=np.array([0, 10, 1000]))
    assert fitted.labels.tolist() == [0, 0, 1, 1, 2]


@pytest.mark.parametrize("algorithm", ["fcm", "rfcm"])
def test_collapse_lowers_an_automatic_fuzzifier_and_warns_of_a_fixed_one(algorithm):
    table = binary_table()
    automatic = fit_cmeans(table, ClusterSettings(algorithm, 7))
    assert automatic.fuzzifier < 1.5
    assert COLLAPSED not in automatic.notes
    assert f"lowered to {automatic.fuzzifier:g}" in automatic.notes[0]
    assert automatic.boundary.mean() <= 0.5
    assert np.bincount(automatic.labels).min() > 100
    assert COLLAPSED in fit_cmeans(table, ClusterSettings(algorithm, 7, fuzzifier=2)).notes


def test_close_clusters_beside_a_far_one_are_no_collapse():
    fitted = fit_cmeans(np.array([0, 0.1, 1, 1.1, 5000, 5000.1]), ClusterSettings("fcm", 3))
    assert (fitted.fuzzifier, fitted.notes) == (2, ())


@each_algorithm
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(algorithm, scale, offset):
    items, settings = blobs(300, 3, 3, seed=3)[0], ClusterSettings(algorithm)
    assert_array_equal(fit_cmeans(items * scale + offset, settings).labels, fit_cmeans(items, settings).labels)


@given(
    items=arrays(np.float64, st.tuples(st.integers(1, 25), st.integers(1, 3)), elements=st.integers(-6, 6)),
    algorithm=st.sampled_from(list(ALGORITHMS)),
    clusters=st.integers(1, 5),
    fuzzifier=st.sampled_from([None, 1.01, 1.05, 10]),
    dtype=st.sampled_from([np.float32, np.float64, np.int8]),
)
@pytest.mark.filterwarnings("error")
def test_any_fit_is_sound(items, algorithm, clusters, fuzzifier, dtype):
    clusters = min(clusters, len(np.unique(items, axis=0)))
    fitted = fit_cmeans(items.astype(dtype), ClusterSettings(algorithm, clusters, fuzzifier))
    distances = np.linalg.norm(items[:, None] - fitted.centres, axis=2)
    assert_allclose(distances[np.arange(len(items)), fitted.labels] ** 2, distances.min(axis=1) ** 2, atol=1e-3)
    assert_allclose(fitted.memberships(items.astype(dtype)).sum(axis=1), 1, atol=1e-5)
    assert (np.diff(fitted.centres[:, 0]) > -1e-4).all()
    assert ((fitted.second != fitted.labels) == (clusters > 1)).all()


@pytest.mark.parametrize(
    ("items", "weights", "cause"),
    [
        ([1, 2, np.nan, 4], None, "NaN"),
        ([[1, 2], [np.inf, 0], [3, 3]], None, "infinite"),
        ([1, 2, 1e200], None, "Scale them down"),
        ([], None, "nothing to cluster"),
        (["a", "b"], None, "numbers"),
        ([5, 5, 5, 5], None, "same value"),
        ([1, 2, 2, 1], None, "only 2 distinct items"),
        ([1, 2, 3], [1, 1, 0], "only 2 distinct items"),
        ([1, 2, 3], [1, -1, 1], "not negative"),
        ([1, 2, 3], [0, 0, 0], "zero"),
        ([1, 2, 3], [1, 1], "one weight for each"),
    ],
)
def test_unusable_items_get_their_cause(items, weights, cause):
    with pytest.raises(UserError, match=cause):
        fit_cmeans(np.array(items), ClusterSettings(), weights)


def test_a_fit_can_be_cancelled():
    stop = Event()
    with pytest.raises(Cancelled):
        fit_cmeans(blobs(500, 2, 3)[0], ClusterSettings(), progress=Progress(lambda *_: stop.set(), stop))


def test_the_engine_loads_neither_scikit_learn_nor_scipy():
    code = "import sys, medclust_gui.cluster.sweep; sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
