import json
import os
import random
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pydicom
import pytest

from medclust_gui.figures.case_export import export_study
from medclust_gui.jobs.errors import FileError
from medclust_gui.workflows.ct import decisions
from medclust_gui.workflows.ct.kind import CtKind
from medclust_gui.workflows.ct.results import findings_of
from medclust_gui.workflows.ct.source import CtExport
from medclust_gui.workflows.opening import SourceError, open_project, open_study, save_study
from tests.workflows.ct.cases import accepted, analysed, square

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


@pytest.fixture(scope="module")
def signed(study):
    study = accepted(study).split(2).named({0: "Ventrículos"})
    study = decisions.paint_finding(study, findings_of(study)[0].finding, square(7, 80, 88))
    return decisions.paint_tissue(study, "CSF", square(6, 70, 60)).signed("Dr Ü", "Line one\nline two")


def test_a_project_reopens_as_signed_without_the_algorithm(signed, tmp_path, monkeypatch):
    save_study(signed, tmp_path / "case.medclust")
    monkeypatch.delattr(CtKind, "prepare")
    reopened = open_study(tmp_path / "case.medclust").analysed()
    assert reopened.status == signed.status
    assert reopened.state.signature.comment == "Line one\nline two"
    assert np.array_equal(reopened.labels, signed.labels)
    assert np.array_equal(reopened.kind.labels(reopened), signed.labels)
    assert reopened.kind.summary(reopened) == signed.kind.summary(signed)


def test_data_moved_with_its_project_is_found_and_data_moved_alone_can_be_located(tmp_path):
    save_study(analysed(tmp_path / "here" / "scan"), tmp_path / "here" / "case.medclust")
    (tmp_path / "here").rename(tmp_path / "there")
    project = tmp_path / "there" / "case.medclust"
    assert open_study(project).origin.path == tmp_path / "there" / "scan"
    (tmp_path / "there" / "scan").rename(tmp_path / "archive")
    with pytest.raises(SourceError, match="no longer at"):
        open_study(project)
    assert open_project(project, tmp_path / "archive").origin.path == tmp_path / "archive"


def test_one_changed_voxel_is_noticed(tmp_path):
    save_study(analysed(tmp_path / "scan"), tmp_path / "case.medclust")
    path = next((tmp_path / "scan").iterdir())
    image = pydicom.dcmread(path)
    pixels = image.pixel_array.copy()
    pixels[80, 80] += 1
    image.PixelData = pixels.tobytes()
    image.save_as(path)
    with pytest.raises(SourceError, match="has changed"):
        open_study(tmp_path / "case.medclust")


def test_a_later_format_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.medclust", "w") as archive:
        archive.writestr("project.json", json.dumps({"version": 99, "software": "9.0"}))
    with pytest.raises(FileError, match=r"new\.medclust: was saved by MedClust 9\.0"):
        open_study(tmp_path / "new.medclust")


def test_damage_gives_a_message_or_the_right_labels(signed, tmp_path):
    path = tmp_path / "case.medclust"
    save_study(signed, path)
    whole, draw, refused = path.read_bytes(), random.Random(0), 0
    for trial in range(60):
        at = draw.randrange(len(whole)) if trial % 3 else len(whole) - draw.randrange(1, 2000)
        path.write_bytes(whole[:at] + (bytes([whole[at] ^ 0x55]) + whole[at + 1 :] if trial % 4 else b""))
        try:
            reopened = open_study(path)
        except FileError as error:
            assert error.path == path
            refused += 1
        else:
            assert np.array_equal(reopened.kind.labels(reopened), signed.labels)
    assert refused > 30


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (None, None),
        ('"verdict": "accepted"', '"verdict": "rejected"'),
        ('"roll": ', '"roll": NaN, "was": '),
        ('"name": "Grey matter"', '"name": "Infarct"'),
        ("arrays/1.npy", "arrays/2.npy"),
    ],
)
def test_a_project_edited_by_hand_is_refused_but_may_be_laid_out_anew(signed, tmp_path, old, new):
    save_study(signed, tmp_path / "case.medclust")
    with zipfile.ZipFile(tmp_path / "case.medclust") as whole, zipfile.ZipFile(tmp_path / "new.medclust", "w") as made:
        members = {name: whole.read(name) for name in whole.namelist()}
        text = json.dumps(json.loads(members["project.json"]), indent=2, sort_keys=True)
        for name, content in (members | {"project.json": text.replace(old, new) if old else text}).items():
            made.writestr(name, content)
    if old is None:
        assert open_study(tmp_path / "new.medclust").status == signed.status
    else:
        with pytest.raises(FileError, match="altered after it was saved"):
            open_study(tmp_path / "new.medclust")


def test_a_project_still_opens_after_an_export_into_the_folder_of_its_data(tmp_path):
    study = analysed(tmp_path / "scan")
    folder = export_study(study, tmp_path / "scan" / "results", CtExport(seg=True))
    assert np.array_equal(open_study(folder / "results.medclust").labels, study.labels)


def test_a_project_never_replaces_another_kind_of_file(signed):
    slice_file = next(signed.origin.path.iterdir())
    with pytest.raises(FileError, match=r"must end in \.medclust"):
        save_study(signed, slice_file)


@posix
def test_a_full_disk_keeps_the_earlier_project(study, signed, tmp_path):
    import resource

    path = tmp_path / "case.medclust"
    save_study(study, path)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(FileError, match="could not be written"):
            save_study(signed, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@posix
def test_200_kills_while_saving_never_leave_an_unreadable_project(study, signed, tmp_path):
    save_study(study, tmp_path / "draft.medclust")
    save_study(signed, tmp_path / "signed.medclust")
    shutil.copy(tmp_path / "draft.medclust", tmp_path / "case.medclust")
    command = [sys.executable, "-m", "tests.workflows.ct.kill_saves", tmp_path, "200"]
    counts = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert counts["draft"] + counts["signed"] == 200
    assert min(counts.values()) > 0, "the kills must land before, during and after saves"
