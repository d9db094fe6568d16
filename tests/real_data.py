"""Where the public test data lies. It is licensed apart from the project and never copied into it."""

import os
from pathlib import Path

FOLDER = Path(os.environ.get("MEDCLUST_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
