from contextlib import closing

import pytest

from tests.cli.shell import Shell


@pytest.fixture
def medclust(tmp_path, tmp_path_factory, private_home):
    with closing(Shell(tmp_path, tmp_path_factory.mktemp("watch"))) as shell:
        yield shell
