"""Projects as released versions wrote them, on generated data. They must open whole for ever: never remake them."""

import io
import json
import math
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
import zstandard

from medclust_gui.figures.case_export import export_study
from medclust_gui.workflows.examples import like
from medclust_gui.workflows.opening import open_study, save_study
from tests.review.changed_places import CHANGED_PLACES

PROJECTS = sorted((Path(__file__).parent / "fixtures").glob("*.medclust"))
REWRITTEN = {"version", "software", "headline", "source"}


def stored_values(path):
    """Every value by its place, read as the format's page says and with none of MedClust's code."""
    values = {}

    def collect(place, part):
        if isinstance(part, dict) and "array" in part:
            unpacked = zstandard.ZstdDecompressor().stream_reader(archive.read(part["array"])).read()
            values[place] = np.load(io.BytesIO(unpacked), allow_pickle=False)
            if "start" in part:
                values[place] = values[place][part["start"] :][: math.prod(part["shape"])].reshape(part["shape"])
        elif isinstance(part, dict | list) and part:
            for key, inner in part.items() if isinstance(part, dict) else enumerate(part):
                collect((*place, key), inner)
        else:
            values[place] = part

    with zipfile.ZipFile(path) as archive:
        collect((), json.loads(archive.read("project.json")))
    return {".".join(map(str, place)): value for place, value in values.items() if place[0] not in REWRITTEN}


def todays_place(text):
    for before, now in CHANGED_PLACES.items():
        if re.match(before, text):
            if now is None:
                return None
            text = re.sub(before, now, text, count=1)
    return text


def test_each_kind_has_a_fixture():
    assert {open_study(path).kind.name for path in PROJECTS} == {"ct", "eeg", "table"}


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
def test_it_opens_as_signed_loses_nothing_and_exports(path, tmp_path, qapp):
    study, before = open_study(path), stored_values(path)
    assert study.status.startswith("Signed by Test reader")
    assert np.array_equal(study.kind.labels(study), before["signature.labels"])
    save_study(study, tmp_path / "again.medclust")
    after = stored_values(tmp_path / "again.medclust")
    for place, value in before.items():
        if (now := todays_place(place) if path.stem.endswith("v1") else place) is not None:
            np.testing.assert_equal(after[now], value, err_msg=place)
    folder = export_study(study, tmp_path / "export", study.kind.export_type(report=True))
    assert json.loads((folder / "summary.json").read_bytes())["status"] == "signed"


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
def test_it_and_its_scheme_still_teach(path):
    study = open_study(path)
    examples = [path, *path.parent.glob(f"{path.stem}.medscheme")]
    for example in examples:
        taught = like(open_study(study.origin.path), example).analysed()
        assert {each.name for each in taught.partition.clusters if each.fit} & set(taught.state.scheme.names)
