"""Whichever writer meets a full disk, the user gets one plain sentence and nothing is left behind."""

import pytest

from medclust_gui.figures.case_export import export_study
from medclust_gui.jobs.errors import FileError
from medclust_gui.workflows.opening import open_demo
from tests.workflows.ct.cases import analysed


@pytest.mark.parametrize("kind", ["ct", "table"])
def test_each_file_of_an_export_may_be_the_one_that_does_not_fit(tmp_path, kind):
    resource = pytest.importorskip("resource")
    study = analysed(tmp_path / "scan") if kind == "ct" else open_demo(kind).analysed()
    export = study.kind.export_type(xlsx=True, **({"seg": True} if kind == "ct" else {}))
    whole = export_study(study, tmp_path / "whole", export)
    (out := tmp_path / "out").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in {path.stat().st_size // 2 for path in whole.iterdir() if path.stat().st_size > 2000}:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            with pytest.raises(FileError) as refusal:
                export_study(study, out / "case", export)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert str(refusal.value) == f"{out / 'case'}: could not be written: File too large."
        assert not list(out.iterdir())
