"""Readers' subgroups in one table, row by row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from medclust_gui.jobs.errors import UserError
from medclust_gui.review.opinions import NOTHING, Opinions
from medclust_gui.workflows.exported import exported_rows, exported_summary, reading_export
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import subgroups_of


def opinions_of(reviews: Sequence[Study | Path]) -> Opinions:
    """Each row bears its cluster's name, unless every reader left it out. A path is an export's clusters.csv."""
    names, suggested, rows = [NOTHING], set(), []
    for labels, clusters in map(_subgroups, reviews):
        rows.append(np.where(labels < 0, 0, len(names) + labels))
        suggested |= {code for code, (_, confirmed) in enumerate(clusters, len(names)) if not confirmed}
        names += [name for name, _ in clusters]
    if len(set(map(len, rows))) > 1:
        raise UserError("The readers read different rows from the file.")
    kept = np.flatnonzero(np.any(rows, axis=0))
    return Opinions(np.array(rows)[:, kept], names, np.ones(len(kept)), kept, suggested=frozenset(suggested))


def _subgroups(review: Study | Path) -> tuple[np.ndarray, list[tuple[str, bool]]]:
    """Each row's cluster or -1, and each cluster's name and whether that is confirmed."""
    if not isinstance(review, Path):
        labels = subgroups_of(review).by_row(review.source.table.n_rows)[0]
        return labels, [(each.name, each.confirmed) for each in review.partition.clusters]
    with reading_export(review):
        summary = exported_summary(review.parent)
        clusters = [(str(each["name"]), bool(each["confirmed"])) for each in summary["clusters"]]
        numbers = {str(at + 1): at for at in range(len(clusters))} | {"": -1}
        labels = np.full(summary["n_rows"], -1)
        for row, number in exported_rows(review, "row", "cluster"):  # a spreadsheet may have sorted them
            labels[int(row) - 1] = numbers[number]
        return labels, clusters
