import os

import pytest
from hypothesis import settings

from tests.real_data import FOLDER

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public test data, which is not part of the project."""
    if not FOLDER.is_dir():
        pytest.skip("the public test data is absent")
    return FOLDER


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep autosaves, logs and preferences out of the developer's own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MEDCLUST_HOME", str(home))
    return home
