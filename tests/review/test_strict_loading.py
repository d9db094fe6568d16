"""A project whose keys are not exactly those of its version is refused, even with a good checksum."""

from pathlib import Path

import numpy as np
import pytest

from medclust_gui.jobs.errors import FileError
from medclust_gui.review.archive import read_archive, write_archive
from medclust_gui.review.migrations.document import OldDocument
from medclust_gui.workflows.opening import open_study, save_study

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("strict") / "case.medclust"
    save_study(open_study(FIXTURES / "ct-v1.medclust"), path)
    return path


def rewritten(path, target, change):
    def loaded(part):
        if isinstance(part, dict):
            return archive.array(part) if "array" in part else {key: loaded(part[key]) for key in part}
        return [loaded(each) for each in part] if isinstance(part, list) else part

    with read_archive(path) as archive:
        document = OldDocument(loaded(archive.document), archive.array)
    change(document)
    write_archive(target, document.root)
    return target


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda old: old.rename("prepared.*", infarcts="lesions"), r"prepared\[0\] has the unknown key 'lesions'"),
        (lambda old: old.drop("prepared.*", "infarcts"), "lacks the key 'infarcts'"),
        (lambda old: old.drop("edits.findings.*", "verdict"), "lacks the key 'verdict'"),
        (lambda old: old.drop("run.settings", "clusters"), "lacks the key 'clusters'"),
        (lambda old: old.add("signature", witness=""), "unknown key 'witness'"),
        (lambda old: old.root.update(extra=1), "unknown key 'extra'"),
    ],
)
def test_an_unknown_or_missing_key_is_refused(saved, tmp_path, change, cause):
    with pytest.raises(FileError, match=cause):
        open_study(rewritten(saved, tmp_path / "changed.medclust", change))


def test_the_same_keys_open(saved, tmp_path):
    again = open_study(rewritten(saved, tmp_path / "same.medclust", lambda old: None))
    assert np.array_equal(again.labels, open_study(saved).labels)


def test_an_unknown_key_of_an_array_is_refused(saved):
    with pytest.raises(FileError, match="'order'"), read_archive(saved) as archive:
        archive.array(archive.document["prepared"][0]["codes"] | {"order": "F"})


def test_a_sound_project_is_not_blamed_for_a_broken_installation(saved):
    with pytest.raises(ImportError), read_archive(saved):
        raise ImportError
