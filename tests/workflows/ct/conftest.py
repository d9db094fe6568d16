import pytest

from tests.workflows.ct.cases import analysed


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("scan"))
