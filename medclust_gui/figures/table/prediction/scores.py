"""Held-out scores as charts and printed tables, always beside chance and the majority baseline."""

from collections.abc import Mapping

from medclust_gui.cohort.prediction.caveats import Caveats
from medclust_gui.cohort.prediction.roc import FALSE_POSITIVE_RATES
from medclust_gui.cohort.prediction.scores import Scores
from medclust_gui.figures.charts.chart import Axis, Chart, Line
from medclust_gui.figures.palette import MUTED
from medclust_gui.figures.pdf.document import Block, Notice, Paragraph, Table
from medclust_gui.jobs.settings import Settings


def roc_chart(by_model: Mapping[str, Scores], title: str) -> Chart:
    curves = [
        Line([0, *FALSE_POSITIVE_RATES], [0, *scores.roc], f"{name} {scores.auc.spelled('.2f')}")
        for name, scores in by_model.items()
    ]
    return Chart(
        [Line([0, 1], [0, 1], colour=MUTED, dashed=True), *curves],
        title,
        Axis("1 − specificity", limits=(0, 1)),
        Axis("Sensitivity", limits=(0, 1.01)),
    )


def scores_table(by_model: Mapping[str, Scores]) -> Table:
    first = next(iter(by_model.values()))
    n_classes = len(first.confusion)
    header = [
        "Model",
        "AUC" if n_classes == 2 else "AUC, mean of classes",
        "Accuracy, %",
        "Balanced, %",
        "Sensitivity, %",
        "Specificity, %",
    ]
    rows = [["Majority baseline", "0.50", f"{100 * first.majority:.0f}", f"{100 / n_classes:.0f}", "", ""]]
    for name, scores in by_model.items():
        shares = (scores.accuracy, scores.balanced_accuracy, scores.sensitivity, scores.specificity)
        rows.append([name, scores.auc.spelled(".2f"), *(share.spelled(".0%").replace("%", "") for share in shares)])
    width = len(header) if n_classes == 2 else 4
    return Table(header[:width], [row[:width] for row in rows])


def verdicts(by_model: Mapping[str, Scores]) -> str:
    alike: dict[str, list[str]] = {}
    for name, scores in by_model.items():
        alike.setdefault(scores.verdict, []).append(name)
    if len(alike) == 1:
        return f"{next(iter(alike))}{': every model' if len(by_model) > 1 else ''}."
    return " ".join(f"{verdict}: {'; '.join(names)}." for verdict, names in alike.items())


def settings_note(settings: Settings) -> Paragraph:
    chosen = (f"{label}: {value}" for label, value in settings.in_words().items() if value != "none")
    return Paragraph("; ".join(chosen) + ".", small=True)


def caveat_blocks(caveats: Caveats) -> list[Block]:
    reasons = [[each.column, each.reason] for each in caveats.giveaways]
    return [*map(Notice, caveats.warnings), *[Table(["Column", "Flagged because"], reasons)] * bool(reasons)]
