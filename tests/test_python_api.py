"""What a script may rely on: the top-level names, and every name that the manual of version 0.1.0 showed."""

import ast
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from medclust_gui import (
    UserError,
    export_study,
    open_demo,
    open_study,
    read_recording,
    read_scan,
    read_table,
    save_study,
    segment_ct,
)
from medclust_gui.ct.phantom import make_phantom
from tests.formats.ct.dicom_builder import write_series


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    return write_series(make_phantom(size=256).volume, tmp_path_factory.mktemp("api") / "study")


@pytest.fixture(scope="module")
def segmented(head):
    return segment_ct(str(head))


@pytest.fixture(scope="module")
def table():
    return open_demo("table").with_settings(clusters=3, restarts=1).analysed()


@pytest.mark.parametrize("name", ["", ".cluster", ".cohort", ".wavelets"])
def test_type_checkers_see_the_names_that_are_loaded(name):
    package = import_module(f"medclust_gui{name}")
    stub = ast.parse(Path(package.__file__).with_suffix(".pyi").read_text())
    homes = {each.name: line.module for line in stub.body if isinstance(line, ast.ImportFrom) for each in line.names}
    assert sorted(homes) == sorted(package.__all__)
    for public, home in homes.items():
        assert getattr(package, public) is getattr(import_module(home), public)


def test_one_call_segments_a_path(segmented, head):
    volume = read_scan(head).volume
    assert segmented.labels.shape == volume.voxels.shape
    assert [each.side for each in segmented.findings] == ["left"]
    assert segmented.geometry.millilitres(segmented.labels == 5) == pytest.approx(segmented.findings[0].volume_ml)
    assert segmented.label_names[5] == "Infarct"


def test_a_volume_gives_the_same_labels_but_no_project(segmented, head, tmp_path):
    result = segment_ct(read_scan(head).volume)
    assert np.array_equal(result.labels, segmented.labels)
    with pytest.raises(UserError, match="open the case from a path"):
        save_study(result.study, tmp_path / "case.medclust")
    with pytest.raises(UserError, match="not ndarray"):
        segment_ct(result.labels)


@pytest.mark.parametrize("result", ["partition", "labels", "run"])
def test_a_stale_result_is_refused(table, result):
    wanting = table.with_settings(clusters=5)
    with pytest.raises(UserError, match=r"analysed\(\)"):
        getattr(wanting, result)
    assert len(wanting.showing_stale().partition.clusters) == 3


def test_a_stale_study_can_be_saved_and_stays_stale(table, tmp_path):
    save_study(table.with_settings(clusters=5), tmp_path / "case.medclust")
    study = open_study(tmp_path / "case.medclust")
    assert repr(study) == "<Study of table: stale; DRAFT, not signed>"
    assert repr(study.analysed()) == "<Study of table: 5 clusters; DRAFT, not signed>"


def test_an_unknown_setting_names_the_valid_ones(table):
    with pytest.raises(UserError, match=r"'n_clusters'\. Choose from: algorithm, clusters, "):
        table.with_settings(n_clusters=5)
    with pytest.raises(UserError, match="clusters must be of type int"):
        table.with_settings(clusters=2.5)


def test_settings_take_lists_and_numpy_numbers(table):
    settings = table.with_settings(clusters=np.int64(4), ignore=["Age"], columns="Age", fuzzifier=2).state.settings
    assert (settings.ignore, settings.columns) == (("Age",), ("Age",))
    assert (type(settings.clusters), type(settings.fuzzifier)) == (int, float)


def test_a_result_can_come_back_from_a_worker_process(segmented):
    returned = pickle.loads(pickle.dumps(segmented))
    assert np.array_equal(returned.labels, segmented.labels) and returned.headline == segmented.headline
    assert returned.study.with_settings(clusters=4).analysed().run.clustering.n_clusters == 4


@pytest.mark.parametrize("at", [-1, 99, "1"])
def test_a_cluster_that_does_not_exist_is_refused(table, at):
    for decide in (lambda: table.named({at: "Frail"}), lambda: table.merged([0, at]), lambda: table.split(at)):
        with pytest.raises(UserError, match="no cluster"):
            decide()


def test_an_export_makes_the_folders_above_it(table, tmp_path):
    assert (export_study(table, tmp_path / "study/site/case") / "clusters.csv").is_file()


def test_importing_is_light_and_silences_no_warning():
    script = """
import sys, warnings, medclust_gui
assert "numpy" not in sys.modules
import pydicom, highdicom, PIL.Image
from medclust_gui.formats.ct import picture
from medclust_gui.formats.ct.dicom import seg, series
assert not [each for each in warnings.filters if any(name in str(each[3]) for name in ("dicom", "PIL"))]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_top_level_readers_take_text_paths():
    fixtures = Path(__file__).parent / "review" / "fixtures"
    assert read_table(str(fixtures / "patients.csv")).table.n_rows == 60
    assert read_recording(str(fixtures / "recording.edf")).duration == 30
