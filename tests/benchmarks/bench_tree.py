"""The MMDBM tree beside scikit-learn's."""

import numpy as np
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from medclust_gui.cohort import MMDBMClassifier
from medclust_gui.cohort.tree.growth import Grower
from medclust_gui.cohort.tree.ranks import rank_records
from tests.benchmarks.harness import Ratio, seconds
from tests.benchmarks.trial_scripts import IST, PREPARATION, command_beside_script

ROWS = 300_000
SCRIPT = f"""{PREPARATION}
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_text

pruning = {{"ccp_alpha": np.geomspace(1e-5, 1e-2, 8)}}
tree = GridSearchCV(DecisionTreeClassifier(max_depth=5, min_samples_leaf=10), pruning, scoring="roc_auc")
model = make_pipeline(encoder(columns), tree)
cross_validate(model, frame[columns], event, cv=folds, scoring=["accuracy", "roc_auc"])
print(export_text(model.fit(frame[columns], event)[-1].best_estimator_))
"""


def measure():
    yield _growth("rounded as charts are", decimals=0, depth=5)
    yield _growth("no two values alike", decimals=12, depth=5)
    yield _growth("no two values alike", decimals=12, depth=10)
    yield _wide_growth()
    if IST.exists():
        yield Ratio(
            "`medclust tree` on IST, whole process",
            "pandas and scikit-learn",
            *command_beside_script("tree", SCRIPT),
            2,
        )


def _growth(kind, decimals, depth):
    """Four measured and three category columns. The peer's one-hot coding is not timed."""
    rng = np.random.default_rng(0)
    measured, codes = rng.normal(60, 15, (ROWS, 4)).round(decimals), rng.integers(0, [2, 3, 4], (ROWS, 3))
    classes = (measured[:, 0] - 60) / 15 + (measured[:, 1] > 65) + (codes[:, 1] == 1) + rng.normal(size=ROWS) > 0.7
    mixed = np.hstack([measured, codes])
    coded = np.hstack([measured, OneHotEncoder(drop="if_binary", sparse_output=False).fit_transform(codes)])
    ours = MMDBMClassifier(depth, 5, prune=False, categorical_features=[4, 5, 6])
    peer = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=5)
    times = seconds(lambda: ours.fit(mixed, classes)), seconds(lambda: peer.fit(coded, classes))
    return Ratio(f"Grow a tree on 300,000 × 7, {kind}, depth {depth}", "scikit-learn", *times, 2)


def _wide_growth():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 4_900)).round(3)
    classes = values[:, 0] + values[:, 1] + rng.normal(size=500) > 0
    grower = Grower(rank_records(values, np.zeros(4_900, bool)), classes.astype(int), 5, 10)
    peer = DecisionTreeClassifier(max_depth=5, min_samples_leaf=10)
    times = seconds(lambda: grower.grow(np.arange(400))), seconds(lambda: peer.fit(values[:400], classes[:400]))
    return Ratio("Grow one fold's tree on 500 × 4,900, columns already ranked", "scikit-learn", *times, 2)
