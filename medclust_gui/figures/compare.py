"""The pictures of a comparison, for its window and for `--compare`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.comparison import dissent
from medclust_gui.figures.charts.chart import Axis, Chart, Layer, Line, Raster, Scatter, scatters_by_group
from medclust_gui.figures.charts.chart_file import FORMATS, save_grid
from medclust_gui.figures.validity import relative_objective, save_charts
from medclust_gui.formats.table.export import write_csv
from medclust_gui.jobs.progress import Progress
from medclust_gui.review.colours import rgb
from medclust_gui.workflows.comparison import Comparison, compare_algorithms, comparison_figures
from medclust_gui.workflows.item_map import Page
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.validity import sheet_of

FOLDER = "comparison"
_AGREED, _ONE_APART, _DIVIDED = "#59626e", "#ffd23f", "#ff4d6d"
_OPACITY = 0.6  # of cluster colours over an image


def page_charts(comparison: Comparison, number: int, differences: bool = False) -> tuple[list[Chart], Chart, str]:
    """One page as each contender labels it, where they disagree on it, and its caption.

    With `differences`, each is coloured only where it departs from the reference, since whole results look alike.
    """
    page, labellings = comparison.places.page(number), comparison.labels_on(number)
    reference, count = labellings[comparison.contenders.index(comparison.reference)], len(comparison.colours)
    views = []
    for contender, labels in zip(comparison.contenders, labellings, strict=True):
        if differences and contender is not comparison.reference:
            # Group 0, drawn first and so beneath the others, is where the two agree.
            groups = np.where(labels < 0, -1, np.where(labels == reference, 0, labels + 1))
            title = f"{contender.title} {comparison.difference_text(contender)}"
            names, colours = (
                (f"As {comparison.reference.short_title}", *comparison.names),
                (_AGREED, *comparison.colours),
            )
            dimmed = page if page.backdrop is None else replace(page, backdrop=page.backdrop // 3)
            views.append(_chart(dimmed, groups, title, names, colours, [0] + [1] * count))
        else:
            views.append(
                _chart(page, labels, contender.title, comparison.names, comparison.colours, [_OPACITY] * count)
            )
    apart = np.where(np.min(labellings, axis=0) < 0, -1, np.minimum(dissent(labellings), 2))
    names = ("Agree", "Disagree") if len(views) == 2 else ("All agree", "One differs", "More differ")
    disagreement = _chart(page, apart, "Where they disagree", names, (_AGREED, _ONE_APART, _DIVIDED), [0, 1, 1])
    return views, disagreement, page.caption


def convergence_curves(comparison: Comparison) -> Chart:
    lines = []
    for contender in comparison.contenders:
        objective = relative_objective(contender.run.clustering)
        lines.append(
            Line(np.arange(1, len(objective) + 1), objective, contender.short_title, markers=len(objective) <= 40)
        )
    return Chart(lines, "Convergence", Axis("Iteration", whole=True), Axis("Objective, % of last"))


def write_files(study: Study, folder: Path, progress: Progress) -> dict[str, Any]:
    """Make the subfolder for `--compare`, and return the figures for summary.json."""
    comparison = compare_algorithms(study, progress)
    write_comparison(comparison, comparison.first_page(), folder / FOLDER)
    return comparison_figures(comparison)


def write_comparison(comparison: Comparison, page: int, folder: Path) -> None:
    folder.mkdir()
    write_csv(folder / "results.csv", sheet_of("results", comparison_figures(comparison)["results"]))
    views, disagreement, _ = page_charts(comparison, page)
    for name, charts in (("results", views), ("differences", page_charts(comparison, page, differences=True)[0])):
        rows = [charts[at : at + 2] for at in range(0, len(charts), 2)]
        for file_format in FORMATS:
            save_grid(rows, folder / f"{name}.{file_format}", (520, 440))
    save_charts({"disagreement": disagreement, "convergence": convergence_curves(comparison)}, folder)


def _chart(
    page: Page,
    groups: np.ndarray,
    title: str,
    names: tuple[str, ...],
    colours: tuple[str, ...],
    opacities: Sequence[float],
) -> Chart:
    if page.points is not None:
        scatters = scatters_by_group(page.points, groups, names, colours)
        # The same limits in every view, whichever rows a run left out.
        margin = 0.04 * np.ptp(page.points, axis=0) + 1e-9
        x_limits, y_limits = zip(page.points.min(axis=0) - margin, page.points.max(axis=0) + margin, strict=True)
        return Chart(scatters, title, Axis(page.x_label, limits=x_limits), Axis(page.y_label, limits=y_limits))
    key: list[Layer] = [
        Scatter([], [], name, colour, symbol="square")
        for name, colour, opacity in zip(names, colours, opacities, strict=False)
        if opacity or page.backdrop is None
    ]
    tints = np.array([*map(rgb, colours), (0, 0, 0)], np.float32)  # the last is for places without an item
    if page.backdrop is None:
        pixels = tints.astype(np.uint8).take(groups, axis=0)
        return Chart([Raster(pixels, page.x_span), *key], title, Axis(page.x_label), Axis(categories=page.rows))
    cover = np.array([*opacities, 0], np.float32)[:, None, None]
    blends = (cover * tints[:, None] + (1 - cover) * np.arange(256)[:, None]).astype(np.uint8)
    layers = [Raster(blends[groups, page.backdrop], page.x_span), *key]
    x = Axis(page.x_label, ticks=False)
    return Chart(layers, f"{title} · {page.caption}", x, Axis(ticks=False), equal_aspect=True, sides=page.sides)
