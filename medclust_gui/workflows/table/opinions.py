"""Readers' subgroups in one table, row by row."""

from collections.abc import Sequence

import numpy as np

from medclust_gui.jobs.errors import UserError
from medclust_gui.review.opinions import NOTHING, Difference, Opinions, differing
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import subgroups_of


def opinions_of(reviews: Sequence[Study]) -> Opinions:
    """Each row bears its cluster's name. Those that every reader left out do not count."""
    n_rows = reviews[0].source.table.n_rows
    if any(study.source.table.n_rows != n_rows for study in reviews):
        raise UserError("The readers read different rows from the file.")
    names, rows = [NOTHING], []
    for study in reviews:
        labels = subgroups_of(study).by_row(n_rows)[0]
        rows.append(np.where(labels < 0, 0, len(names) + labels))
        names += [cluster.name for cluster in study.partition.clusters]
    kept = np.flatnonzero(np.any(rows, axis=0))
    codes = np.array(rows)[:, kept]
    differences = tuple(
        Difference(int(kept[at]), f"Row {kept[at] + 1}", tuple(names[code] for code in codes[:, at]))
        for at in differing(codes, names)
    )
    return Opinions(codes, names, np.ones(len(kept)), differences=differences)
