import pytest

from tests.workflows.ct.cases import series


@pytest.fixture
def opened(driver, tmp_path):
    driver.open(series(tmp_path / "scan"))
    return driver
