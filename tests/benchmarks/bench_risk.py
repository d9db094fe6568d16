"""`medclust risk` beside the script that a researcher would write for the same tests and models."""

from tests.benchmarks.harness import Ratio
from tests.benchmarks.trial_scripts import IST, PREPARATION, command_beside_script

SCRIPT = f"""{PREPARATION}
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

for name in columns:
    if name in measured:
        stats.mannwhitneyu(frame[name][event], frame[name][~event])
    else:
        stats.chi2_contingency(pd.crosstab(frame[name], event), correction=False)
for terms in [*columns, " + ".join(columns)]:
    smf.logit("y ~ " + terms, frame.assign(y=event * 1)).fit(disp=False)
perceptron = MLPClassifier((8,), "logistic", solver="lbfgs", alpha=0.1, max_iter=500, random_state=0)
for used, steps in [(columns, []), (columns, [PCA(7)]), *(([name], []) for name in columns)]:
    for model in (LogisticRegression(), KNeighborsClassifier(), perceptron):
        pipeline = make_pipeline(encoder(used), *steps, model)
        cross_validate(pipeline, frame[used], event, cv=folds, scoring=["accuracy", "roc_auc"])
"""


def measure():
    if IST.exists():
        times = command_beside_script("risk", SCRIPT)
        yield Ratio("`medclust risk` on IST, whole process", "pandas, SciPy, statsmodels and scikit-learn", *times, 2)
