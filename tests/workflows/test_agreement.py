"""`medclust agree`, on readers whose differences are known."""

import json

import nibabel
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from medclust_gui import UserError, Verdict, export_study, findings_of, open_study, save_study
from medclust_gui.cli.main import main
from medclust_gui.ct.reading.edits import Aspects
from medclust_gui.ct.reading.strokes import stroke_of
from medclust_gui.eeg.labelling import Span
from medclust_gui.workflows.agreement.results import compare_readers
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.eeg.review import labelled
from tests.exported import read_rows
from tests.workflows.ct.cases import accepted
from tests.workflows.taught_cases import SECONDS, names_by_row, true_names, write_cohort, write_head, write_recording

REGIONS = ("M1", "M2", "M3", "M4", "M5", "M6")


@pytest.fixture(scope="module")
def heads(tmp_path_factory):
    """Three scans with the algorithm's findings rejected, so that each reader's infarct is exactly what they draw."""
    folder, studies = tmp_path_factory.mktemp("heads"), {}
    for seed, name in enumerate("abc"):
        study = open_study(write_head(folder / name, seed)).analysed()
        for listed in findings_of(study):
            study = decisions.judge(study, listed.finding, Verdict.REJECTED)
        studies[name] = study
    return studies


def drawn(study, width, regions=0):
    pixels = np.zeros((128, 128), bool)
    pixels[55:65, 70 : 70 + width] = True
    study = decisions.draw_finding(study, stroke_of(5, pixels, True))
    return accepted(study.edited(aspects=(Aspects("left", REGIONS[:regions]),)))


def keep(study, path):
    path.parent.mkdir(exist_ok=True)
    save_study(study, path)


def agree(folder, *readers):
    assert main(["agree", *(str(folder / reader) for reader in readers), "-o", str(folder / "out")]) == 0
    return json.loads((folder / "out/summary.json").read_bytes())


def test_two_readers_of_three_scans(heads, tmp_path, qapp):
    widths, regions = {"a": (4, 4), "b": (8, 4), "c": (12, 10)}, {"a": (0, 0), "b": (3, 1), "c": (5, 5)}
    for name, study in heads.items():
        keep(drawn(study, widths[name][0], regions[name][0]).signed("Ann"), tmp_path / f"ann/{name}.medclust")
        keep(drawn(study, widths[name][1], regions[name][1]), tmp_path / f"bob/renamed {name}.medclust")
    summary = agree(tmp_path, "ann", "bob")
    assert (summary["n_cases"], summary["n_drafts"]) == (3, 3)
    assert summary["dice"] == pytest.approx(np.mean([1, 8 / 12, 20 / 22]))
    column_ml = 10 * heads["a"].source.volume.geometry.voxel_ml[5]
    assert summary["pairs"][0]["difference_bias_ml"] == pytest.approx(2 * column_ml)
    assert summary["volume_icc"] == pytest.approx(24 / (26 + 2 + 8 / 3))  # mean squares 26, 6 and 2
    expected = cohen_kappa_score([10, 7, 5], [10, 9, 5], labels=range(11), weights="quadratic")
    assert summary["aspects_kappa"] == pytest.approx(expected)
    assert [row["case"] for row in read_rows(tmp_path / "out/cases.csv")] == ["b", "c", "a"]
    assert (tmp_path / "out/bland-altman-1-2.png").read_bytes().startswith(b"\x89PNG")


def test_a_reader_against_masks_and_anonymous_exports(heads, tmp_path, qapp):
    for reader in ("masks", "exports"):
        (tmp_path / reader).mkdir()
    for name in "ab":
        keep(drawn(heads[name], 8), tmp_path / f"ann/{name}.medclust")
        folder = export_study(drawn(heads[name], 4), tmp_path / f"exports/case-{name}", anonymous=True)
        image = nibabel.load(folder / "labels.nii.gz")
        mask = nibabel.Nifti1Image((np.asarray(image.dataobj) == 5).astype(np.uint8), image.affine)
        mask.to_filename(tmp_path / f"masks/{name.upper()}_mask.nii.gz")
    mask.to_filename(tmp_path / "masks/z_mask.nii.gz")
    summary = agree(tmp_path, "ann", "masks", "exports")
    assert [pair["dice"] for pair in summary["pairs"]] == pytest.approx([2 / 3, 2 / 3, 1])
    assert summary["left_out"] == ["z: only masks has read this data."]
    assert agree(tmp_path, "exports", "exports")["dice"] == 1


def test_scans_without_any_infarct_have_no_dice(heads, tmp_path, qapp):
    for reader in ("ann", "bob"):
        keep(heads["a"], tmp_path / f"{reader}/a.medclust")
    summary = agree(tmp_path, "ann", "bob")
    assert (summary["n_cases"], summary["dice"], summary["volume_icc"]) == (1, None, None)


def test_recordings_are_compared_by_time(tmp_path):
    study = open_study(write_recording(tmp_path / "r.edf", 0)).with_settings(clusters=2).analysed()
    keep(labelled(study, [Span(10, 30)], "Seizure"), tmp_path / "ann/r.medclust")
    keep(labelled(labelled(study, [Span(15, 40)], "seizure"), [Span(60, 64)], "Muscle"), tmp_path / "bob/r.medclust")
    ann, bob = np.zeros((2, SECONDS))
    ann[10:30], bob[15:40], bob[60:64] = 1, 1, 2
    summary = agree(tmp_path, "ann", "bob")
    assert summary["kappa"] == pytest.approx(cohen_kappa_score(ann, bob))
    assert summary["kappa_by_name"] == pytest.approx({"Seizure": cohen_kappa_score(ann == 1, bob == 1), "Muscle": 0})
    for reader in ("ann", "bob"):
        export_study(open_study(tmp_path / reader / "r.medclust"), tmp_path / f"{reader}2/case", anonymous=True)
    summary = agree(tmp_path, "ann2", "bob2", "bob")
    assert [pair["kappa"] for pair in summary["pairs"]] == pytest.approx([*[cohen_kappa_score(ann, bob)] * 2, 1])


def test_an_exported_name_that_looks_like_a_formula_is_the_same_name(tmp_path):
    study = open_study(write_recording(tmp_path / "r.edf", 0)).with_settings(clusters=2).analysed()
    study = labelled(study, [Span(10.12345, 30.6789)], "+spikes, é")
    keep(study, tmp_path / "ann/r.medclust")
    folder = export_study(study, tmp_path / "bob/case", anonymous=True)
    assert agree(tmp_path, "ann", "bob")["kappa"] == 1
    (folder / "events.csv").write_text("name;onset_s\nSeizure;1,5\n")
    with pytest.raises(UserError, match=r"events\.csv: is not as MedClust exported it"):
        compare_readers([tmp_path / "ann", tmp_path / "bob"])


def test_tables_are_compared_by_row(tmp_path):
    truth = write_cohort(tmp_path / "t.csv", 0)
    study = open_study(tmp_path / "t.csv").with_settings(clusters=3).analysed()
    ann = study.named(true_names(study, truth))
    bob = ann.merged([0, 1])
    keep(ann, tmp_path / "ann/t.medclust")
    keep(bob, tmp_path / "bob/t.medclust")
    summary = agree(tmp_path, "ann", "bob")
    assert summary["kappa"] == pytest.approx(cohen_kappa_score(names_by_row(ann), names_by_row(bob)))
    assert summary["agreement"] == pytest.approx(2 / 3)
    export_study(bob, tmp_path / "bob2/case", anonymous=True)
    export_study(study, tmp_path / "idle/case", anonymous=True)
    again = agree(tmp_path, "ann", "bob2", "idle")
    assert (again["pairs"][0]["kappa"], again["n_unconfirmed_names"]) == (summary["kappa"], 3)


@pytest.mark.parametrize(
    ("readers", "cause"),
    [(["ann"], "two readers or more"), (["ann", "empty"], "holds no project"), (["ann", "bob"], "no case in common")],
)
def test_what_cannot_be_compared_is_refused(heads, tmp_path, capsys, readers, cause):
    keep(heads["a"], tmp_path / "ann/a.medclust")
    keep(heads["b"], tmp_path / "bob/a.medclust")
    (tmp_path / "empty").mkdir()
    assert main(["agree", *(str(tmp_path / reader) for reader in readers), "-o", str(tmp_path / "out")]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
