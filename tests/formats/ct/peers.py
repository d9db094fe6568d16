"""Other programs' verdicts on what MedClust writes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import SimpleITK as sitk


def run(program, *arguments):
    found = shutil.which(program, path=Path(sys.executable).parent)
    if found is None:
        pytest.skip(f"{program} is not built for this platform")
    return subprocess.run([found, *arguments], capture_output=True, text=True, errors="replace", check=False).stderr


def assert_valid(path):
    said = run("dciodvfy", path).splitlines()
    assert {"Segmentation", "CTImage", "EncapsulatedPDF"} & set(said)
    assert not [line for line in said if "Error" in line]


def read_by_dcmqi(path):
    """Each segment as 3D Slicer loads it, by its number."""
    (folder := path.with_suffix("")).mkdir()
    said = run("segimage2itkimage", "--inputDICOM", path, "--outputDirectory", folder)
    assert "ERROR" not in said
    return {int(file.stem): sitk.ReadImage(file) for file in folder.glob("*.nrrd")}
