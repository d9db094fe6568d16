"""Validity and comparison on whole cases, in Python and on the command line."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score

from medclust_gui.cli.main import main
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows import validity
from medclust_gui.workflows.comparison import adopting_run, compare_algorithms, compare_runs, run_titles
from medclust_gui.workflows.opening import open_demo
from tests.exported import read_rows

each_kind = pytest.mark.parametrize("kind", ["ct", "eeg", "table"])


@cache
def demo(kind):
    return open_demo(kind, "").analysed()


@each_kind
def test_a_point_of_the_sweep_is_the_result_of_setting_that_count(kind):
    study = demo(kind)
    sweep = next(stage for stage in validity.sweep_of(study) if stage.at(4))
    adopted = validity.adopting_count(study, sweep, 4)
    assert not adopted.state.stale
    assert_array_equal(adopted.labels, study.with_settings(clusters=4).analysed().labels)


def test_a_sweep_is_not_adopted_over_settings_that_are_still_waiting():
    study = demo("table")
    waiting = validity.adopting_count(study.with_settings(algorithm="hcm"), next(validity.sweep_of(study)), 2)
    assert waiting.state.stale
    assert (waiting.state.settings.algorithm, waiting.state.settings.clusters) == ("hcm", 2)


def test_silhouettes_follow_the_experts_merge():
    merged = demo("table").merged([0, 1])
    expected = silhouette_score(merged.run.prepared.space, merged.partition.labels)
    assert validity.silhouette_of(merged).score == pytest.approx(expected, abs=1e-5)


def test_the_histogram_of_a_scan_changes_colour_at_the_thresholds():
    study = demo("ct")
    found = validity.histogram_of(study)
    assert found.along == "HU"
    assert_allclose(found.shares.sum(axis=1), validity.cluster_shares(study), atol=1e-3)
    for cluster, threshold in enumerate(found.thresholds):
        assert not found.shares[cluster, found.edges[:-1] > threshold].any()
        assert not found.shares[cluster + 1, found.edges[1:] < threshold].any()


@pytest.mark.parametrize("kind", ["ct", "eeg"])
def test_the_disputed_share_is_what_the_pages_show(kind):
    comparison = compare_algorithms(demo(kind))
    labels = np.concatenate([comparison.labels_on(page) for page in range(comparison.places.pages)], axis=1)
    labels = labels[:, labels[0] >= 0]
    assert 0 < comparison.disputed == pytest.approx((labels != labels[0]).any(axis=0).mean(), abs=0.003)
    assert comparison.reference.run is demo(kind).run
    assert comparison.reference.agreement == pytest.approx(1)


def test_runs_on_differently_denoised_scans_are_compared_voxel_by_voxel():
    study = demo("ct")
    raw = study.with_settings(denoiser="none").analysed()
    runs = [study.run, raw.run]
    comparison = compare_runs(raw, runs, run_titles(runs))
    tissue = [np.isin(each.labels, (2, 3, 4)) for each in (study, raw)]
    differing = (study.labels != raw.labels)[tissue[0] & tissue[1]].mean()
    assert comparison.disputed == pytest.approx(differing, abs=0.01)
    assert "cannot be ranked" in comparison.verdict
    assert comparison.contenders[1].title.startswith("Run 2: RFCM, 3 clusters, denois")
    assert_array_equal(adopting_run(raw, study.run).analysed().labels, study.labels)


def test_further_clusters_get_colours_of_their_own():
    few = demo("table")
    many = few.with_settings(clusters=5).analysed()
    comparison = compare_runs(many, [few.run, many.run], ["few", "many"])
    assert len(set(comparison.colours)) == 5
    assert comparison.colours[: len(few.partition.clusters)] == tuple(few.kind.colours(few))
    expected = adjusted_rand_score(few.partition.labels, many.partition.labels)
    assert comparison.contenders[1].adjusted_rand == pytest.approx(expected)


def test_runs_that_share_no_channel_cannot_be_compared():
    study = demo("eeg")
    other = study.with_settings(montage="bipolar" if study.run.settings.montage != "bipolar" else "average").analysed()
    with pytest.raises(UserError, match="share no"):
        compare_runs(other, [study.run, other.run], ["one", "other"])


def test_the_command_line_writes_tables_plots_and_figures(tmp_path, capsys):
    assert main(["table", "demo", "-o", str(tmp_path), "--algorithm", "hcm", "--validity", "--compare"]) == 0
    folder, patients = tmp_path / "demo", demo("table").run.prepared
    space = patients.space
    labels = np.array([row["cluster"] for row in read_rows(folder / "clusters.csv")])[patients.cohort.rows]
    summary, sweep = json.loads((folder / "summary.json").read_text()), read_rows(folder / "validity" / "sweep.csv")
    assert [row["clusters"] for row in sweep] == [str(count) for count in range(1, 13)]
    assert (sweep[0]["silhouette"], summary["validity"]["sweep"][0]["silhouette"]) == ("n/a", None)
    at_the_result = sweep[summary["n_clusters"] - 1]
    assert float(at_the_result["silhouette"]) == pytest.approx(silhouette_score(space, labels), abs=1e-5)
    assert summary["validity"]["verdict"] in capsys.readouterr().out
    results = summary["compare"]["results"]
    assert [result["result"] for result in results] == ["HCM", "FCM", "RCM", "RFCM"]
    assert results[0]["davies_bouldin"] == pytest.approx(davies_bouldin_score(space, labels), abs=1e-5)
    pictures = sorted(folder.glob("*/*.png"))
    assert len(pictures) == 12
    for picture in pictures:
        assert np.asarray(Image.open(picture).convert("L")).std() > 5
        assert "<svg" in picture.with_suffix(".svg").read_text(encoding="utf-8")


def test_one_cluster_is_judged_without_error(tmp_path):
    assert main(["table", "demo", "-o", str(tmp_path), "--clusters", "1", "--validity", "--compare"]) == 0
    assert {row["silhouette"] for row in read_rows(tmp_path / "demo" / "comparison" / "results.csv")} == {"n/a"}


@pytest.mark.parametrize(("page", "printed"), [("clustering", ""), ("choosing-clusters", "The indices")])
def test_the_python_in_the_manual_runs(page, printed, capsys):
    text = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.startswith(printed)
