"""Small, gappy and lopsided cohorts get a whole report, or a message: never a crash or a warning of NumPy's."""

import numpy as np
import pytest

from medclust_gui.cli.main import main
from tests.cohort.prediction.builders import write_table
from tests.exported import pdf_text


def awkward(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([8, 14, 30, 70]))
    died = np.arange(n) < max(n * rng.choice([0.05, 0.5, 0.9]), 2)
    died[-2:] = False
    makers = {
        "lab": lambda: np.exp(rng.normal(0, 3, n)).round(3),
        "floor": lambda: np.where(rng.random(n) < 0.8, 0.01, rng.random(n).round(2)),
        "marker": lambda: 9.5 * died + rng.random(n).round(2),
        "rare": lambda: (np.arange(n) == rng.integers(n)) * 1.0,
        "grade": lambda: rng.integers(3, size=n) * 1.0,
        "huge": lambda: rng.normal(0, 1e7, n).round(1),
    }
    columns = {"age": rng.normal(60, 9, n).round(1)}
    for name in rng.choice(list(makers), 3, replace=False):
        lacking = [np.zeros(n, bool), rng.random(n) < 0.6, died, ~died][rng.integers(4)]
        columns[name] = np.where(lacking, "", makers[name]().astype(str))
    days = [rng.integers(0, 3, n), rng.integers(1, 900, n), np.full(n, 30), np.where(died, 5, 1)][rng.integers(4)]
    return columns | {"days": days, "died": died * 1}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(6))
def test_it_is_reported_in_plain_numbers(qapp, tmp_path, capsys, seed):
    columns = awkward(seed)
    table = write_table(tmp_path / "cohort.csv", columns)
    flags = ["--target", "died", "--time", "days", "--columns", ",".join([*columns][:4]), "--report"]
    quick = ["--repeats", "1", "--folds", "2"]
    for command, more in (
        ("risk", [*quick, *(["--adjust", "age"] if seed % 2 else [])]),
        ("tree", quick),
        ("table", []),
    ):
        assert main([command, str(table), "-o", str(tmp_path / command), *flags, *more]) == 0, capsys.readouterr().err
        words = pdf_text(tmp_path / command / "cohort" / "report.pdf").replace("(", " ").replace("%", " ").split()
        assert not [word for word in words if word in ("nan", "inf") or "e+" in word]
