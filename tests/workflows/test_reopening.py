"""A reader that is mended, or a demo that is generated anew, never locks out a review or lends it to other data."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pytest

from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.jobs.errors import FileError
from medclust_gui.review.project import Headline
from medclust_gui.workflows import opening
from medclust_gui.workflows.kind import Kind
from medclust_gui.workflows.opening import SourceError, open_demo, open_study, save_study
from medclust_gui.workflows.reopening import READ_DIFFERENTLY

VALUES = [1.0, 2.0, 3.0, 50.0, 51.0, 52.0]


@dataclass(frozen=True, eq=False)
class Numbers:
    space: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class NoEdits:
    pass


class NumbersKind(Kind):
    """A column of numbers, whose digest is of the values as read, like a scan's."""

    name, edition, digest_is_of_files = "table", 1, False
    settings_type, prepared_type, edits_type = ClusterSettings, Numbers, NoEdits
    cluster_facts = description = summary = sheets = None

    def read(self, path, options, progress):
        return np.loadtxt(path)

    def demo(self, name):
        return np.array(VALUES)

    def digest(self, source):
        return sha256(source.tobytes()).hexdigest()

    def layout(self, source):
        return f"{len(source)} numbers"

    def prepare(self, source, settings, edits, cache, progress):
        return Numbers(source[:, None], np.ones(len(source)), np.ones(len(source)))

    def carry(self, old, members, new):
        return members

    def headline(self, study):
        return Headline("numbers")


@pytest.fixture
def release(monkeypatch):
    """Installs a version of the kind with these members changed."""

    def install(**changes):
        kind = type("Later", (NumbersKind,), changes)()
        monkeypatch.setattr(opening, "kind_named", lambda name: kind)

    install()
    return install


def sign(study, path):
    signed = study.with_settings(clusters=2).analysed().named({0: "Low"}).signed("A reader")
    save_study(signed, path)
    return signed


@pytest.fixture
def case(release, tmp_path):
    data, project = tmp_path / "numbers.txt", tmp_path / "case.medclust"
    np.savetxt(data, VALUES)
    return data, project, sign(open_study(data), project)


def as_released(self, edition, path, options, progress):
    return np.loadtxt(path) if edition == 1 else self.read(path, options, progress)


def refuse(self, path, *_):
    raise FileError(path, "its values are not plain.")


@pytest.mark.parametrize("read", [lambda _, path, *__: np.loadtxt(path)[1:] * 2, refuse], ids=["mended", "refused"])
def test_a_case_opens_as_its_edition_read_it_even_after_saving_again(case, release, read):
    _, project, signed = case
    release(edition=2, read=read, read_as_of=as_released)
    for _ in range(2):
        study = open_study(project)
        assert (study.status, study.source.tolist(), study.notes) == (signed.status, VALUES, (READ_DIFFERENTLY,))
        save_study(study, project)


def test_a_file_that_the_mend_leaves_alone_gets_no_note(case, release):
    release(edition=2, read_as_of=as_released)
    assert open_study(case[1]).notes == ()


def test_the_same_files_open_when_a_library_decodes_them_differently(case, release):
    _, project, signed = case
    release(read=lambda _, path, *__: np.loadtxt(path) + 1)
    study = open_study(project)
    assert (study.status, study.notes) == (signed.status, (READ_DIFFERENTLY,))
    assert np.array_equal(study.labels, signed.labels)


def test_a_review_is_never_laid_over_shifted_items(case, release):
    release(read=lambda _, path, *__: np.loadtxt(path)[1:])
    with pytest.raises(SourceError, match="was read as 6 numbers, and is now read as 5 numbers"):
        open_study(case[1])


def test_the_same_values_open_from_a_file_written_anew(case):
    data, project, signed = case
    np.savetxt(data, VALUES, "%.1f")
    assert (open_study(project).status, open_study(project).notes) == (signed.status, ())


def test_a_changed_file_is_refused_under_every_edition(case, release):
    data, project, _ = case
    np.savetxt(data, [*VALUES[:-1], 53])
    release(edition=2, read=lambda *_: np.array(VALUES), read_as_of=as_released)
    with pytest.raises(SourceError, match="not the data that was reviewed"):
        open_study(project)


@pytest.mark.parametrize(("values", "names"), [(VALUES[::-1], ["Low"]), (VALUES[1:], [])], ids=["fits", "other size"])
def test_a_changed_demo_opens_as_a_draft_with_what_fits(release, tmp_path, values, names):
    sign(open_demo("table"), tmp_path / "demo.medclust")
    release(demo=lambda *_: np.array(values))
    study = open_study(tmp_path / "demo.medclust")
    assert study.state.signature is None
    assert study.state.stale
    assert [group.name for group in study.state.groups] == names
    assert "What A reader signed" in study.notes[0]
    again = study.analysed().signed("Another")
    assert again.state.signature.input_sha256 == sha256(np.array(values).tobytes()).hexdigest()


def test_a_demo_whose_old_generator_is_kept_stays_signed(release, tmp_path):
    signed = sign(open_demo("table"), tmp_path / "demo.medclust")
    release(edition=2, demo=lambda *_: np.zeros(3), demo_as_of=lambda *_: np.array(VALUES))
    assert open_study(tmp_path / "demo.medclust").status == signed.status
