"""The pieces that the tabs of a result are made of."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import fill

from PySide6.QtWidgets import QComboBox, QLayout, QWidget

from medclust_gui.figures.charts.chart import Chart
from medclust_gui.figures.pdf.document import Table
from medclust_gui.ui.charts.plot import ChartWidget
from medclust_gui.ui.widgets.controls import column, label, plain_tip, scrolling
from medclust_gui.ui.widgets.focus import ignore_wheel
from medclust_gui.ui.widgets.result_table import ResultTable

HEADER_WIDTH = 20  # characters


def stacked(*parts: QWidget | QLayout | None) -> QWidget:
    made = QWidget()
    made.setLayout(column(*parts, margin=2))
    return made


def instead(message: str) -> QWidget:
    """What a tab says when it has nothing to show."""
    return stacked(label(message, "muted"), None)


def long_page(*parts: QWidget | QLayout | None) -> QWidget:
    """One scroll bar for the whole tab, so that no part of it is squeezed."""
    return scrolling(stacked(*parts))


def plotted(chart: Chart, height: int = 0) -> ChartWidget:
    widget = ChartWidget()
    widget.show_chart(chart)
    widget.setToolTip("Ctrl and the wheel zoom. Right-click to save the chart as PNG or SVG.")
    widget.setMinimumHeight(max(height, widget.minimumHeight()))
    return widget


def tabled(table: Table, name: str, whole: bool = False) -> ResultTable:
    """A `whole` table is as high as its rows, for a page that scrolls."""
    widget = ResultTable(name)
    widget.show_table(replace(table, header=[_folded(title) for title in table.header]))
    widget.setToolTip("Ctrl+A and Ctrl+C copy the table.")
    if whole:
        widget.fit_height()
    return widget


def _folded(title: str) -> str:
    """A long class name must not push the numbers out of sight. The group's size gets its own line."""
    name, mark, size = title.partition(" (n=")
    return fill(name, HEADER_WIDTH, max_lines=3, placeholder="…") + (f"\n(n={size}" if mark else "")


def chooser(name: str, tip: str, options: Sequence[str], current: int = 0) -> QComboBox:
    combo = QComboBox(minimumContentsLength=16, maxVisibleItems=24)
    combo.setAccessibleName(name)
    combo.setToolTip(plain_tip(tip))
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.addItems(list(options))
    combo.setCurrentIndex(current)
    ignore_wheel(combo)
    return combo
