"""The imports, calls and attributes that the manual of version 0.1.0 showed. Scripts rely on them: never edit these."""

import numpy as np
import pytest

from tests.formats.ct.dicom_builder import noise, write_series


def test_a_ct_is_judged_signed_reopened_and_exported(tmp_path, qapp):
    from medclust_gui.ct.reading.edits import Verdict
    from medclust_gui.figures.case_export import export_study
    from medclust_gui.jobs.errors import UserError
    from medclust_gui.jobs.progress import Progress
    from medclust_gui.workflows.ct import decisions
    from medclust_gui.workflows.ct.results import findings_of
    from medclust_gui.workflows.ct.source import CtExport
    from medclust_gui.workflows.opening import open_demo, open_study, save_study

    reports = []
    study = open_demo("ct").with_settings(algorithm="rfcm", clusters=3)
    study = study.analysed(Progress(lambda *report: reports.append(report)))
    assert reports
    assert len(study.run.suggested) == len(study.run.clustering.centres) == 3
    assert len(study.run.prepared.space) == len(study.partition.labels)
    assert findings_of(study)[0].side == "left"
    for listed in findings_of(study):
        if listed.finding.undecided:
            assert listed.range_ml[0] <= listed.volume_ml <= listed.range_ml[1]
            study = decisions.judge(study, listed.finding, Verdict.ACCEPTED)
    assert len(study.named({0: "CSF"}).merged([1, 2]).split(0).partition.clusters) == 3
    assert study.kind.summary(study)["findings"]
    save_study(study.all_confirmed().signed("A reader"), str(tmp_path / "case.medclust"))
    reopened = open_study(str(tmp_path / "case.medclust"))
    assert reopened.status.startswith("Signed by A reader")
    assert np.array_equal(reopened.labels, study.labels)
    export_study(reopened, str(tmp_path / "case"), CtExport(report=True))
    assert (tmp_path / "case" / "report.pdf").exists()
    assert issubclass(UserError, ValueError)


def test_a_scan_is_listed_and_read(tmp_path):
    from medclust_gui.formats.scans import list_series, read_scan

    folder = str(write_series(noise(), tmp_path / "study"))
    (series,) = list_series(folder)
    assert (bool(series.key), bool(series.summary), series.problem) == (True, True, "")
    volume = read_scan(folder).volume
    assert volume.geometry.millilitres(volume.voxels > 300) > 0
    assert isinstance(volume.notes, tuple)


def test_a_phantom_has_its_truth():
    from medclust_gui.ct.phantom import make_phantom

    head = make_phantom("chronic", slices=28, size=128, seed=0)
    assert head.volume.voxels.shape == head.truth.shape == (28, 128, 128)


def test_an_unusual_run_is_labelled():
    from medclust_gui.eeg.labelling import Span
    from medclust_gui.workflows.eeg.review import labelled, review_of
    from medclust_gui.workflows.opening import open_demo

    study = open_demo("eeg").with_settings(montage="bipolar").analysed()
    run = study.run.prepared.unusual[0]
    assert len(review_of(labelled(study, [Span(run.start, run.end)], "Seizure")).burdens) == 1


def test_the_number_of_clusters_is_advised():
    from medclust_gui.cluster.advice import advise
    from medclust_gui.workflows.comparison import compare_algorithms
    from medclust_gui.workflows.opening import open_demo
    from medclust_gui.workflows.validity import adopting_count, sweep_of

    study = open_demo("table").analysed()
    *_, sweep = sweep_of(study)
    advice = advise(sweep)
    study = adopting_count(study, sweep, advice.choices["silhouette"])
    assert len(study.partition.clusters) == advice.choices["silhouette"]
    assert advice.text
    assert compare_algorithms(study).verdict


def test_risk_factors_are_scored():
    from medclust_gui.cohort.demo import demo_table
    from medclust_gui.cohort.risk.analysis import analyse_risk
    from medclust_gui.cohort.risk.settings import RiskSettings
    from medclust_gui.cohort.settings import TableSettings

    found = analyse_risk(demo_table(), TableSettings(target="Poor outcome"), RiskSettings(repeats=2))
    assert found.models[0].scores.auc
    assert found.odds[0].ratios[1]


def test_the_tree_is_an_estimator():
    from medclust_gui.cohort import MMDBMClassifier

    rows = [[30, "no"], [40, "no"], [45, "yes"], [50, "yes"], [60, None], [70, "yes"]]
    model = MMDBMClassifier(max_depth=1, min_samples_leaf=1, prune=False).fit(rows, [0, 0, 0, 1, 0, 1])
    assert model.rules()
    assert model.predict_proba([[55, "no"]]).sum() == pytest.approx(1)


def test_the_c_means_are_estimators():
    from medclust_gui.cluster import HardCMeans, RoughFuzzyCMeans, silhouette_scores

    items = np.array([[0], [1], [2], [4.8], [8], [9], [10]])
    model = RoughFuzzyCMeans(n_clusters=2, delta=0.3).fit(items, sample_weight=None)
    assert model.cluster_centers_.ravel() == pytest.approx([1.39, 8.57], abs=0.01)
    assert items[model.boundary_].tolist() == [[4.8]]
    assert model.predict_proba([[3.0]]).shape == (1, 2)
    assert len(silhouette_scores(items, [HardCMeans(count).fit_predict(items) for count in (2, 3)])) == 2


def test_a_signal_is_denoised():
    from medclust_gui.wavelets import DenoiseSettings, denoise_signal, measure_regularity
    from medclust_gui.wavelets.fbm import noisy_fbm

    _, noisy = noisy_fbm(hurst=0.6, noise=0.2)
    found = measure_regularity(denoise_signal(noisy, DenoiseSettings("nonlinear-pumping", strength=1)))
    assert found.median > measure_regularity(noisy).median
    assert len(found.exponents)
    assert len(found.spectrum_exponents) == len(found.dimensions)
