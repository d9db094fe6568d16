"""The figures of a comparison, with a column for each result."""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from medclust_gui.jobs.wording import NOT_DEFINED
from medclust_gui.ui.widgets.controls import plain_tip
from medclust_gui.workflows.comparison import Comparison, comparison_figures

# Heading, explanation, format, and which value is best.
_ROWS: dict[str, tuple[str, str, str, Callable[..., Any] | None]] = {
    "davies_bouldin": ("Davies-Bouldin", "Cluster width against separation. Lower is better.", "{:.3f}", np.nanmin),
    "xie_beni": ("Xie-Beni", "Lower is better, between results of equal fuzziness only.", "{:.3f}", None),
    "silhouette": ("Silhouette", "How well items fit their cluster. Higher is better.", "{:.3f}", np.nanmax),
    "silhouette_margin": ("  estimated to", "The 95% interval of a silhouette from a sample.", "±{:.3f}", None),
    "agreement": ("Agreement", "The share labelled as the result at 100% labels it.", "{:.1%}", None),
    "doubtful_share": ("Doubtful", "The share that a rough method puts between two clusters.", "{:.1%}", None),
    "thresholds": ("Thresholds", "Where one cluster ends and the next begins.", "{}", None),
    "fuzzifier": ("Fuzziness", "The value of m that a fuzzy method used.", "{:g}", None),
    "iterations": ("Iterations", "Steps taken from the start that all four algorithms share.", "{}", None),
    "seconds": ("Seconds", "Time to cluster, without reading and preparing the data.", "{:.3f}", None),
}
_ROW_HEIGHT, _VALUES_PER_LINE, _MOST_LINES = 21, 8, 4


class ComparisonTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Indices and times")
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setMinimumWidth(380)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)

    def show_figures(self, comparison: Comparison) -> None:
        """The best of each index is bold, where the results can be ranked at all."""
        results = comparison_figures(comparison)["results"]
        keys = [key for key in _ROWS if any(result[key] is not None for result in results)]
        self.setColumnCount(len(results))
        self.setRowCount(len(keys))
        for column, contender in enumerate(comparison.contenders):
            self.setHorizontalHeaderItem(column, _cell(contender.short_title, results[column]["notes"]))
        for row, key in enumerate(keys):
            heading, explanation, form, pick = _ROWS[key]
            self.setVerticalHeaderItem(row, _cell(heading, explanation, Qt.AlignmentFlag.AlignVCenter))
            values = [result[key] for result in results]
            texts = [NOT_DEFINED if value is None or value != value else form.format(value) for value in values]
            ranked = pick is not None and comparison.same_items and len(set(texts)) > 1
            best = form.format(pick(values)) if pick and ranked else None
            for column, text in enumerate(texts):
                cell, font = _cell(text, f"{heading}: {text}. {explanation}"), self.font()
                font.setBold(text == best)
                cell.setFont(font)
                self.setItem(row, column, cell)
            values_across = len(texts) * max(text.count(",") + 1 for text in texts)  # several, for thresholds
            lines = min(ceil(values_across / _VALUES_PER_LINE), _MOST_LINES)
            self.setRowHeight(row, _ROW_HEIGHT + (lines - 1) * self.fontMetrics().lineSpacing())
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 4)


def _cell(text: str, tip: str, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter) -> QTableWidgetItem:
    cell = QTableWidgetItem(text)
    cell.setTextAlignment(alignment)
    cell.setToolTip(plain_tip(tip))
    return cell
