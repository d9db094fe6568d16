from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
from pydicom.uid import MRImageStorage

from medclust_gui.formats.ct.prior import list_priors, read_prior, same_patient
from medclust_gui.formats.scans import read_scan
from medclust_gui.jobs.errors import FileError
from tests.formats.ct.dicom_builder import noise, write_series
from tests.formats.ct.nifti_builder import nifti_image, write_nifti
from tests.formats.ct.reorder import assert_same_volume, stored_as

CT = replace(noise(), voxels=noise().voxels - 700)
TRACE = replace(CT, voxels=noise(seed=1).voxels + 300)
MR = {"Modality": "MR", "SOPClassUID": MRImageStorage, "RescaleSlope": None, "RescaleIntercept": None}


def changed(factor=1, offset=0):
    return stored_as(replace(TRACE, voxels=TRACE.voxels * factor + np.int16(offset)), (0, 1, 2), (0, 2))


@pytest.mark.parametrize("stated", ["DiffusionBValue", "SequenceName", None])
def test_an_mri_study_gives_the_trace_at_the_highest_b(tmp_path, stated):
    write_series(changed(5), tmp_path, "t2", SeriesDescription="T2", SeriesNumber=1, **MR)
    write_series(changed(4), tmp_path, "adc", SeriesDescription="DWI_ADC", SeriesNumber=2, **MR)
    for number, (volume, b) in enumerate([(changed(3), 0), (changed(1, 10), 1000), (changed(1, -10), 1000)]):
        tags = {"DiffusionBValue": {stated: b}, "SequenceName": {stated: f"*ep_b{b}t"}, None: {}}[stated]
        write_series(volume, tmp_path, f"d{number}", SeriesInstanceUID="1.2.3", SeriesDescription="DWI", **MR | tags)
    title = "Diffusion MRI, b = 1000" if stated else "Diffusion MRI"
    assert [series.mri for series in list_priors(tmp_path)] == [title, "ADC map", "MRI"]
    prior = read_prior(tmp_path)
    assert (prior.is_ct, prior.title) == (False, title)
    assert_same_volume(prior.scan.volume, TRACE)
    assert 1700 < prior.window[1] < 1800
    with pytest.raises(FileError, match="an MRI, not a CT"):
        read_scan(tmp_path)


def test_a_diffusion_nifti_of_any_scale(tmp_path):
    image = nifti_image(TRACE, np.float32)
    volumes = np.stack([image.get_fdata() * factor for factor in (300, 100)], axis=-1)
    nib.save(nib.Nifti1Image(volumes, image.affine), tmp_path / "DWI.nii.gz")
    (tmp_path / "DWI.bval").write_text("0 1000\n")
    prior = read_prior(tmp_path / "DWI.nii.gz")
    assert prior.title == "Diffusion MRI, b = 1000"
    np.testing.assert_allclose(prior.scan.volume.voxels, TRACE.voxels * (4095 / TRACE.voxels.max()), atol=0.51)


def test_a_ct_keeps_its_hu(tmp_path):
    prior = read_prior(write_nifti(CT, tmp_path / "a.nii"))
    assert (prior.is_ct, prior.window) == (True, (0, 80))
    assert_same_volume(prior.scan.volume, CT)


def test_the_patients_other_study_is_found_among_their_scans_and_others(tmp_path):
    today = read_scan(write_series(noise(), tmp_path / "today", StudyDate="20240301"))
    write_series(noise(), tmp_path / "today", "thin", StudyDate="20240301")
    write_series(CT, tmp_path / "before", "before", StudyInstanceUID="1.2.3")
    write_series(noise(), tmp_path / "other", "other", PatientID="B")
    assert_same_volume(read_prior(tmp_path, beside=today).scan.volume, CT)


@pytest.mark.parametrize(
    ("tags", "same"),
    [
        ({"PatientName": "TESTPERSON^ZED^^", "PatientBirthDate": ""}, True),
        ({"PatientID": "B"}, False),
        ({"PatientBirthDate": "19510101"}, False),
        ({"PatientName": "Anonymous", "PatientID": ""}, None),
    ],
)
def test_whether_two_scans_are_of_one_patient(tmp_path, tags, same):
    one, other = (read_scan(write_series(CT, tmp_path / str(n), **each)) for n, each in enumerate([{}, tags]))
    assert same_patient(one, other) is same
