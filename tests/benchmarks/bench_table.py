"""Reading, clustering and writing tables, beside pandas, scikit-learn and scikit-fuzzy."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import skfuzzy
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from medclust_gui.cohort.table import Role
from medclust_gui.formats.table.export import Sheet, write_csv
from medclust_gui.formats.table.reader import read_table
from medclust_gui.workflows.opening import open_study
from tests.benchmarks.harness import Ratio, seconds
from tests.real_data import FOLDER

IST = FOLDER / "tables" / "IST.csv"
CLUSTERS, STARTS = 5, 10
PANDAS = f"""
import time
began = time.perf_counter()
import pandas
pandas.read_csv({str(IST)!r}, low_memory=False)
print(time.perf_counter() - began)
"""
FIRST_READS = (
    "import sys, pathlib, medclust_gui.formats.table.reader as f; f.read_table(pathlib.Path(sys.argv[1]))",
    "import sys, pandas; pandas.read_csv(sys.argv[1])",
)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from _reading(Path(folder))
        yield _writing(Path(folder))
        if IST.exists():
            yield _clustering()
            yield from _in_the_window(Path(folder))


def _reading(folder):
    """MedClust also hashes the file, finds its encoding and layout, and gives each column a role."""
    rng, path = np.random.default_rng(0), folder / "decimals.csv"
    columns = {f"x{at}": rng.normal(60, 15, 300_000).round(4) for at in range(4)}
    columns |= {name: rng.choice(["no", "yes"], 300_000) for name in "abc"}
    pd.DataFrame({"id": [f"P{n:07}" for n in rng.permutation(300_000)], **columns}).to_csv(path, index=False)
    job = "Read 300,000 × 8, text IDs and mostly distinct decimals"
    ours, peer = (
        seconds(partial(subprocess.check_call, [sys.executable, "-c", script, path])) for script in FIRST_READS
    )
    yield Ratio(f"{job}, whole process", "pandas", ours, peer, 1)
    yield Ratio(f"{job}, again", "pandas", seconds(lambda: read_table(path)), seconds(lambda: pd.read_csv(path)), 1)


def _writing(folder):
    columns = {f"x{at}": np.random.default_rng(at).normal(size=200_000).round(4) for at in range(10)}
    ours = seconds(lambda: write_csv(folder / "ours.csv", Sheet("t", list(columns), list(columns.values()))))
    peer = seconds(lambda: pd.DataFrame(columns).to_csv(folder / "peer.csv", index=False))
    return Ratio("Write 200,000 × 10 numbers as CSV", "pandas", ours, peer, 2)


def _clustering():
    """The peer is handed the columns and the fuzzifier that MedClust has to find for itself."""

    def cluster():
        return open_study(IST).with_settings(algorithm="fcm", clusters=CLUSTERS, restarts=STARTS).analysed()

    run = cluster().run
    factors = run.prepared.cohort.factors
    measured = [column.name for column in factors if column.role is Role.MEASURED]
    categories = [column.name for column in factors if column.role is Role.CATEGORY]

    def script():
        frame = pd.read_csv(IST, low_memory=False)
        frame[measured] = frame[measured].apply(pd.to_numeric, errors="coerce")
        matrix = make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), measured),
            (OneHotEncoder(drop="if_binary", sparse_output=False), categories),
        ).fit_transform(frame)
        for seed in range(STARTS):
            skfuzzy.cmeans(matrix.T, CLUSTERS, run.clustering.fuzzifier, error=1e-2, maxiter=50, seed=seed)

    job = f"IST.csv from file to {CLUSTERS} FCM clusters, {STARTS} starts"
    return Ratio(job, "pandas, scikit-learn, scikit-fuzzy (50 steps at most)", seconds(cluster), seconds(script, 1), 2)


def _in_the_window(folder):
    """Each time in a new process, so that the table is the first thing that its window opens."""
    header, rows = IST.read_text().split("\n", 1)
    (folder / "long.csv").write_text(header + "\n" + rows * 10)
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "MEDCLUST_HOME": str(folder)}

    def timed(*arguments):
        return json.loads(subprocess.check_output([sys.executable, *map(str, arguments)], env=environment))

    peer = min(timed("-c", PANDAS) for _ in range(3))
    shown = min(timed("-m", "tests.benchmarks.table_window", IST)["shown"] for _ in range(3))
    yield Ratio("IST.csv from Open to its grid", "import pandas, read_csv", shown, peer, 1)
    long = timed("-m", "tests.benchmarks.table_window", folder / "long.csv")
    yield Ratio("Scroll a page of 194,350 × 112", "one 60 Hz frame", long["page"], 1 / 60, 1)
    yield Ratio("Longest hold of the UI thread, opening and clustering it", "100 ms", long["held"], 0.1, 1)
