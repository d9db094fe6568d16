"""A reader study's Bland-Altman plots, and its whole export."""

from pathlib import Path

import numpy as np

from medclust_gui.figures.charts.chart import Axis, Chart, Rule, Scatter
from medclust_gui.formats.table.export import write_csv
from medclust_gui.jobs.errors import FileError
from medclust_gui.jobs.files import holds_a_result, staged
from medclust_gui.review.reliability import limits_of_agreement
from medclust_gui.workflows.agreement.cases import Pair
from medclust_gui.workflows.agreement.results import Agreement
from medclust_gui.workflows.export import write_summary

LEAST_RANGE_ML = 1.0


def bland_altman_chart(agreement: Agreement, pair: Pair) -> Chart:
    """A point's id is its place among the study's cases."""
    first, second = agreement.volumes(pair).T
    limits, names = limits_of_agreement(first, second), [agreement.readers[at] for at in pair]
    levels = {"+1.96 SD": limits.high, "Mean": limits.bias, "−1.96 SD": limits.low}
    if not limits.high > limits.low:
        levels = {"Mean": limits.bias}
    ids = np.flatnonzero([pair in case.crossed for case in agreement.cases])
    reach = 1.2 * max(np.abs([*levels.values(), *(first - second)]).max(), LEAST_RANGE_ML)
    return Chart(
        [
            *(Rule(y=level, text=f"{name}: {level:.1f} mL") for name, level in levels.items()),
            Scatter((first + second) / 2, first - second, size=8, ids=ids),
        ],
        f"Infarct volume: {names[0]} and {names[1]}",
        Axis("Mean of both (mL)"),
        Axis(f"{names[0]} − {names[1]} (mL)", limits=(-reach, reach)),
    )


def check_output(folder: Path) -> None:
    if holds_a_result(folder):
        raise FileError(folder, "holds a case's results, whose summary.json would be lost. Choose another folder.")


def write_agreement(agreement: Agreement, folder: Path) -> None:
    """Each file is replaced in one step, and summary.json last."""
    check_output(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for earlier in folder.glob("bland-altman-*-*.[ps][nv]g"):
            earlier.unlink()
        for sheet in agreement.sheets:
            with staged(folder / f"{sheet.name}.csv") as draft:
                write_csv(draft, sheet)
        if agreement.kind == "ct":
            _write_plots(agreement, folder)
        with staged(folder / "summary.json") as draft:
            write_summary(agreement.summary, draft.parent)
    except OSError as error:
        raise FileError.from_os(folder, error, "written") from error


def _write_plots(agreement: Agreement, folder: Path) -> None:
    from medclust_gui.figures.charts.chart_file import FORMATS, save_chart

    for pair in agreement.pairs:
        for suffix in FORMATS:
            with staged(folder / f"bland-altman-{pair[0] + 1}-{pair[1] + 1}.{suffix}") as draft:
                save_chart(bland_altman_chart(agreement, pair), draft)
