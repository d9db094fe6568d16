from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medclust_gui.cluster.cmeans import fit_cmeans
from medclust_gui.cluster.settings import ALGORITHMS
from medclust_gui.cohort.demo import SUBTYPE, demo_table
from medclust_gui.cohort.experiment import run_experiment, score_against
from medclust_gui.cohort.profile import profile, suggest_names
from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.subgroups import SubgroupSettings, denoise_patients, encode_patients
from medclust_gui.cohort.table_denoising import arrange, denoise_table
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.wavelets.denoise import denoise_image
from medclust_gui.wavelets.settings import MULTIFRACTAL, DenoiseSettings


def reordered(table, rows):
    return replace(table, columns=tuple(column.take(rows) for column in table.columns))


def patients_of(table, settings):
    return encode_patients(choose_cohort(table, settings))


def class_sorted_noise():
    """Two classes that twelve columns barely tell apart, sorted by class."""
    classes = np.repeat([0, 1], 200)
    values = np.random.default_rng(0).normal(size=(400, 12)) + 0.35 * classes[:, None]
    return table_from({f"x{at}": values[:, at] for at in range(12)} | {"class": classes}), values, classes


@pytest.mark.parametrize(("algorithm", "denoiser"), list(zip(ALGORITHMS, ["none", *MULTIFRACTAL], strict=True)))
def test_sorting_the_file_by_class_changes_no_rows_cluster(algorithm, denoiser):
    table, settings = demo_table(300), SubgroupSettings(target=SUBTYPE, algorithm=algorithm, denoiser=denoiser)
    by_class = np.argsort(table.column(SUBTYPE).codes, kind="stable")
    labels = []
    for order in (np.arange(300), by_class):
        patients = denoise_patients(patients_of(reordered(table, order), settings), settings)
        found = fit_cmeans(patients.space, settings).labels
        labels.append(found[np.argsort(order[patients.cohort.rows])])
    np.testing.assert_array_equal(*labels)


def test_the_experiment_gains_nothing_from_a_file_sorted_by_class():
    table, values, classes = class_sorted_noise()
    settings = SubgroupSettings(target="class", clusters=2, algorithm="hcm")
    patients = patients_of(table, settings)
    sorted_run = run_experiment(patients, settings)
    shuffled = run_experiment(
        patients_of(reordered(table, np.random.default_rng(1).permutation(400)), settings), settings
    )
    scores = [trial.score.overall for trial in sorted_run.trials]
    assert len(scores) == 8
    assert scores == [trial.score.overall for trial in shuffled.trials]

    in_file_order = fit_cmeans(denoise_image(values, DenoiseSettings("bayesian")), settings).labels
    leaked = score_against(replace(patients.cohort.target, codes=classes), in_file_order, 2).overall
    assert leaked > max(scores) + 0.1


@given(st.integers(0, 999), st.sampled_from(list(MULTIFRACTAL)))
def test_denoising_ignores_the_order_of_rows_and_columns(seed, denoiser):
    rng = np.random.default_rng(seed)
    matrix, names = rng.integers(0, 2, (60, 5)) * rng.uniform(1, 2, 5), np.array(list("abcde"))
    rows, columns = rng.permutation(60), rng.permutation(5)
    mixed = matrix[rows][:, columns]
    plain = denoise_table(matrix, arrange(matrix, names), DenoiseSettings(denoiser))
    again = denoise_table(mixed, arrange(mixed, names[columns]), DenoiseSettings(denoiser))
    np.testing.assert_allclose(again, plain[rows][:, columns], atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_finds_the_demos_subtypes(algorithm):
    settings = SubgroupSettings(target=SUBTYPE, clusters=4, algorithm=algorithm, missing=("likely",))
    patients = patients_of(demo_table(), settings)
    assert score_against(patients.cohort.target, fit_cmeans(patients.space, settings).labels, 4).overall > 0.8


def test_a_profile_gives_means_and_shares_in_the_columns_own_units():
    table = table_from({"age": [40, 42, None, 80, 82, 84], "smoker": ["No", "No", "No", "Yes", "Yes", "No"]})
    traits = profile(table.columns, np.array([0, 0, 0, 1, 1, 1]), 2)
    by_name = {trait.name: trait for trait in traits}
    assert by_name["age"].values.tolist() == [41, 82]
    np.testing.assert_allclose(by_name["smoker = Yes"].values, [0, 2 / 3])
    assert suggest_names(traits, 2, 64) == ("No smoker, low age", "High age, smoker")
    assert suggest_names(traits, 2, 4)[1] == "High"
