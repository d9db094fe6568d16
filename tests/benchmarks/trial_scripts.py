"""Predicting death or dependence in the International Stroke Trial, by command and by script."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import seconds
from tests.cohort.prediction.builders import IST_BASELINE
from tests.real_data import FOLDER

IST = FOLDER / "tables" / "IST.csv"
PREPARATION = f"""
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

columns, measured = {IST_BASELINE.split(",")}, ["AGE", "RDELAY", "RSBP"]
frame = pd.read_csv({str(IST)!r}, usecols=[*columns, "OCCODE"]).query("1 <= OCCODE <= 4")
event, folds = frame.OCCODE <= 2, StratifiedKFold(5, shuffle=True, random_state=0)

def encoder(used):
    indicators = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), [name for name in used if name in measured]),
        (indicators, [name for name in used if name not in measured]),
    )
"""


def command_beside_script(command, script):
    """The seconds of each. Both use 5-fold cross-validation, once."""
    run = partial(subprocess.run, check=True, capture_output=True)
    flags = ["--target", "OCCODE", "--event", "1,2", "--exclude", "0,9", "--columns", IST_BASELINE]
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds(lambda: run([Path(sys.executable).with_name("medclust"), command, IST, "-o", folder, *flags]))
    return ours, seconds(lambda: run([sys.executable, "-c", script]), repeats=1)
