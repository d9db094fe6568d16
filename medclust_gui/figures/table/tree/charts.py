"""The histogram of a tree's paths, its Haar transform, and its rules as a table."""

import numpy as np

from medclust_gui.cohort.prediction.estimate import proportion
from medclust_gui.cohort.tree.analysis import TreeAnalysis
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.figures.charts.chart import Axis, Bars, Chart, Series
from medclust_gui.figures.palette import MUTED
from medclust_gui.figures.pdf.document import Table
from medclust_gui.workflows.table.prediction.wording import spell_share
from medclust_gui.workflows.table.tree.results import PADDING, haar_names

HAAR_NOTE = (
    "The transform gives the mean count of the rules, then half the difference between the two halves of each run of "
    "rules, from coarse to fine. It only rewrites the counts, and changes no prediction."
)
PATHS_NOTE = "R is a rule. M is a path whose rows lack the value that comes next; they get the class of that node."


def path_histogram(model: NamedTree) -> Chart:
    paths = (*model.paths, *model.missing_paths)
    counts = np.transpose([path.counts for path in paths])
    bars = Bars([Series(own, name) for own, name in zip(counts, model.classes, strict=True)], stacked=True)
    return Chart(
        [bars], f"Rows on each path, by {model.target}", Axis(categories=[p.name for p in paths]), Axis("Rows")
    )


def haar_chart(analysis: TreeAnalysis) -> Chart:
    names = np.array(haar_names(analysis))
    of_all, *by_class = analysis.haar[:, names != PADDING]
    series = [*map(Series, by_class, analysis.model.classes), Series(of_all, "All", MUTED)]
    coefficients = Axis(categories=names[names != PADDING].tolist())
    return Chart([Bars(series)], "Haar transform of the rules' counts", coefficients, Axis("Rows"))


def rules_table(model: NamedTree) -> Table:
    rows = []
    for path in (*model.paths, *model.missing_paths):
        share = proportion(path.counts[model.tree.counts[path.node].argmax()], path.counts.sum())
        conditions = " AND ".join(path.conditions) or "any patient"
        rows.append([path.name, conditions, path.outcome, f"{path.counts.sum():,}", spell_share(share)])
    return Table(["Rule", "IF", f"THEN {model.target}", "Patients", "Rate (95% CI)"], rows)
